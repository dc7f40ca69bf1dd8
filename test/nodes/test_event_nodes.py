"""OnEvent, FireEvent and Finally."""

import pytest

from bt_mission import TickError, TreeError
from support.trees import Bench

ALARM = '<OnEvent event="alarm" {}><Sequence><A/><B/></Sequence><Handle/></OnEvent>'
LIGHTS = "<Finally><Sequence><On/><Drive/></Sequence><Off/></Finally>"


def test_return_mode_goes_on_at_the_interrupted_leaf():
    bench = Bench(ALARM.format('payload="{why}"'), A="S", B="RS", Handle="RS")
    assert not bench.tree.fire("alarm")
    assert bench.tick() == "R A:start B:start"
    assert not bench.tree.fire("other")
    assert bench.tree.fire("alarm", payload={"room": 3})
    assert bench.ticks(2) == ["R B:halt Handle:start", "S Handle:running B:start"]
    assert bench.blackboard["why"] == {"room": 3}


def test_suspending_the_body_runs_no_script_catch_or_clean_up():
    bench = Bench(
        """<OnEvent event="e">
             <Finally>
               <TryCatch catch_on_halt="true"><A _onHalted="halted := 1"/><Never/></TryCatch>
               <Never/>
             </Finally>
             <Handle/>
           </OnEvent>""",
        A="R",
        Never="S",
        Handle="S",
    )
    bench.tick()
    bench.tree.fire("e")
    assert bench.tick() == "R A:halt Handle:start A:start"
    assert "halted" not in bench.blackboard


@pytest.mark.parametrize(
    ("mode", "handler", "result"),
    [("return", "F", "F"), ("transfer", "F", "F"), ("transfer", "S", "S")],
)
def test_a_failed_or_transferring_handler_ends_the_node(mode, handler, result):
    bench = Bench(ALARM.format(f'mode="{mode}"'), A="S", B="R", Handle=handler)
    bench.tick()
    bench.tree.fire("alarm")
    assert bench.ticks(2) == [f"{result} B:halt Handle:start", "R A:start B:start"]


def test_once_lasts_for_one_run():
    bench = Bench(ALARM.format('once="true"'), A="S", B="R", Handle="S")
    for _ in range(2):
        bench.tick()
        assert bench.tree.fire("alarm")
        bench.tick()
        assert not bench.tree.fire("alarm")
        bench.halt()


def test_the_innermost_free_node_takes_an_event():
    bench = Bench(
        '<OnEvent event="e"><OnEvent event="e"><A/><Inner/></OnEvent><Outer/></OnEvent>',
        A="R",
        Inner="R",
        Outer="R",
    )
    bench.tick()
    bench.tree.fire("e")
    assert bench.tick() == "R A:halt Inner:start"
    bench.tree.fire("e")
    assert bench.tick() == "R Inner:halt Outer:start"
    assert not bench.tree.fire("e")


def test_a_suspended_body_takes_no_event():
    bench = Bench('<OnEvent event="a"><OnEvent event="b"><A/><A/></OnEvent><A/></OnEvent>', A="R")
    bench.tick()
    bench.tree.fire("a")
    bench.tick()
    assert not bench.tree.fire("b")


def test_a_backlog_is_handled_in_order_before_the_body_goes_on():
    body = '<OnEvent event="e" backlog="1" payload="{p}"><A/><Note value="{p}"/></OnEvent>'
    bench = Bench(body, A="R")
    bench.tick()
    assert [bench.tree.fire("e", number) for number in (1, 2, 3)] == [True, True, False]
    assert bench.ticks(2) == ["R A:halt 1", "R 2 A:start"]


def test_an_event_fired_by_the_last_step_of_the_body_is_still_handled():
    bench = Bench(
        """<OnEvent event="e" payload="{p}">
             <FireEvent event="e" payload="late"/> <Note value="{p}"/>
           </OnEvent>"""
    )
    assert bench.ticks(2) == ["R", "S late"]


def test_a_misspelt_mode_is_refused():
    with pytest.raises(TreeError, match="Did you mean 'transfer'"):
        Bench(ALARM.format('mode="tranfer"'), A="S", B="S", Handle="S")


@pytest.mark.parametrize(
    ("drive", "off", "result"), [("S", "S", "S"), ("F", "S", "F"), ("S", "F", "F"), ("F", "F", "F")]
)
def test_finally_cleans_up_after_either_result(drive, off, result):
    bench = Bench(LIGHTS, On="S", Drive=drive, Off="R" + off)
    assert bench.ticks(2) == ["R On:start Drive:start Off:start", f"{result} Off:running"]
    if result == "F":
        assert bench.tree.failure.node.name == ("Drive" if drive == "F" else "Off")


def test_a_halt_leaves_the_clean_up_to_the_tree():
    bench = Bench(LIGHTS, On="S", Drive="R", Off="RS")
    bench.tick()
    assert bench.halt() == ["Drive:halt"]
    assert [bench.tree.clean_up(), bench.tree.clean_up()] == [False, True]
    assert bench.take_calls() == ["Off:start", "Off:running"]
    assert bench.tree.problems == []


def test_a_halt_during_the_clean_up_does_not_restart_it():
    bench = Bench(LIGHTS, On="S", Drive="S", Off="RS")
    bench.tick()
    assert bench.halt() == []
    assert bench.tree.clean_up()
    assert bench.take_calls() == ["Off:running"]


def test_the_clean_up_runs_beside_what_comes_next_and_the_mission_waits_for_it():
    body = f"<ReactiveFallback><Done/>{LIGHTS}</ReactiveFallback>"
    bench = Bench(body, Done="FS", On="S", Drive="R", Off="RS")
    bench.tick()
    assert bench.ticks(2) == ["R Done:start Drive:halt Off:start", "S Off:running"]


def test_the_body_starts_again_only_after_the_clean_up():
    bench = Bench(LIGHTS, On="S", Drive="R", Off="RS")
    bench.tick()
    bench.halt()
    assert bench.ticks(3) == ["R Off:start", "R Off:running", "R On:start Drive:start"]


def test_a_clean_up_has_no_limit_unless_it_is_given_one():
    bench = Bench(LIGHTS, On="S", Drive="R", Off="R")
    bench.tick()
    bench.halt()
    bench.clock.advance(1e6)
    assert not bench.tree.clean_up()


def test_a_clean_up_is_halted_at_its_timeout():
    bench = Bench(LIGHTS.replace("<Finally>", '<Finally timeout="3">'), On="S", Drive="R", Off="R")
    bench.tick()
    bench.halt()
    bench.clock.advance(2.9)
    assert not bench.tree.clean_up()
    bench.clock.advance(0.2)
    assert bench.tree.clean_up()
    assert bench.take_calls()[-1] == "Off:halt"
    assert "clean-up Off ran out of time" in bench.tree.problems[0]


def test_inner_clean_ups_come_first_and_follow_an_exception_too():
    def crash():
        raise OSError("no port")

    body = "<Finally><Finally><Crash/><Inner/></Finally><Outer/></Finally>"
    bench = Bench(body, Crash=crash, Inner="S", Outer="S")
    with pytest.raises(TickError, match="no port"):
        bench.tick()
    assert bench.tree.clean_up()
    assert bench.take_calls() == ["Inner:start", "Outer:start"]


def test_a_skipped_body_needs_no_clean_up_unless_it_had_begun():
    bench = Bench('<Finally><A _while="go"/><Off/></Finally>', A="R", Off="S", values={"go": 0})
    assert bench.tick() == "-"
    bench.blackboard["go"] = 1
    bench.tick()
    bench.blackboard["go"] = 0
    assert bench.tick() == "- A:halt Off:start"


def test_the_caller_of_clean_up_sees_that_one_failed():
    bench = Bench(LIGHTS, On="S", Drive="R", Off="F")
    bench.tick()
    bench.halt()
    assert bench.tree.clean_up()
    assert bench.tree.failure.node.name == "Off"
    assert bench.tree.problems == ["<text>:1: clean-up Off failed: " + str(bench.tree.failure)]
