"""A mission with a slip moves no robot, but work that has begun or was accepted goes on."""

import signal

import pytest

from bt_mission.client import Refused
from support.operating import tree_text
from support.serving import LIBRARY, serving  # noqa: F401

FIRST = '<ApproachObject target="1;0"/>'
PLACES = {"kitchen": [4, 0, 0]}
GREETS = f'<Sequence>{FIRST}<SaySomething message="Hello {{who}}"/></Sequence>'


def then(step):
    return f"<Sequence>{FIRST}{step}</Sequence>"


def test_run_refuses_every_slip_at_once_and_leaves_no_journal(mission, navigation, tmp_path):
    slips = '<ApproachObject target="kichen" _skipif="true"/><Sleep msec="{wait}"/>'
    run = mission(then(slips), "--journal", "run.db", places=PLACES)
    assert run.wait() == 2
    for cause in ("mean 'kitchen'?", "mean '_skipIf'?", "'wait', which nothing writes"):
        assert cause in run.stderr
    assert not navigation.goals and not (tmp_path / "run.db").exists()


def test_the_keys_that_the_configuration_writes_are_no_slips(mission, navigation):
    navigation.defaults["runs_for"] = 0
    step = '<SaySomething message="{who} has had {rounds}"/>'
    assert mission(then(step), blackboard={"who": "Ann"}, jobs={"keep": ["rounds"]}).wait() == 0


def test_start_is_refused_until_the_slip_is_mended(mission, navigation, operator, tmp_path):
    mission(then('<ApproachObject target="2;0;90"/>'), stay=True, parameters={"autostart": False})
    reply = operator.call("start")
    assert not reply.success and "looks like degrees" in reply.message
    assert not navigation.goals
    (tmp_path / "tree.xml").write_text(tree_text(then('<ApproachObject target="2;0;1.57"/>')))
    operator.do("start")
    assert navigation.goal(1).x == 1


def test_a_run_that_has_begun_goes_on_with_its_slip(mission, navigation):
    options = ("--journal", "run.db", "--persist")
    first = mission(GREETS, *options, "--set", "who=Ann")
    navigation.saw("accepted", 1)
    first.send_signal(signal.SIGTERM)
    first.wait()
    navigation.defaults["runs_for"] = 0
    assert mission(GREETS, *options).wait() == 0
    sent = len(navigation.goals)
    assert mission(GREETS, *options).wait() == 2
    assert len(navigation.goals) == sent


def test_serve_refuses_only_the_missions_with_slips(serving, navigation):  # noqa: F811
    serving.write(
        LIBRARY
        | {
            "Lost": then('<ApproachObject target="kichen"/>'),
            "Twice": FIRST,
            "Shout": '<FireEvent event="alarm"/>',
            "Listen": '<OnEvent event="alarm"><SubTree ID="Shout"/><AlwaysSuccess/></OnEvent>',
        }
    )
    serving.write({"Twice": FIRST}, name="old.xml")
    serving.configure(places=PLACES)
    robot = serving.start()
    for name, cause in {"Lost": "'kitchen'", "Twice": "also defined", "Shout": "handles"}.items():
        with pytest.raises(Refused, match=cause):
            robot.submit(name)
    assert robot.wait(robot.submit("Listen").id, 60).state == "succeeded"
    errors = [line for line in serving.process.output.splitlines() if "[ERROR]" in line]
    assert len(errors) == 2 and "'kichen'" in errors[0] and "'Twice'" in errors[1]
    assert not navigation.goals


def test_an_edit_with_a_slip_changes_nothing(serving, navigation):  # noqa: F811
    navigation.defaults["runs_for"] = 0
    serving.write({"Cook": '<ApproachObject target="kitchen"/>'})
    serving.configure(places=PLACES)
    robot = serving.start()

    def cook():
        assert robot.wait(robot.submit("Cook").id, 60).state == "succeeded"
        return navigation.goals[-1].x

    serving.write({"Cook": '<ApproachObject target="5;0;90"/>'})
    assert cook() == 4
    serving.configure(places={"kitchen": [6, 0, 90]})
    assert cook() == 4
    # A place is renamed, first in the configuration.
    serving.configure(places={"galley": [7, 0, 0]})
    assert cook() == 4
    serving.write({"Cook": '<ApproachObject target="galley"/>'})
    assert cook() == 7


def test_an_accepted_job_goes_on_with_its_slip(serving, navigation):  # noqa: F811
    serving.write(
        LIBRARY | {"Greet": GREETS}, '<SubTree ID="Greet"><input_port name="x"/></SubTree>'
    )
    serving.configure(blackboard={"who": "Ann"})
    robot = serving.start()
    jobs = [robot.submit("Greet", {"x": 1}) for _ in range(2)]
    navigation.saw("accepted", 1)
    serving.configure()
    navigation.defaults["runs_for"] = 0
    serving.restart()
    assert [robot.wait(job.id, 60).state for job in jobs] == ["succeeded"] * 2
    with pytest.raises(Refused, match="'who', which nothing writes"):
        robot.submit("Greet", {"x": 1})
