"""Guards, and controls that choose by priority, chance or score."""

from collections import Counter

import pytest

from bt_mission import TreeError
from support.trees import Bench

MONITOR = """<SelectorMonitor>
  <WithPrecondition><ScriptCondition code="low"/><Charge/></WithPrecondition>
  <WithPrecondition><ScriptCondition code="busy"/><Work/></WithPrecondition>
</SelectorMonitor>"""


def test_a_guard_halts_its_node_and_fails_it_with_the_script_as_the_reason():
    body = """<A _guard="ok" _onHalted="log += 'h'" _onFailure="log += 'f'" _post="log += 'p'"/>"""
    bench = Bench(body, A="R", values={"ok": True, "log": ""})
    assert bench.tick() == "R A:start"
    bench.blackboard["ok"] = False
    assert bench.ticks(2) == ["F A:halt", "F"]
    assert bench.blackboard["log"] == "hfpfp"
    assert bench.why == 'A: _guard="ok" is false'


def test_with_precondition_asks_every_tick():
    bench = Bench("<WithPrecondition><If/><A/></WithPrecondition>", If="SSRSF", A="R")
    assert bench.ticks(5) == [
        "R If:start A:start",
        "R If:start A:running",
        "R If:start A:halt",
        "R If:running A:start",
        "F If:start A:halt",
    ]


def test_selector_monitor_halts_the_old_branch_before_it_starts_the_new():
    bench = Bench(MONITOR, Charge="R", Work="R", values={"low": False, "busy": True})
    assert bench.tick() == "R Work:start"
    bench.blackboard["low"] = True
    assert bench.tick() == "R Work:halt Charge:start"
    bench.blackboard["low"] = False
    assert bench.tick() == "R Charge:halt Work:start"
    bench.blackboard["busy"] = False
    assert bench.tick() == "F Work:halt"


def test_selector_monitor_passes_on_from_a_failed_action():
    bench = Bench(MONITOR, Charge="F", Work="SF", values={"low": True, "busy": True})
    assert bench.ticks(2) == ["S Charge:start Work:start", "F Charge:start Work:start"]


def test_an_undecided_precondition_does_not_hold_up_a_later_branch():
    body = MONITOR.replace('<ScriptCondition code="low"/>', "<Ask/>")
    bench = Bench(body, Ask="RS", Charge="R", Work="R", values={"busy": True})
    assert bench.ticks(2) == ["R Ask:start Work:start", "R Ask:running Work:halt Charge:start"]


def test_random_choice_follows_its_weights():
    notes = "".join(f'<Note value="{name}"/>' for name in "abc")
    counts = Counter(Bench(f'<RandomChoice weights="3;0;1">{notes}</RandomChoice>').ticks(2000))
    assert counts["S b"] == 0
    assert counts["S a"] / 2000 == pytest.approx(0.75, abs=0.04)


def test_a_random_choice_holds_while_running():
    bench = Bench("<RandomChoice><A/><B/></RandomChoice>", A="R", B="R")
    name = bench.tick()[2]
    assert set(bench.ticks(20)) == {f"R {name}:running"}


@pytest.mark.parametrize(("control", "letter"), [("RandomSequence", "S"), ("RandomFallback", "F")])
def test_shuffled_controls_run_every_child_once_in_an_order_that_the_seed_repeats(control, letter):
    def runs(seed):
        body = f"<{control}><A/><B/><C/></{control}>"
        return Bench(body, seed=seed, A=letter, B=letter, C=letter).ticks(60)

    assert runs(1) == runs(1) != runs(2)
    assert len(set(runs(1))) == 6
    assert {(run[0], *sorted(run.split()[1:])) for run in runs(1)} == {
        (letter, "A:start", "B:start", "C:start")
    }


@pytest.mark.parametrize(
    ("reactive", "then"), [("false", "R B:running"), ("true", "R B:halt A:start")]
)
def test_highest_score(reactive, then):
    body = f'<HighestScore scores="need * 2; 3" reactive="{reactive}"><A/><B/></HighestScore>'
    bench = Bench(body, A="R", B="R", values={"need": 1})
    assert bench.tick() == "R B:start"
    bench.blackboard["need"] = 1.5
    assert bench.tick() == "R B:running"
    bench.blackboard["need"] = 2
    assert bench.tick() == then


def test_a_score_that_is_not_a_number_never_wins():
    body = '<HighestScore scores="0 / 0; x"><A/><B/></HighestScore>'
    assert Bench(body, A="S", B="S", values={"x": -1}).tick() == "S B:start"
    assert Bench(body, A="S", B="S", values={"x": float("nan")}).tick() == "F"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("<SelectorMonitor><A/></SelectorMonitor>", "must be WithPrecondition nodes"),
        ('<RandomChoice weights="1;2"><A/></RandomChoice>', "1 children, but 2 weights"),
        ('<RandomChoice weights="0"><A/></RandomChoice>', "not all 0"),
        ('<HighestScore scores="1"><A/><A/></HighestScore>', "2 children, but 1 scores"),
        ('<HighestScore scores="1 +"><A/></HighestScore>', "bad script"),
    ],
)
def test_mistakes_are_refused_at_load(body, message):
    with pytest.raises(TreeError, match=message):
        Bench(body, A="S")
