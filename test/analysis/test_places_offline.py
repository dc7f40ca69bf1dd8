"""The robot's place and load, in `dry-run` and in `verify`."""

import pytest
import yaml

from bt_mission import Status
from bt_mission.testing import DryRun, verify
from support.tree_files import command, document

CHARGED = "<Fallback><CheckBattery/><Recharge/></Fallback>"
FETCH = '<ApproachObject target="shelf"/><Sleep msec="300"/><CloseGripper/>'
DELIVER = f'<Sequence>{FETCH}<ApproachObject name="carry" target="ward"/><OpenGripper/></Sequence>'
LOW_ONCE = {"CheckBattery": "success,failure,success..."}


def guarded(body):
    return f"<SuspendingSequence>{CHARGED}{body}</SuspendingSequence>"


@pytest.fixture
def trace(tmp_path):
    def trace(body, **scenario):
        (tree := tmp_path / "t.xml").write_text(document(body))
        (path := tmp_path / "s.yaml").write_text(yaml.dump(scenario))
        return command("dry-run", tree, "--scenario", path).out

    return trace


def test_a_trace_tells_of_the_drive_back_and_of_the_load(trace):
    lines = trace(guarded(DELIVER), leaves=LOW_ONCE | {"ApproachObject": "success,running,success"})
    told = [line.strip() for line in lines.splitlines() if "the " in line]
    assert told == [
        "the drive back to 'shelf', for Sleep: RUNNING",
        "the drive back to 'shelf', for Sleep: SUCCESS",
        "the robot takes a load from 'shelf'",
        "the robot lets go of a load from 'shelf', at 'ward'",
    ]


def test_a_leaf_starts_only_once_the_robot_is_back():
    body = f'<Sequence><ApproachObject target="shelf"/>{guarded("<CloseGripper/>")}</Sequence>'
    leaves = {"CheckBattery": "failure,success...", "ApproachObject": "success,running*2,success"}
    run = DryRun(document(body), leaves)
    assert run.run(ticks=2) is Status.RUNNING
    assert "CloseGripper" not in run.started and run.inputs("CloseGripper") == []
    assert run.run() is Status.SUCCESS and run.started.count("CloseGripper") == 1


def test_a_restart_on_the_way_back_starts_the_leaf_once(trace):
    body = f'<Sequence><ApproachObject target="shelf"/>{guarded("<CloseGripper/>")}</Sequence>'
    leaves = {"CheckBattery": "failure,success...", "ApproachObject": "success,running,success"}
    at = [{"tick": 2, "restart": True}, {"tick": 3, "cancel": True}]
    lines = trace(body, leaves=leaves | {"CloseGripper": "running"}, at=at)
    assert "CloseGripper: HALTED\n  the robot may hold a load from 'shelf'" in lines
    assert lines.endswith("CANCELLED after 3 ticks\n")


def test_a_drive_leads_back_to_where_a_relative_motion_ended(trace):
    body = guarded(f"<Sequence>{FETCH.replace('<Sleep', '<Spin/><Sleep')}</Sequence>")
    assert "the drive back to 'where Spin ended', for Sleep: SUCCESS" in trace(
        body, leaves=LOW_ONCE
    )


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (DELIVER, "Sleep: the robot was moved from 'shelf' (0.00, 0.00) to (2.00, 0.00)"),
        ('<At target="shelf"><Sleep msec="300"/></At>', "back to 'shelf', for Sleep: SUCCESS"),
    ],
)
def test_a_scenario_can_shove_the_robot(trace, body, said):
    assert said in trace(body, at=[{"tick": 2, "shove": 2}])
    assert "the " not in trace(body, at=[{"tick": 2, "shove": 0.2}]).split("0.2 m")[1][:60]


def test_a_scenario_can_lose_the_load(trace):
    lines = trace(DELIVER, leaves={"carry": "running"}, at=[{"tick": 6, "lose_load": True}])
    assert "the robot has lost a load from 'shelf', on the way to ward" in lines


def test_an_urgent_job_waits_for_the_robot_to_be_free(trace):
    body = DELIVER.replace("</Sequence>", '<ApproachObject name="on" target="dock"/></Sequence>')
    lines = trace(body, leaves={"on": "running*2,success"}, at=[{"tick": 2, "preempt": True}])
    assert "an urgent job has to wait: Sleep is under way at 'shelf'" in lines
    assert "  preempt\n  ApproachObject 'on': HALTED" in lines


def test_a_load_is_not_let_go_after_a_drive_that_was_passed_over(trace):
    carry = '<ApproachObject name="carry" target="ward"/>'
    body = DELIVER.replace(carry, f"<ForceSuccess>{carry}</ForceSuccess>")
    assert "the robot did not reach 'ward'" in trace(body, leaves={"carry": "failure"})
    rules = {"leaves": {"OpenGripper": {"requires": "robot.place == 'ward'"}}}
    assert verify(document(body), rules).ok


def test_a_skipped_drive_has_a_way_back(trace):
    body = guarded(DELIVER.replace('target="shelf"', 'target="shelf" _skipIf="true"'))
    assert "back to 'where ApproachObject was skipped', for Sleep" in trace(body, leaves=LOW_ONCE)


def test_a_topic_is_read_at_its_place(trace):
    look = '<WaitForMessage topic="door" type="std_msgs/msg/Bool"/>'
    body = guarded(f'<Sequence><ApproachObject target="shelf"/>{look}</Sequence>')
    lines = trace(body, leaves=LOW_ONCE | {"WaitForMessage": "running,success"})
    assert "the drive back to 'shelf', for WaitForMessage: SUCCESS" in lines


def test_foreign_leaves_can_be_declared(trace):
    body = guarded('<Sequence><GoTo to="a"/><Pick/><GoTo to="b"/><Drop/></Sequence>')
    leaves = {"GoTo": {"motion": "to_pose"}, "Pick": {"takes": "arm"}, "Drop": {"releases": "arm"}}
    assert "lets go of a load from 'a' on its arm, at 'b'" in trace(body, effects=leaves)
    leaves["Pick"]["requires"] = "robot.place == 'a'"
    leaves["Drop"]["requires"] = "robot.place == 'b' && robot.loaded"
    report = verify(document(body), {"leaves": leaves})
    assert report.ok and len(report.rules) == 2, report


@pytest.mark.parametrize(
    ("answers", "word"), [(["success", "running"], "holds"), (["success", "failure"], "broken")]
)
def test_a_drive_back_can_fail_and_does_not_run_for_ever(answers, word):
    leaves = {"ApproachObject": {"answers": answers}}
    leaves |= {name: {"answers": "success"} for name in ("Recharge", "CloseGripper")}
    rules = {"r": {"after": "Recharge.succeeded", "eventually": "CloseGripper.succeeded"}}
    body = '<Sequence><ApproachObject target="a"/><ReactiveSequence><RunOnce><Recharge/></RunOnce>'
    body += "<CloseGripper/></ReactiveSequence></Sequence>"
    report = verify(document(body), {"leaves": leaves, "rules": rules}, undisturbed=True)
    assert report.rules == {"r": word}
    told = "the robot drives back to 'a', for CloseGripper  (<text>:2)\n    the drive back fails"
    assert (told in str(report)) == (word == "broken")


@pytest.mark.parametrize(
    ("body", "kinds"),
    [
        (DELIVER, ["the job can end with a load"]),
        (f"<Finally>{DELIVER}<OpenGripper/></Finally>", ["away from its place", "with a load"]),
        ('<Sequence><OpenGripper/><ApproachObject target="a"/></Sequence>', []),
    ],
)
def test_stray_loads_are_found_without_rules(body, kinds):
    warnings = verify(document(body)).warnings
    assert len(warnings) == len(kinds)
    assert all(map(str.endswith, warnings, kinds))
