"""Nodes that wait on the tree's clock."""

import pytest

from bt_mission import TickError, TreeError
from support.trees import Bench

ONE_SECOND = {
    '<Sleep msec="1000"/>': "S",
    '<Wait wait_duration="1"/>': "S",
    '<Delay delay_msec="1000"><AlwaysSuccess/></Delay>': "S",
    '<Timeout msec="1000"><Wait wait_duration="99"/></Timeout>': "F",
}
each_timer = pytest.mark.parametrize(("body", "result"), ONE_SECOND.items())


@each_timer
def test_it_ends_on_time_although_small_steps_add_up_inexactly(body, result):
    bench = Bench(body)
    assert bench.tick() + "".join(bench.tick(after=0.1) for _ in range(10)) == "R" * 10 + result


@each_timer
def test_it_keeps_the_time_it_had_left_across_a_pause(body, result):
    bench = Bench(body)
    bench.tick()
    bench.clock.advance(0.4)
    bench.tree.suspend()
    assert [bench.tick(after) for after in (60, 0.5, 0.1)] == ["R", "R", result]


@each_timer
def test_it_keeps_the_time_it_had_left_while_an_event_is_handled(body, result):
    bench = Bench(f'<OnEvent event="e">{body}<Wait wait_duration="60"/></OnEvent>')
    bench.tick()
    bench.tree.fire("e")
    assert [bench.tick(after) for after in (0.4, 60, 0.5, 0.1)] == ["R", "R", "R", result]


@each_timer
def test_a_halt_starts_it_afresh(body, result):
    bench = Bench(body)
    bench.tick()
    bench.halt()
    assert [bench.tick(after) for after in (0.9, 0.9, 0.1)] == ["R", "R", result]


def test_timeout_halts_the_late_leaf_and_names_it():
    bench = Bench(
        '<Timeout msec="500"><Sequence><Drive name="home"/></Sequence></Timeout>', Drive="R"
    )
    assert [bench.tick(), bench.tick(after=0.5)] == ["R Drive:start", "F Drive:halt"]
    assert bench.why == "Timeout: timed out after 500 ms, while Drive 'home' was running"


def test_zero_means_no_limit_and_no_wait():
    bench = Bench('<Timeout msec="0"><Sequence><Sleep msec="0"/><A/></Sequence></Timeout>', A="RS")
    assert [bench.tick(), bench.tick(after=1e6)] == ["R A:start", "S A:running"]


def test_delay_waits_once_for_each_run_of_its_child():
    bench = Bench('<Delay delay_msec="1000"><A/></Delay>', A="RS")
    assert [bench.tick(after) for after in (0, 1, 0, 0)] == ["R", "R A:start", "S A:running", "R"]


def test_cooldown_follows_only_a_success_and_outlasts_a_halt_and_a_pause():
    bench = Bench('<Cooldown seconds="5"><A/></Cooldown>', A="FSS")
    assert bench.ticks(2) == ["F A:start", "S A:start"]
    bench.halt()
    assert bench.tick(after=2) == "F"
    assert bench.why == "Cooldown: it is cooling down for 3 s more"
    bench.tree.suspend()
    assert [bench.tick(after=100), bench.tick(after=3)] == ["F", "S A:start"]


def test_a_negative_duration_is_an_error():
    with pytest.raises(TreeError, match="'wait_duration' must be 0 or more"):
        Bench('<Wait wait_duration="-1"/>')
    with pytest.raises(TickError, match="a duration must be 0 or more"):
        Bench('<Sleep msec="{t}"/>', values={"t": -1}).tick()


def test_an_expiring_entry_gives_way_to_its_fallback_or_to_nothing():
    bench = Bench(
        """<Sequence>
             <SetExpiring output_key="door" value="open" lifetime="2" fallback="unknown"/>
             <SetExpiring output_key="seen" value="cat" lifetime="1"/>
             <A/>
           </Sequence>""",
        A="R",
    )
    bench.tick()
    assert dict(bench.blackboard) == {"door": "open", "seen": "cat"}
    bench.tick(after=1)
    assert dict(bench.blackboard) == {"door": "open"}
    bench.tick(after=1)
    assert dict(bench.blackboard) == {"door": "unknown"}
