"""Nodes of BehaviorTree.CPP 3."""

import pytest

from support.trees import Bench


def test_sequence_star_keeps_its_place_after_a_failure_but_not_after_a_halt():
    bench = Bench("<SequenceStar><A/><B/></SequenceStar>", version=3, A="S", B="FRS")
    assert bench.ticks(2) == ["F A:start B:start", "R B:start"]
    bench.halt()
    assert bench.tick() == "S A:start B:start"


def test_parallel_thresholds():
    body = '<Parallel success_threshold="1" failure_threshold="2"><A/><B/></Parallel>'
    assert Bench(body, version=3, A="F", B="RS").ticks(2) == ["R A:start B:start", "S B:running"]


def test_repeats_stay_in_one_tick_unless_they_are_endless():
    body = '<RetryUntilSuccesful num_attempts="{}"><A/></RetryUntilSuccesful>'
    assert Bench(body.format(3), version=3, A="FFS").tick() == "S A:start A:start A:start"
    assert Bench(body.format(-1), version=3, A="FFS").results(3) == "RRS"


@pytest.mark.parametrize(
    ("kind", "same", "other"),
    [("Int", "1", 2), ("Double", "1.00000001", 1.5), ("String", "1", "x"), ("Bool", "true", False)],
)
def test_blackboard_check_compares_on_every_tick(kind, same, other):
    tag = f"BlackboardCheck{kind}"
    bench = Bench(f'<{tag} value_A="{{v}}" value_B="1"><A/></{tag}>', version=3, A="R")
    assert bench.tick() == "F"
    bench.blackboard["v"] = same
    assert bench.tick() == "R A:start"
    bench.blackboard["v"] = other
    assert bench.tick() == "F A:halt"
