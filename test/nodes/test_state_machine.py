"""StateMachine and its table."""

import pytest

from bt_mission import TreeError
from support.trees import Bench


def machine(table, ports="", values=(), **states):
    children = "".join(f"<{name}/>" for name in states)
    body = f'<StateMachine transitions="{table}" {ports}>{children}</StateMachine>'
    return Bench(body, values=values, **states)


def test_results_lead_from_state_to_state():
    bench = machine(
        """Fetch -> Stow on SUCCESS;
           Fetch -> Fetch on FAILURE if (tries != 1) do (tries += 1; note := ')');""",
        'state="{now}"',
        {"tries": 0},
        Fetch="FS",
        Stow="S",
    )
    assert bench.ticks(3) == ["R Fetch:start", "R Fetch:start", "S Stow:start"]
    assert dict(bench.blackboard) == {"tries": 1, "note": ")", "now": "Stow"}
    assert bench.wakes == 2


def test_a_failure_without_a_transition_fails_the_machine():
    bench = machine("A -> B on SUCCESS", A="F", B="S")
    assert bench.tick() == "F A:start"
    assert bench.tree.failure.node.name == "A"


def test_an_event_halts_the_state_if_its_condition_accepts_the_payload():
    bench = machine("Idle -> Go on order if (p.kg == 1)", 'payload="{p}"', Idle="R", Go="R")
    bench.tick()
    assert not bench.tree.fire("unknown")
    bench.tree.fire("order", {"kg": 9})
    assert bench.tick() == "R Idle:running"
    bench.tree.fire("order", {"kg": 1})
    assert bench.tick() == "R Idle:halt Go:start"
    assert not bench.tree.fire("order", {"kg": 1})


def test_a_state_that_succeeded_waits_for_its_events_which_are_taken_in_order():
    bench = machine("A->B on x; B->FAILURE on y", A="S", B="R")
    assert bench.ticks(2) == ["R A:start", "R"]
    assert bench.tree.fire("x") and bench.tree.fire("y")
    assert bench.ticks(2) == ["R B:start", "F B:halt"]
    assert bench.why == "StateMachine: a transition led from 'B' to FAILURE"


def test_a_condition_from_any_state_does_not_restart_its_own_target():
    table = "* -> Charge if (low); Charge -> SUCCESS on SUCCESS"
    bench = machine(table, 'initial="Work"', {"low": False}, Charge="RS", Work="R")
    assert bench.tick() == "R Work:start"
    bench.blackboard["low"] = True
    assert bench.ticks(2) == ["R Work:halt Charge:start", "S Charge:running"]


def test_a_halt_returns_to_the_first_state():
    bench = Bench(
        """<StateMachine transitions="'warm up' -> B on SUCCESS">
             <A name="warm up"/> <B/>
           </StateMachine>""",
        A="S",
        B="R",
    )
    bench.ticks(2)
    assert bench.halt() == ["B:halt"]
    assert bench.tick() == "R A:start"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("Idle -> Wrok", "no child is called 'Wrok'. Did you mean 'Work'?"),
        ("Idle -> Work; Work", "transition 2: expected FROM -> TO, found 'Work'"),
        ("Idle -> Work when x", "transition 1: expected on EVENT"),
        ("Idle -> Work if (a", "the bracket after 'if' is not closed"),
        ("Idle -> Work do (a :=)", "transition 1: bad script"),
        ("{table}", "must hold the table itself"),
        ("", "needs its port 'transitions'"),
    ],
)
def test_a_bad_table_is_refused_at_load(table, message):
    with pytest.raises(TreeError) as raised:
        machine(table, Idle="S", Work="S")
    assert message in str(raised.value)


def test_states_need_names_of_their_own():
    with pytest.raises(TreeError, match="2 states are called 'A'"):
        Bench('<StateMachine transitions="A -> A"><A/><A/></StateMachine>', A="S")
