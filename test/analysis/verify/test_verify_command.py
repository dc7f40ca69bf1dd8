"""Stories, findings, limits and bad input."""

import json
import re
from functools import partial
from pathlib import Path

import pytest

from bt_mission import Action, Decorator, Factory, Status
from bt_mission.analysis.verify import search
from bt_mission.testing import verify
from support.tree_files import command, document

ENDS = {"ends": {"eventually": "tree.succeeded || tree.failed"}}
COUNTER = '<Loop count="-1"><Script code="n += 1"/></Loop>'


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(body, rules=None, *options):
        Path("t.xml").write_text(document(body))
        if rules is not None:
            Path("r.yaml").write_text(rules)
        return command("verify", "t.xml", *["--rules", "r.yaml"] * (rules is not None), *options)

    return run


def test_the_manuals_first_example_prints_what_the_manual_shows(run):
    manual = (Path(__file__).parents[3] / "docs/concepts/verify.md").read_text()
    tree, rules, _, shown = re.findall(r"```\w+\n(.*?)```", manual, re.DOTALL)[:4]
    Path("lights.xml").write_text(tree)
    Path("lights.rules.yaml").write_text(rules)
    assert command("verify", "lights.xml", "--rules", "lights.rules.yaml")[:2] == (1, shown)


def test_the_story_of_an_eventually_shows_its_loop_and_replays(run):
    body = '<RetryUntilSuccessful num_attempts="-1">\n<Grasp/></RetryUntilSuccessful>'
    code, out, _ = run(body, json.dumps({"rules": ENDS}), "--counterexamples", "found")
    assert code == 1
    assert "  Then this repeats for ever:\n  tick 2\n    Grasp fails  (t.xml:3)\n" in out
    trace = command("dry-run", "t.xml", "--scenario", "found/ends.yaml").out
    assert "Still RUNNING after 3 ticks\nThe rule 'ends' still waits for" in trace


def test_a_counterexample_never_takes_the_place_of_a_users_file(run):
    run("<Go/>", "rules: {r: {never: Go.failed}}", "--counterexamples", ".")
    assert Path("r.yaml").read_text() == "rules: {r: {never: Go.failed}}"
    assert "'r' is broken" in command("dry-run", "t.xml", "--scenario", "r_2.yaml").out


@pytest.mark.parametrize(
    ("body", "code", "said"),
    [
        ('<Fallback><Go/><Script code="a := b"/></Fallback>', 1, "can raise an error: t.xml:2"),
        ("<ForceFailure><Go/></ForceFailure>", 0, "the mission can never succeed\n"),
        ('<Fallback><Go/><Loop count="-1"><Go/></Loop></Fallback>', 0, "can no longer end"),
        ("<Fallback><AlwaysSuccess/><Go/></Fallback>", 0, "t.xml:2: Go is never reached"),
        ("<Parallel><Spin/><Recharge/></Parallel>", 0, "can both be running on the base"),
        (
            '<OnEvent event="e"><Go/><ForceSuccess><SequenceWithMemory><Pick/><Place/>'
            "</SequenceWithMemory></ForceSuccess></OnEvent>",
            0,
            "SequenceWithMemory can skip Pick, because it keeps its place after a failed run",
        ),
    ],
)
def test_findings_without_rules(run, body, code, said):
    outcome = run(body)
    assert (outcome.code, said in outcome.out) == (code, True), outcome


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        ("rules: {r: {never: Drve.running}}", "no node 'Drve'. Did you mean 'Drive'?"),
        ("rules: {r: {never: \"node('drve').running\"}}", "Did you mean 'Drive'?"),
        ("rules: {r: {never: Drive.runing}}", "Did you mean 'running'?"),
        ("rules: {r: {never: gaol == 1}}", "no key 'gaol'. Did you mean 'goal'?"),
        ("rules: {r: {never: Drive}}", "'Drive' is a node"),
        ("rules: {r: {never: goal = 1}}", "cannot assign"),
        ("rules: {r: {never: Drive.running &&}}", "column 17"),
        ("rules: {r: {after: Drive.running}}", "'after' needs 'eventually'"),
        ("rules: {r: {nevr: Drive.running}}", "Did you mean 'never'?"),
        ("leaves: {Drve: {chance: 0.5}}", "no leaf 'Drve'. Did you mean 'Drive'?"),
        ("leaves: {Drive: {chance: 2}}", "from 0 to 1"),
        ("leaves: {Drive: {chance: 0.5, answers: [success]}}", "needs the answer failure"),
        ("leaves: {Drive: {outputs: {too: [1]}}}", "Did you mean 'to'?"),
        ("leaves: {Drive: {on_success: 'at := gaol'}}", "Did you mean 'goal'?"),
        ("leaves: {Drive: {on_success: 'at := goal'}}", "'goal' has no value"),
        ("leaves: {Ok: {answers: [running]}}", "is a condition"),
    ],
)
def test_unusable_rules_are_refused_with_their_line(run, rules, said):
    code, out, err = run('<Sequence><Condition ID="Ok"/><Drive to="{goal}"/></Sequence>', rules)
    assert (code, out) == (2, "")
    assert "r.yaml:1: " in err and said in err


def test_a_rule_that_holds_for_an_empty_reason_gets_a_warning():
    rules = {"r": {"after": "Go.failed", "eventually": "Go.halted"}, **ENDS}
    report = verify(document("<Go/>"), {"leaves": {"Go": {"answers": "running"}}, "rules": rules})
    assert report.ok
    assert "'r' holds only because \"Go.failed\" never happens" in report.warnings
    assert any("no run is fair" in warning for warning in report.warnings)


def test_a_key_without_a_value_does_not_hide_the_rest_of_a_rule():
    rules = {"either": {"never": "Go.failed || c == 1"}, "both": {"never": "Go.failed && c == 1"}}
    report = verify(document('<Go to="{c}"/>'), {"rules": rules})
    assert report.rules == {"either": "broken", "both": "unknown"}
    assert "'c' has no value. Give it a starting value under 'blackboard'." in report.unlisted


@pytest.mark.parametrize(
    "limit", [("--max-states", 50), ("--max-seconds", 0.05), ("--max-memory", 1)]
)
def test_at_a_limit_nothing_holds(run, monkeypatch, limit):
    monkeypatch.setattr(search, "_peak_bytes", iter(range(0, 10**12, 10**5)).__next__)
    monkeypatch.setattr(search, "_SECONDS_BETWEEN_REPORTS", 0)
    rules = "{blackboard: {n: 0}, rules: {a: {never: n < 0}, b: {possible: n == 1}}}"
    code, out, err = run(COUNTER, rules, "--json", *limit)
    result = json.loads(out)
    assert (code, result["complete"], result["rules"]) == (3, False, dict.fromkeys("ab", "unknown"))
    assert "What made it grow: the key 'n'" in result["limit"]
    assert limit[0] != "--max-memory" or "states, " in err


@pytest.mark.parametrize(
    ("body", "chance"),
    [
        ('<RetryUntilSuccessful num_attempts="2"><A/></RetryUntilSuccessful>', 0.91),
        ('<RetryUntilSuccessful num_attempts="-1"><A/></RetryUntilSuccessful>', 1),
        ('<RandomChoice weights="1;3"><A/><AlwaysFailure/></RandomChoice>', 0.175),
        (
            '<StateMachine transitions="a -> SUCCESS on SUCCESS; a -> b on FAILURE; '
            'b -> a on SUCCESS"><A name="a"/><A name="b"/></StateMachine>',
            0.7 / (1 - 0.21),
        ),
        ('<Timeout msec="5"><A/></Timeout>', None),
        ("<Sequence><A/><B/></Sequence>", None),
    ],
)
def test_the_chance_of_success(body, chance):
    report = verify(document(body), {"leaves": {"A": {"chance": 0.7}}})
    assert report.chance_of_success == (chance and pytest.approx(chance, abs=1e-12))
    assert any("no chance of success" in each for each in report.warnings) == (chance is None)


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ('<Sleep msec="5"/>', "holds"),
        ('<Ask question="Well?"/>', "holds"),
        ('<WaitForEvent event="e"/>', "broken"),
        ('<OnEvent event="e"><Go/><Go/></OnEvent>', "holds"),
        ('<KeepRunningUntilFailure><Sleep msec="5"/></KeepRunningUntilFailure>', "broken"),
        (
            '<Sequence><SetExpiring output_key="k" value="1" lifetime="2" fallback="0"/>'
            '<Precondition if="k == \'0\'" else="RUNNING"><Go/></Precondition></Sequence>',
            "holds",
        ),
    ],
)
def test_what_is_fair(body, verdict):
    report = verify(document(body), {"events": {"e": []}, "rules": ENDS})
    assert report.rules == {"ends": verdict}


def test_a_pause_halts_a_leaf_and_a_restart_does_not():
    leaves = {"Go": {"requires": "!on", "on_halted": "on := false"}}
    rules = {"blackboard": {"on": False}, "leaves": leaves}
    rules["rules"] = {"calm": {"never": "Go.halted"}}
    tree = document('<Parallel><Go/><Script code="on := true"/></Parallel>')
    verdicts = partial(verify, tree, rules, undisturbed=True)
    assert verdicts().ok
    assert verdicts(pauses=True).rules == {"Go requires": "holds", "calm": "broken"}
    assert verdicts(restarts=True).rules == {"Go requires": "broken", "calm": "holds"}


def test_inputs_change_before_any_tick_and_replay(run):
    rules = "{inputs: {shut: [true, false]}, rules: {calm: {never: Go.halted}}}"
    assert run('<Go _guard="shut"/>', rules, "--counterexamples", "c").code == 1
    assert "'calm' is broken" in command("dry-run", "t.xml", "--scenario", "c/calm.yaml").out


def test_an_output_needs_its_values_only_where_they_decide():
    def report(reader):
        return verify(
            document(f'<Sequence><GetRobotPose current_pose="{{p}}"/>{reader}</Sequence>')
        )

    assert report('<SaySomething message="{p}"/>').ok
    assert report('<Script code="q := p"/>').ok
    assert "GetRobotPose can write to 'current_pose'" in str(
        report('<ForEach items="{p}"><Go/></ForEach>')
    )


def test_no_leaf_of_the_users_is_run_or_even_made():
    class Fire(Action):
        def __init__(self, name):
            pytest.fail("it was made")

        def on_start(self):
            pytest.fail("it was run")

    factory = Factory()
    factory.register("Fire", Fire)
    factory.register("launch", lambda: pytest.fail("it was called"))
    tree = document("<Sequence><Fire/><launch/></Sequence>")
    assert verify(tree, {"rules": ENDS}, factory=factory).ok


def test_a_users_node_with_an_undeclared_field_proves_nothing():
    class Twice(Decorator):
        count = 0

        def on_tick(self):
            self.count += self.tick_child() is Status.SUCCESS
            return Status.SUCCESS if self.count == 2 else Status.RUNNING

    factory = Factory()
    factory.register("Twice", Twice)
    report = verify(document("<Twice><Go/></Twice>"), {"rules": ENDS}, factory=factory)
    assert report.rules == {"ends": "unknown"}
    assert "Twice changes its 'count'" in str(report)


def test_a_foreign_decorator_is_not_guessed(run):
    code, _, err = run("<SpeedController><Go/></SpeedController>")
    assert code == 2 and "SpeedController" in err
