"""Loop, ForEach, and queues on the blackboard."""

from collections import deque

import pytest

from bt_mission import TickError
from support.trees import Bench

PATROL = (
    '<ForEach items="{}" item="{{at}}"><Sequence><Note value="{{at}}"/><A/></Sequence></ForEach>'
)


def test_loop_counts_failures_too_and_starts_each_round_on_a_new_tick():
    bench = Bench('<Loop count="3"><A/></Loop>', A="RFSF")
    assert bench.ticks(4) == ["R A:start", "R A:running", "R A:start", "S A:start"]
    assert bench.wakes == 2


def test_loop_of_none_and_of_no_end():
    assert Bench('<Loop count="0"><A/></Loop>', A="S").tick() == "S"
    assert Bench('<Loop count="-1"><A/></Loop>', A="SF").results(50) == "R" * 50


def test_polling_a_condition_does_not_ask_for_extra_ticks():
    bench = Bench("<RepeatUntilFail><A/></RepeatUntilFail>", A="SSRS")
    assert (bench.results(3), bench.wakes) == ("RRR", 0)
    assert (bench.results(1), bench.wakes) == ("R", 1)


def test_for_each_goes_on_with_the_interrupted_item_after_a_halt():
    bench = Bench(PATROL.format("hall; lab; dock"), A="RSRRSS")
    assert bench.ticks(2) == ["R hall A:start", "R A:running lab A:start"]
    assert bench.halt() == ["A:halt"]
    assert bench.ticks(3) == ["R lab A:start", "S A:running dock A:start", "R hall A:start"]


def test_for_each_gives_way_between_items_that_end_at_once():
    bench = Bench(PATROL.format("1;2;0 | 3;4;0"), A="S")
    assert bench.ticks(2) == ["R 1;2;0 A:start", "S 3;4;0 A:start"]
    assert bench.wakes == 1


def test_for_each_names_the_item_that_failed_and_starts_over():
    bench = Bench(PATROL.format("a;b;c"), A="SF")
    assert bench.results(2) == "RF"
    assert bench.why == "A: it returned FAILURE; ForEach: at item 2"
    assert bench.tick() == "R a A:start"


def test_for_each_sees_items_that_are_added_meanwhile():
    bench = Bench(PATROL.format("{todo}"), A="RSS", values={"todo": (1,)})
    assert bench.tick() == "R 1 A:start"
    bench.blackboard["todo"] = [1, 2]
    assert bench.tick() == "S A:running 2 A:start"
    bench.blackboard["todo"] = []
    assert bench.tick() == "S"
    bench.blackboard["todo"] = 5
    with pytest.raises(TickError, match="'items' needs a list"):
        bench.tick()


@pytest.mark.parametrize(
    ("queue", "left"), [([1, 2], [1, 2]), ("1;2", "1;2"), (deque([1, "2"]), deque())]
)
def test_a_queue_on_the_blackboard_is_copied_unless_it_is_a_deque(queue, left):
    body = '<LoopInt queue="{q}" value="{v}"><Note value="{v}"/></LoopInt>'
    bench = Bench(body, values={"q": queue})
    assert bench.ticks(3) == ["R 1", "R 2", "S"]
    assert bench.blackboard["q"] == left


def test_a_queue_that_was_never_written_is_empty():
    bench = Bench('<LoopString queue="{q}" if_empty="FAILURE"><A/></LoopString>', A="S")
    assert bench.tick() == "F"
    assert bench.why == "LoopString: its queue is empty"
