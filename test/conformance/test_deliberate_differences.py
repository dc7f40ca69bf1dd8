"""Where docs/reference/compatibility.md says that the engine departs from BehaviorTree.CPP."""

from typing import NamedTuple

import pytest

from bt_mission import Factory, Status, TickError, TreeError
from support.tree_files import document, subtree
from support.trees import Bench


def test_halting_the_tree_runs_on_halted_once_and_only_for_running_nodes():
    bench = Bench(
        """<Sequence _onHalted="log += 'parent '">
             <A _onHalted="log += 'running '"/> <A _onHalted="log += 'idle '"/>
           </Sequence>""",
        A="R",
        values={"log": ""},
    )
    bench.tick()
    bench.halt()
    assert bench.blackboard["log"] == "running parent "


def test_a_skipped_control_is_not_treated_as_running():
    bench = Bench(
        """<TryCatch catch_on_halt="true" _onHalted="halted := 1" _successIf="done">
             <A _skipIf="true"/> <Catch/>
           </TryCatch>""",
        A="S",
        Catch="S",
        values={"done": False},
    )
    assert bench.tick() == "-"
    assert bench.halt() == []
    assert bench.tick() == "-"
    bench.blackboard["done"] = True
    assert bench.tick() == "S"
    assert "halted" not in bench.blackboard


def test_a_root_loop_restarts_after_it_was_skipped():
    bench = Bench('<LoopInt queue="7" if_empty="SKIPPED" value="{v}"><Note value="{v}"/></LoopInt>')
    assert bench.ticks(3) == ["R 7", "-", "R 7"]


def test_precondition_is_tested_again_after_a_halt():
    bench = Bench('<Precondition if="ok"><A/></Precondition>', A="R", values={"ok": True})
    bench.tick()
    bench.halt()
    bench.blackboard["ok"] = False
    assert bench.tick() == "F"


def test_an_action_as_the_condition_of_if_then_starts_again_after_failing():
    bench = Bench("<IfThenElse><A/><B/></IfThenElse>", A="FS", B="S")
    assert bench.ticks(2) == ["F A:start", "S A:start B:start"]


@pytest.mark.parametrize("control", ["IfThenElse", "WhileDoElse"])
def test_a_skipped_condition_skips_the_choice(control):
    assert Bench(f'<{control}><A _skipIf="true"/><A/><A/></{control}>', A="S").tick() == "-"


def test_set_blackboard_overwrites_what_a_script_made():
    bench = Bench(
        """<Sequence>
             <Script code="word := 'a'; n := 1"/>
             <SetBlackboard output_key="word" value="b"/>
             <SetBlackboard output_key="n" value="2.5"/>
           </Sequence>"""
    )
    assert bench.tick() == "S"
    assert dict(bench.blackboard) == {"word": "b", "n": 2.5}


def test_unset_reaches_a_global_key_and_watchers_see_the_next_write():
    bench = Bench(
        """<Sequence>
             <Script code="a := 1"/> <WasEntryUpdated entry="a"/> <UnsetBlackboard key="@a"/>
           </Sequence>"""
    )
    assert bench.results(3) == "SSS"
    assert "a" not in bench.blackboard


@pytest.mark.parametrize("tag", ['Parallel failure_count="0"', 'ParallelAll max_failures="0"'])
def test_a_failure_threshold_of_zero_tolerates_no_failure(tag):
    bench = Bench(f"<{tag}><A/><AlwaysSuccess/></{tag.split()[0]}>", A="SF")
    assert bench.results(2) == "SF"


@pytest.mark.parametrize(
    "body",
    [
        '<Precondition if="true" else="MAYBE"><AlwaysSuccess/></Precondition>',
        '<Precondition if="true" else="IDLE"><AlwaysSuccess/></Precondition>',
        '<Repeat num_cycles="2abc"><AlwaysSuccess/></Repeat>',
        '<Script code="1 := 2"/>',
        '<WasEntryUpdated entry=""/>',
    ],
)
def test_mistakes_are_refused_at_load(body):
    with pytest.raises(TreeError):
        Bench(body)


@pytest.mark.parametrize("name", ["Root", "root", "Fetch cup", "fetch.cup", "arm/stow", "a:b"])
def test_a_tree_may_have_any_name(name):
    call = f'<SubTree ID="{name}"/></BehaviorTree><BehaviorTree ID="{name}"><A/>'
    assert Bench(call, A="S").tick() == "S A:start"


@pytest.mark.parametrize("port", ["drop off", "1st", "drop.off", "ID", "name", "öffner"])
def test_a_models_port_may_have_any_name(port):
    model = f'<SubTree ID="S"><input_port name="{port}" default="7"/></SubTree>'
    rest = subtree("S", f'<Repeat num_cycles="{{{port}}}"><AlwaysFailure/></Repeat>')
    text = document('<SubTree ID="S"/>', f"{rest}<TreeNodesModel>{model}</TreeNodesModel>")
    assert Factory().create_tree_from_text(text).tick() is Status.FAILURE


class Point(NamedTuple):
    x: float
    y: float

    @classmethod
    def from_text(cls, text):
        return cls(*map(float, text.split(";", 1)))


@pytest.mark.parametrize(
    "write", ['<SetBlackboard output_key="p" value="%s"/>', """<Script code="p = '%s'"/>"""]
)
def test_a_key_of_a_custom_type_takes_any_write_and_is_converted_when_it_is_read(write):
    seen = []

    def use(point: Point):
        seen.append(point)

    def bench(text):
        body = f'<Sequence>{write % text}<Use point="{{p}}"/></Sequence>'
        return Bench(body, Use=use, values={"p": Point(0, 0)})

    good = bench("1;2")
    assert (good.tick(), good.blackboard["p"], seen) == ("S", "1;2", [Point(1, 2)])
    with pytest.raises(TickError, match=r"Use: .*port 'point' reads 'p'"):
        bench("1;x").tick()


def test_a_key_may_change_its_type():
    bench = Bench('<Script code="p = 3"/>', values={"p": Point(0, 0)})
    assert (bench.tick(), bench.blackboard["p"]) == ("S", 3)
    bench.blackboard["p"] = "far"
    assert bench.blackboard["p"] == "far"
