"""`holds` rests on nothing that a real run could do otherwise."""

from enum import Enum
from pathlib import Path

import pytest
import yaml

from bt_mission import Action, Condition, Factory, InOut, Output, Status
from bt_mission.analysis.verify import graph, verdicts
from bt_mission.testing import verify
from support.tree_files import command, document

FETCH = '<ApproachObject name="fetch" target="shelf"/><CloseGripper/>'
CARRY = '<ApproachObject name="carry" target="ward"/><OpenGripper name="release"/>'
RELIABLE = {name: {"answers": ["success", "running"]} for name in ("ApproachObject", "release")}
ENDS_EMPTY = {"never": "!tree.running && robot.loaded"}
NO_ALARM = {"rules": {"r": {"never": "Alarm.started"}}}


@pytest.fixture
def prove(tmp_path, monkeypatch):
    """Gives the verdicts and the output. Each story must replay, and break its rule there too."""
    monkeypatch.chdir(tmp_path)

    def prove(body, rules, *options, ports=""):
        model = f'<TreeNodesModel><SubTree ID="Main">{ports}</SubTree></TreeNodesModel>'
        Path("t.xml").write_text(document(body, model if ports else ""))
        Path("r.yaml").write_text(yaml.dump(rules))
        shared = [each for each in options if each != "--undisturbed"]
        arguments = "t.xml", "--rules", "r.yaml", "--counterexamples", "found"
        code, out, err = command("verify", *arguments, *options)
        lines = (line.partition(":")[0] for line in out.partition("\n\n")[0].splitlines())
        words = {line[8:]: line[:8].strip() for line in lines}
        assert words and code != 2, out + err
        for name in (name for name in words if f"'{name}' is broken" in out):
            scenario = Path("found", f"{name.replace(' ', '_')}.yaml")
            if scenario.exists():
                trace = command("dry-run", "t.xml", "--scenario", scenario, *shared)
                assert f"The rule '{name}' is broken" in trace.out, trace
        found = set(words.values())
        assert code == (1 if "broken" in found or "can raise" in out else 3 * ("unknown" in out))
        return words, out

    return prove


def alarm_if(condition, before=""):
    return f'<Sequence>{before}<ScriptCondition code="{condition}"/><Alarm/></Sequence>'


def test_a_cancel_ends_a_mission_that_holds_a_load(prove):
    body = f"<Sequence>{FETCH}{CARRY}</Sequence>"
    rules = {"any": ENDS_EMPTY, "excused": {**ENDS_EMPTY, "unless": ["cancel"]}}
    words, out = prove(body, {"leaves": RELIABLE, "rules": rules})
    assert words == {"any": "broken", "excused": "holds"}
    assert "'any' is broken by a cancel." in out and "the mission is cancelled" in out
    assert prove(body, {"leaves": RELIABLE, "rules": rules}, "--undisturbed")[0]["any"] == "holds"


def test_a_clean_up_runs_after_a_cancel(prove):
    body = f"<Finally><Sequence>{FETCH}{CARRY}</Sequence><PutBack/></Finally>"
    leaves = RELIABLE | {"PutBack": {"answers": ["success"], "requires": "robot.place != 'dock'"}}
    rules = {"empty": ENDS_EMPTY, "cancelled": {"possible": "tree.halted && PutBack.succeeded"}}
    assert set(prove(body, {"leaves": leaves, "rules": rules})[0].values()) == {"holds"}


def test_a_cancel_counts_only_against_an_eventually_with_an_after(prove):
    goal = {"eventually": "tree.succeeded || tree.failed"}
    words, _ = prove("<Go/>", {"rules": {"bare": goal, "after": {"after": "Go.started", **goal}}})
    assert words == {"bare": "holds", "after": "broken"}


@pytest.mark.parametrize(
    ("leaf", "excuses", "by"),
    [
        ({"on_halted": "bad := true"}, ["cancel", "preempt"], "a pause"),
        ({"on_halted": "bad := true"}, ["cancel", "pause"], "a pre-emption"),
        ({"requires": "!Go.running && n == 0"}, [], "a pause"),
        ({"requires": "n == 0", "on_halted": "n := 0"}, [], "a restart"),
    ],
)
def test_a_story_names_the_disturbance_that_it_needs(prove, leaf, excuses, by):
    body = '<Parallel><Go/><Script code="n := 1"/></Parallel>'
    rules = {"r": {"never": "bad", "unless": excuses}}
    _, out = prove(
        body, {"blackboard": {"bad": False, "n": 0}, "leaves": {"Go": leaf}, "rules": rules}
    )
    assert f"is broken by {by}. " in out


def test_a_leaf_that_was_killed_is_not_halted_by_a_later_cancel(prove):
    leaves = {"Go": {"answers": ["running"], "on_halted": "stopped := true"}}
    rules = {"r": {"never": "tree.halted && !stopped"}}
    _, out = prove("<Go/>", {"blackboard": {"stopped": False}, "leaves": leaves, "rules": rules})
    assert "'r' is broken by a restart and a cancel." in out


def test_an_urgent_job_comes_only_when_the_robot_is_free(prove):
    body = f'<Sequence>{FETCH}<Ask question="Ready?"/>{CARRY}</Sequence>'
    only = ["pause", "restart", "cancel"]
    rules = {
        name: {"never": f"{name}.halted", "unless": only} for name in ("fetch", "Ask", "carry")
    }
    assert prove(body, {"rules": rules})[0] == {"fetch": "broken", "Ask": "holds", "carry": "holds"}


def test_a_job_that_waits_holds_an_uninterruptible_back(prove):
    drive = '<Uninterruptible><ApproachObject name="{0}" target="{0}"/></Uninterruptible>'
    body = f"<Sequence>{drive.format('a')}{drive.format('b')}</Sequence>"
    _, out = prove(body, {"rules": {"r": {"never": "a.succeeded && !b.started"}}})
    assert "'r' is broken by a pre-emption." in out


class Colour(Enum):
    RED = 1
    BLUE = 2


@pytest.fixture
def factory():
    class Leaf(Action):
        def on_start(self):
            pytest.fail("it was run")

    class Count(Leaf):
        n = InOut(int)

    class Look(Leaf):
        seen = Output(bool, default=None)
        colour = Output(Colour, default=None)

    def _not_today():
        return Status.SKIPPED

    class Optional(Condition):
        def check(self):
            return _not_today()

    factory = Factory()
    for leaf in (Count, Look, Optional):
        factory.register(leaf.__name__, leaf)
    factory.register("Maybe", lambda: Status.SKIPPED)
    return factory


@pytest.mark.parametrize(
    ("outputs", "word"),
    [({}, "unknown"), ({"n": [0, 1]}, "holds"), ({"n": [9]}, "broken"), ({"n": []}, "holds")],
)
@pytest.mark.parametrize("leaf", ["Count", "Foreign"])
def test_a_leaf_may_write_an_inout_port(factory, leaf, outputs, word):
    rules = {"blackboard": {"n": 0}, "leaves": {leaf: {"outputs": outputs}}, **NO_ALARM}
    report = verify(document(alarm_if("n > 5", f'<{leaf} n="{{n}}"/>')), rules, factory=factory)
    assert report.rules == {"r": word} and report.ok == (word == "holds")
    assert (f"the values that {leaf} can write to 'n'" in str(report)) == (word == "unknown")


@pytest.mark.parametrize(
    ("outputs", "word"), [({}, "unknown"), ({"error_code_id": [0, 104]}, "broken")]
)
def test_a_leaf_may_write_an_output_when_it_fails(prove, outputs, word):
    drive = '<NavigateToPose goal="1;2;0" error_code_id="{code}"/>'
    rules = {"blackboard": {"code": 0}, "leaves": {"NavigateToPose": {"outputs": outputs}}}
    body = f"<Fallback>{drive}{alarm_if('code == 104')}</Fallback>"
    assert prove(body, rules | NO_ALARM)[0] == {"r": word}


def test_an_unknown_drive_may_write_any_port_but_its_target(prove):
    rules = {name: {"never": f"{name} != 1"} for name in ("to", "code")}
    leaves = {"GoTo": {"motion": "to_pose"}}
    stated = {"blackboard": {"to": 1, "code": 1}, "leaves": leaves, "rules": rules}
    assert prove('<GoTo to="{to}" code="{code}"/>', stated)[0] == {"to": "holds", "code": "unknown"}


def test_a_leaf_may_write_an_output_while_it_runs(prove):
    rules = {"r": {"never": "Go.running && left < 1"}}
    stated = {"blackboard": {"left": 9}, "leaves": {"Go": {"outputs": {"left": 0}}}, "rules": rules}
    assert prove('<Go left="{left}"/>', stated)[0] == {"r": "broken"}


def test_an_outputs_type_lists_its_values(factory):
    body = alarm_if("seen && colour == 2", '<Look seen="{seen}" colour="{colour}"/>')
    assert verify(document(body), NO_ALARM, factory=factory).rules == {"r": "broken"}


@pytest.mark.parametrize(
    "reader",
    [
        '<ScriptCondition code="c.size > 2"/>',
        '<Script code="d := c + 1; e := 1"/><ScriptCondition code="d > 2"/>',
        '<SetBlackboard value="{c}" output_key="d"/><Go _skipIf="d == 1"/>',
        '<Switch2 variable="{c}" case_1="a" case_2="b"><Go/><Go/><Go/></Switch2>',
        '<Timeout msec="{c}"><Ask question="Is it {c}?"/></Timeout>',
    ],
)
def test_a_rule_that_holds_either_way_needs_no_list(prove, reader):
    body = f'<Sequence><Detect c="{{c}}"/>{reader}<Alarm/></Sequence>'
    rules = {"apart": {"never": "Detect.running && Alarm.running"}}
    assert prove(body, {"blackboard": {"c": 1}, "rules": rules})[0] == {"apart": "holds"}


def test_a_node_that_cannot_go_on_without_a_value_leaves_every_rule_open(prove):
    body = '<Sequence><Detect all="{all}"/><ForEach items="{all}"><Alarm/></ForEach></Sequence>'
    words, out = prove(body, {"blackboard": {"all": []}, **NO_ALARM})
    assert words == {"r": "unknown"} and "Detect can write to 'all'" in out


def test_a_requirement_on_an_unlisted_value_is_unknown(prove):
    rules = {"blackboard": {"c": 1}, "leaves": {"Go": {"requires": "c == 1"}}}
    words, _ = prove('<Sequence><Detect c="{c}"/><Go/></Sequence>', rules)
    assert words == {"Go requires": "unknown"}


def test_the_wording_of_a_failure_is_not_relied_on(prove):
    attempt = '<ForceSuccess><Attempt reason="{why}"><Go/></Attempt></ForceSuccess>'
    words, _ = prove(alarm_if("why == 'stuck'", attempt), {"blackboard": {"why": ""}, **NO_ALARM})
    assert words == {"r": "unknown"}


@pytest.mark.parametrize(
    ("port", "condition", "stated", "word"),
    [
        ('type="bool" default="false"', "x", {}, "broken"),
        ('choices="slow;fast" default="slow"', "x == 'fast'", {}, "broken"),
        ('choices="slow;fast"', "x == 'wild'", {}, "holds"),
        ('type="int" min="1" max="9" default="1"', "x > 8", {}, "broken"),
        ('type="int" min="1" max="9" default="1"', "x > 9", {}, "holds"),
        ('type="double" default="1"', "x > 8", {}, "unknown"),
        ('type="double" default="9"', "x > 8", {}, "broken"),
        ('type="double"', "x > 8", {}, "unknown"),
        ('type="double" default="1"', "x > 8", {"blackboard": {"x": 2}}, "holds"),
        ('type="double" default="1"', "x > 8", {"inputs": {"x": [2, 3]}}, "holds"),
        ('type="double" default="1"', "x > 8", {"inputs": {"x": [2, 9]}}, "broken"),
    ],
)
def test_an_input_takes_every_value_of_its_type(prove, port, condition, stated, word):
    words, out = prove(
        alarm_if(condition), NO_ALARM | stated, ports=f'<input_port name="x" {port}/>'
    )
    assert words == {"r": word}
    assert ("List the values of 'x' under 'inputs'." in out) == (word == "unknown")


def test_a_place_takes_each_configured_one_where_a_rule_asks(prove):
    Path("c.yaml").write_text("places: {ward: [1, 0], roof: [2, 0]}")
    port = '<input_port name="to" type="place" default="ward"/>'
    rules = {"rules": {"r": {"never": "robot.place == 'roof'"}}}
    body = '<ApproachObject target="{to}"/>'
    assert prove(body, rules, "--config", "c.yaml", ports=port)[0] == {"r": "broken"}
    assert prove(body, rules, ports=port)[0] == {"r": "unknown"}


def test_a_key_that_a_topic_writes_does_not_keep_its_first_value(prove):
    topic = {"key": "door", "topic": "door", "type": "std_msgs/msg/Bool", "field": "data"}
    config = {"blackboard": {"door": False}, "bridge": {"from_topics": [topic]}}
    Path("c.yaml").write_text(yaml.dump(config))
    body = alarm_if("door", "<Go/>")
    assert prove(body, NO_ALARM, "--config", "c.yaml")[0] == {"r": "unknown"}
    listed = {"inputs": {"door": [False]}, **NO_ALARM}
    assert prove(body, listed, "--config", "c.yaml")[0] == {"r": "holds"}


def test_clean_ups_run_after_an_error(prove):
    body = '<Finally><Sequence><Go/><Script code="a := b"/></Sequence><Alarm/></Finally>'
    words, out = prove(body, {"leaves": {"Go": {"answers": "success"}}, **NO_ALARM})
    assert words == {"r": "broken"} and "the tree can raise an error" in out


def test_answers_can_name_skipped(prove):
    leaves = {"Check": {"answers": ["failure", "skipped"]}}
    assert prove("<Sequence><Check/><Alarm/></Sequence>", {"leaves": leaves, **NO_ALARM})[0] == {
        "r": "broken"
    }


@pytest.mark.parametrize("leaf", ["Optional", "Maybe"])
def test_a_leaf_whose_code_can_skip_is_skipped(factory, leaf):
    rules = {"rules": {"r": {"never": f"Alarm.started && !{leaf}.succeeded"}}}
    body = f"<ReactiveSequence><{leaf}/><Alarm/></ReactiveSequence>"
    assert verify(document(body), rules, factory=factory).rules == {"r": "broken"}


@pytest.mark.parametrize(
    "rule",
    [
        {"never": "reach.started && door != 'open'"},
        {"possible": "door == 'open'"},
        {"after": "door != 'open'", "eventually": "reach.halted"},
        {"eventually": "door == 'open'"},
    ],
)
def test_a_rule_on_a_key_without_a_value_is_unknown(rule):
    body = '<Sequence><Go name="reach"/><Script code="door := 1" _skipIf="true"/></Sequence>'
    report = verify(document(body), {"rules": {"r": rule}})
    assert (report.rules, report.ok, report.exit_code) == ({"r": "unknown"}, False, 3)
    assert report.unlisted == ["'door' has no value. Give it a starting value under 'blackboard'."]


def test_an_entry_under_a_name_adds_to_the_one_under_the_type(prove):
    leaves = {
        "Go": {"requires": "safe", "on_success": "went := true", "answers": ["success"]},
        "first": {"requires": "true", "on_success": "n += 1"},
    }
    rules = {"both": {"eventually": "went && n == 1"}}
    stated = {
        "blackboard": {"safe": False, "went": False, "n": 0},
        "leaves": leaves,
        "rules": rules,
    }
    words, _ = prove('<Go name="first"/>', stated)
    assert words == {"Go requires": "broken", "first requires": "holds", "both": "holds"}


def test_a_script_under_a_name_replaces_one_that_sets_the_same_keys(prove):
    leaves = {"Go": {"on_success": "n += 10"}, "first": {"on_success": "n += 1"}}
    stated = {"blackboard": {"n": 0}, "leaves": leaves, "rules": {"r": {"never": "n > 1"}}}
    assert prove('<Go name="first"/>', stated)[0] == {"r": "holds"}


@pytest.mark.parametrize("text", ["", "# to do\n", "{}", "rules:\nleaves: {}\n"])
def test_an_empty_rules_file_is_refused(tmp_path, text):
    (tree := tmp_path / "t.xml").write_text(document("<Go/>"))
    (rules := tmp_path / "r.yaml").write_text(text)
    code, _, err = command("verify", tree, "--rules", rules)
    assert code == 2 and "r.yaml" in err and "states nothing" in err


@pytest.mark.parametrize(("owner", "name"), [(graph.Graph, "note_segment"), (verdicts, "shortest")])
def test_to_run_out_of_memory_is_a_limit(prove, monkeypatch, owner, name):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(owner, name, fail)
    words, out = prove("<Alarm/>", NO_ALARM)
    assert words == {"r": "unknown"} and "the limit of the machine's memory" in out


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("laps += 1; flag := true; mean := laps / 2", 0),
        ("log := log + 'x'", 0),
        ("laps += 0.5; flag := laps &amp; 1", 1),
        ("laps += 1; log := laps", 1),
        ("flag := 'done'; laps += 1", 1),
    ],
)
def test_a_value_is_left_out_unless_something_depends_on_it(script, code):
    step = f'<Sequence><Script code="{script}"/><SaySomething message="Lap {{laps}}"/></Sequence>'
    rules = {"blackboard": {"laps": 0.5 if "0.5" in script else 0, "log": "", "flag": False}}
    report = verify(document(f'<Loop count="-1">{step}</Loop>'), rules, max_states=20)
    assert report.complete and report.exit_code == code
