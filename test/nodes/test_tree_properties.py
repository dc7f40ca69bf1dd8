"""What holds for every tree, tried on random ones."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st

from bt_mission import Status, nodes
from bt_mission.nodes.registry import BTCPP_NODES, EXTRA_NODES
from support.odd_values import same
from support.random_trees import RandomRun, random_moves


def for_random_trees(test):
    repeatable = settings(derandomize=True, max_examples=250, deadline=None, database=None)
    return repeatable(given(seed=st.integers(0, 2**32))(test))


def lineage(node):
    while node is not None:
        yield node
        node = node.parent


def in_clean_up(leaf):
    return any(
        isinstance(node.parent, nodes.Finally) and node is node.parent.children[1]
        for node in lineage(leaf)
    )


def come_to_rest(run):
    run.take("halt")
    assert all(map(in_clean_up, run.active))
    run.answers.clear()
    for _ in range(40):
        run.bench.clock.advance(1)
        run.step += 1
        if run.tree.clean_up():
            break
    assert all(in_clean_up(run.tree.nodes[index]) for _, index, _ in run.answers)
    assert not run.active
    assert not run.tree.running
    assert not run.tree.cleanups


@for_random_trees
def test_each_started_action_ends_or_is_halted_once_and_only_clean_ups_follow_a_halt(seed):
    run = RandomRun(seed)
    for move in random_moves(seed, ("halt", "suspend")):
        result = run.take(move)
        if move == "suspend" or (move == "tick" and result is not Status.RUNNING):
            assert not run.active
        elif move == "halt":
            assert all(map(in_clean_up, run.active))
    come_to_rest(run)


@for_random_trees
def test_every_failure_has_a_reason(seed):
    run = RandomRun(seed)

    def check(node, tick):
        status = tick()
        if status is Status.FAILURE and not hasattr(node, "salt"):
            cause = node.bt_cause
            assert node.bt_reason or (cause.parent is node and cause.bt_outcome is Status.FAILURE)
        return status

    for node in run.tree.nodes:
        node.bt_tick = lambda node=node, tick=node.bt_tick: check(node, tick)
    for move in random_moves(seed):
        if run.take(move) is Status.FAILURE:
            assert run.tree.failure.path[0] is run.tree.root
            assert run.tree.failure.reason


@for_random_trees
def test_a_suspended_run_goes_on_as_if_nothing_had_happened(seed):
    plain, broken = RandomRun(seed), RandomRun(seed)
    chance = random.Random(seed)
    for move in random_moves(seed):
        if move == "tick" and chance.random() < 0.3:
            broken.tree.suspend()
            # Lifetimes go on during a pause.
            broken.bench.clock.advance(0 if "SetExpiring" in plain.xml else 1000)
        assert broken.take(move) == plain.take(move)
        assert broken.answers == plain.answers
        assert same(dict(broken.tree.blackboard), dict(plain.tree.blackboard))


class Unwind(BaseException):
    pass


@for_random_trees
def test_a_tick_that_is_unwound_before_any_node_loses_no_action(seed):
    run = RandomRun(seed)
    chance = random.Random(seed)
    armed = False

    def gate(node, tick):
        catching = any(isinstance(above, nodes.TryCatch) for above in lineage(node))
        if armed and node.bt_state is Status.IDLE and not catching and chance.random() < 0.1:
            raise Unwind
        return tick()

    for node in run.tree.nodes:
        node.bt_tick = lambda node=node, tick=node.bt_tick: gate(node, tick)
    for move in random_moves(seed):
        armed = move == "tick"
        try:
            if run.take(move) in (Status.SUCCESS, Status.FAILURE, Status.SKIPPED):
                assert not run.active
        except Unwind:
            run.take("suspend")
            assert not run.active
    armed = False
    come_to_rest(run)


def test_every_node_is_public_and_documented():
    classes = {*BTCPP_NODES.values(), *EXTRA_NODES.values()}
    assert len(BTCPP_NODES) == 42
    assert classes == {getattr(nodes, name) for name in nodes.__all__}
    for cls in classes:
        assert cls.__doc__
        assert all(port.description for port in cls.bt_ports.values())
