"""Exceptions, reasons, reports of change, coroutines, and the py_trees front."""

import py_trees
import pytest

from bt_mission import Action, AsyncAction, Condition, Failed, Status, TickError, sleep
from support.trees import Bench


class Crash(Action):
    def on_start(self):
        raise KeyError("gone")


class CrashOnHalt(Action):
    def on_start(self):
        return Status.RUNNING

    def on_halted(self):
        raise OSError("stuck")


def test_an_exception_halts_the_tree_and_names_the_leaf_and_its_line():
    bench = Bench('<Parallel><A/>\n<Crash name="x"/></Parallel>', A="R", Crash=Crash)
    with pytest.raises(TickError, match="<text>:2: Crash 'x': KeyError: 'gone'") as raised:
        bench.tick()
    assert isinstance(raised.value.__cause__, KeyError)
    assert bench.take_calls() == ["A:start", "A:halt"]
    assert bench.tree.failure.node.name == "x"
    assert not bench.tree.running


def test_an_exception_in_one_halt_does_not_spare_the_other_leaves():
    bench = Bench("<Parallel><Bad/><A/></Parallel>", A="R", Bad=CrashOnHalt)
    bench.tick()
    with pytest.raises(TickError, match="stuck"):
        bench.halt()
    assert bench.take_calls() == ["A:halt"]
    assert not bench.tree.running


@pytest.mark.parametrize("attachment", ["_skipIf", "_post", "_onHalted"])
def test_an_error_in_an_attached_script_names_its_node(attachment):
    bench = Bench(f'<Sequence><A name="x" {attachment}="ghost"/></Sequence>', A="RS")
    with pytest.raises(TickError, match=r"A 'x': .*'ghost' has no value"):
        bench.tick()
        bench.halt()
        bench.tick()


def test_a_hook_that_returns_nothing_is_an_error():
    class Forgetful(Action):
        def on_start(self):
            pass

    with pytest.raises(TickError, match="returned None"):
        Bench("<Forgetful/>", Forgetful=Forgetful).tick()


def test_a_reason_is_that_of_the_latest_failure():
    reasons = iter(["shut", "locked", None])

    class Open(Condition):
        def check(self):
            if reason := next(reasons):
                raise Failed(reason)
            return False

    bench = Bench("<Sequence><Open/></Sequence>", Open=Open)
    assert [(bench.tick(), bench.why) for _ in range(3)] == [
        ("F", "Open: shut"),
        ("F", "Open: locked"),
        ("F", "Open: the condition is false"),
    ]


def test_observers_hear_only_of_changes():
    bench = Bench("<ReactiveSequence><Guard/><A/></ReactiveSequence>", Guard="S" * 50 + "F", A="R")
    heard = []
    bench.tree.observers.append(
        lambda all: heard.append([(c.node.name, c.outcome.name) for c in all])
    )
    bench.ticks(51)
    assert heard == [
        [("Guard", "SUCCESS"), ("A", "RUNNING"), ("ReactiveSequence", "RUNNING")],
        [("Guard", "FAILURE"), ("A", "IDLE"), ("ReactiveSequence", "FAILURE")],
    ]


def test_a_pause_halts_a_leaf_once_and_resuming_starts_it_again():
    bench = Bench("<Sequence><A/><B/></Sequence>", A="S", B="R")
    bench.tick()
    bench.tree.suspend()
    bench.tree.suspend()
    assert bench.tick() == "R B:halt B:start"
    bench.tree.suspend()
    assert bench.halt() == ["B:halt"]


def test_a_coroutine_sleeps_on_the_tree_clock_and_is_closed_by_a_halt():
    log = []

    class Nap(AsyncAction):
        async def run(self):
            try:
                await sleep(2)
                log.append("woke")
            finally:
                log.append("closed")

    bench = Bench("<Nap/>", Nap=Nap)
    assert [bench.tick(after) for after in (0, 1, 1, 0)] == ["R", "R", "S", "R"]
    bench.halt()
    assert log == ["woke", "closed", "closed"]


def test_a_node_has_all_that_a_py_trees_behaviour_has():
    root = Bench("<AlwaysSuccess/>").tree.root
    for name, value in vars(py_trees.behaviours.Success("stock")).items():
        assert type(getattr(root, name)) is type(value), name
    assert root.id == root.id


def test_py_trees_can_tick_visit_and_draw_a_tree():
    bench = Bench('<Sequence name="job"><A/><B/></Sequence>', A="S", B="R")
    managed = py_trees.trees.BehaviourTree(bench.tree.root)
    visitor = py_trees.visitors.SnapshotVisitor()
    managed.add_visitor(visitor)
    managed.tick()
    assert [status.name for status in visitor.visited.values()] == ["SUCCESS", "RUNNING", "RUNNING"]
    assert managed.tip().name == "B"
    assert "job" in py_trees.display.ascii_tree(managed.root, show_status=True)


@pytest.mark.parametrize(
    ("base", "hook"), [(Condition, "check"), (Action, "on_start"), (AsyncAction, "run")]
)
@pytest.mark.parametrize("name", ["SUCCESS", "FAILURE"])
def test_a_hook_may_return_the_status_of_py_trees(base, hook, name):
    def at_once(self):
        return py_trees.common.Status[name]

    async def awaited(self):
        return at_once(self)

    leaf = type("Leaf", (base,), {hook: awaited if base is AsyncAction else at_once})
    assert Bench("<Leaf/>", Leaf=leaf).results(2) == name[0] * 2


def test_a_condition_that_has_no_answer_yet_is_not_taken_as_true():
    class Undecided(Condition):
        def check(self):
            return Status.RUNNING

    class Awaiting(Condition):
        async def check(self):
            return False

    for leaf, message in ((Undecided, "cannot be RUNNING"), (Awaiting, "cannot be `async def`")):
        with pytest.raises(TickError, match=message):
            Bench("<Leaf/>", Leaf=leaf).tick()


def test_py_trees_visits_only_the_nodes_that_a_tick_reached():
    bench = Bench("<Fallback><A/><B/></Fallback>", A="FSSF", B="SR")
    visits = [[node.name for node in bench.tree.root.tick()] for _ in range(5)]
    both, first, second = ["A", "B", "Fallback"], ["A", "Fallback"], ["B", "Fallback"]
    assert visits == [both, first, first, both, second]
