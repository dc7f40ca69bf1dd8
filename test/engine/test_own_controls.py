"""Controls and decorators that users write."""

import pytest

from bt_mission import Control, Decorator, Factory, Failed, Input, Status, TickError, TreeError
from bt_mission.testing import DryRun, check_tree
from support.random_trees import InTurn, Patience
from support.trees import Bench, document


class First(Control):
    """Ticks every child, until one ends."""

    def on_tick(self):
        results = (self.tick_child(index) for index in range(len(self.children)))
        return next((each for each in results if each is not Status.RUNNING), Status.RUNNING)


class Ending(Decorator):
    how = Input(str)

    def on_tick(self):
        if self.tick_child() is Status.FAILURE:
            return self.fail("no luck")
        if self.how == "failed":
            raise Failed("enough")
        return {"none": None, "skipped": Status.SKIPPED}[self.how]


def test_an_ending_halts_the_children_that_still_run():
    bench = Bench("<First><A/><B/></First>", First=First, A="R", B="RF")
    assert bench.ticks(2) == ["R A:start B:start", "F A:running B:running A:halt"]
    assert bench.why == "B: it returned FAILURE"


@pytest.mark.parametrize(("how", "result"), [("failed", "F"), ("skipped", "-")])
def test_no_way_of_ending_leaves_a_child_running(how, result):
    bench = Bench(f'<Ending how="{how}"><A/></Ending>', Ending=Ending, A="R")
    assert bench.tick() == f"{result} A:start A:halt"


@pytest.mark.parametrize(("how", "cause"), [("none", "returned None"), ("other", "KeyError")])
def test_a_mistake_halts_the_child_and_names_the_node(how, cause):
    bench = Bench(f'<Ending how="{how}"><A/></Ending>', Ending=Ending, A="R")
    with pytest.raises(TickError, match=f"<text>:1: Ending: .*{cause}"):
        bench.tick()
    assert bench.calls == ["A:start", "A:halt"]


def test_its_reason_is_added_to_the_childs():
    bench = Bench('<Ending how=""><A/></Ending>', Ending=Ending, A="F")
    bench.tick()
    assert bench.why == "A: it returned FAILURE; Ending: no luck"


def test_a_halt_resets_it_and_instances_share_no_list():
    body = "<Parallel><InTurn><A/><B/></InTurn><InTurn><B/></InTurn></Parallel>"
    bench = Bench(body, InTurn=InTurn, A="S", B="R")
    assert bench.tick() == "R A:start B:start B:start"
    bench.halt()
    assert bench.tick() == "R A:start B:start B:start"


def test_a_deadline_waits_while_a_handler_runs():
    body = '<OnEvent event="e"><Patience><A/></Patience><Sleep msec="9000"/></OnEvent>'
    bench = Bench(body, Patience=Patience, A="R")
    bench.tick()
    bench.tree.fire("e")
    assert [bench.tick(after)[0] for after in (1, 9, 1, 1)] == list("RRRF")


def test_the_tools_know_its_kind():
    factory = Factory()
    factory.register("First", First)
    factory.register("Patience", Patience)
    assert "exactly 1 child" in check_tree(document("<Patience/>"), factory=factory)[0]
    run = DryRun(document("<First><A/><B/></First>"), {"A": "running"}, factory=factory)
    assert (run.run(), run.halted) == (Status.SUCCESS, ["A"])


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({}, r"must define on_tick\(\)"),
        ({"on_tick": print, "progress_fields": ("at",)}, "keeps its place in 'at'"),
        ({"on_tick": print, "progress_fields": "at"}, "a tuple of names"),
        ({"on_tick": print, "deadline_fields": ("at",), "at": 0}, "must start as None"),
    ],
)
def test_a_class_that_cannot_work_is_refused(members, message):
    with pytest.raises(TreeError, match=message):
        Factory().register("Mine", type("Mine", (Control,), members))
