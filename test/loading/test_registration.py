"""Classes, functions, enums and plugins as the factory takes them."""

from __future__ import annotations

from enum import Enum
from functools import partial

import pytest

from bt_mission import (
    Action,
    Condition,
    Factory,
    Failed,
    Input,
    ManualClock,
    Status,
    TickError,
    Tree,
    TreeError,
    sleep,
)
from bt_mission.engine.errors import InputError
from support.tree_files import document, refusal


def tree_of(leaf, body="<Leaf/>", clock=None, **options):
    factory = Factory()
    factory.register("Leaf", leaf, **options)
    return factory.create_tree_from_text(document(body), clock=clock or ManualClock())


@pytest.mark.parametrize(
    ("returned", "status"),
    [(None, "SUCCESS"), (True, "SUCCESS"), (False, "FAILURE"), (Status.RUNNING, "RUNNING")],
)
def test_what_a_function_returns(returned, status):
    assert tree_of(lambda: returned).tick().name == status


def test_parameters_are_typed_input_ports():
    calls = []

    class Arm:
        def move(
            self, id: int, joints: list[float], tree: Tree, force: float | None = None, up=True
        ):
            calls.append((id, joints, tree, force, up))

    tree = tree_of(Arm().move, '<Leaf id="7" joints="1;2.5" up="false"/>')
    tree.tick()
    assert calls == [(7, [1.0, 2.5], tree, None, False)]
    with pytest.raises(TreeError, match="port 'force': 'hard' is not a number"):
        tree_of(Arm().move, '<Leaf id="7" joints="" force="hard"/>')


def test_a_parameter_called_name_takes_an_alias_or_keeps_its_default():
    calls = []
    who = Input(str, alias="who")
    tree_of(lambda name=who: calls.append(name), '<Leaf who="Ada"/>').tick()
    tree_of(lambda name="kept": calls.append(name), '<Leaf name="node"/>').tick()
    assert calls == ["Ada", "kept"]


def test_returned_values_go_to_the_outputs():
    def divide(a: int, b: int) -> tuple[int, int]:
        if b == 0:
            raise Failed("nothing to divide by")
        return divmod(a, b)

    tree = tree_of(divide, '<Leaf a="6" b="{b}" q="{=}" r="{=}"/>', outputs=["q", "r"])
    tree.blackboard["b"] = 0
    assert (tree.tick(), tree.failure.reason) == (Status.FAILURE, "nothing to divide by")
    tree.blackboard["b"] = 3
    assert (tree.tick(), dict(tree.blackboard)) == (Status.SUCCESS, {"b": 3, "q": 2, "r": 0})


def test_a_function_is_asked_again_where_nothing_resets_it():
    answers = iter([True, False])
    body = '<WhileDoElse><Leaf/><Wait wait_duration="9"/></WhileDoElse>'
    tree = tree_of(lambda: next(answers), body)
    assert [tree.tick(), tree.tick()] == [Status.RUNNING, Status.FAILURE]


def test_a_coroutine_runs_on_the_trees_clock_and_is_closed_by_a_halt():
    ends = []

    async def wait(seconds: float) -> str:
        try:
            await sleep(seconds)
        finally:
            ends.append(seconds)
        return "rested"

    clock = ManualClock()
    tree = tree_of(wait, '<Leaf seconds="2" mood="{=}"/>', clock, outputs="mood")
    assert tree.tick() is Status.RUNNING
    tree.halt()
    assert (ends, tree.tick()) == ([2.0], Status.RUNNING)
    clock.advance(2)
    assert (tree.tick(), tree.blackboard["mood"]) == (Status.SUCCESS, "rested")


def test_a_coroutine_behind_a_lambda_is_not_taken_for_success():
    with pytest.raises(TickError, match="register the `async def` function itself"):
        tree_of(lambda: sleep(1)).tick()


class Near(Condition):
    status_ = Input(int, default=0, alias="status")

    def __init__(self, name, robot):
        super().__init__(name)
        self.robot = robot

    def check(self):
        return self.robot == self.status_


class Nameless(Condition):
    def __init__(self):
        super().__init__()

    def check(self):
        return self.name == "mine"


def test_constructors_with_more_or_fewer_arguments():
    assert tree_of(partial(Near, robot=3), '<Leaf status="3"/>').tick() is Status.SUCCESS
    assert tree_of(Nameless, '<Leaf name="mine"/>').tick() is Status.SUCCESS


def action_with(**members):
    return type("Odd", (Action,), {"on_start": lambda self: Status.SUCCESS, **members})


@pytest.mark.parametrize(
    ("name", "leaf", "message"),
    [
        ("Leaf", action_with(status=Input(int)), 'status_ = Input(..., alias="status")'),
        ("Leaf", action_with(id=Input(int)), "collides"),
        ("Leaf", action_with(parent=Input(int)), "collides"),
        ("Leaf", action_with(on_halted=Input(int)), "collides"),
        ("Leaf", lambda name: None, "cannot have a port named 'name'"),
        ("Leaf", type("Odd", (Action,), {}), "must define on_start()"),
        ("Leaf", Near, "functools.partial(Near, ...)"),
        ("Leaf", Nameless(), "not an instance"),
        ("Leaf", lambda: (yield), "is a generator"),
        ("Leaf", dict, "must be a subclass of Action"),
        ("Leaf", 3, "must be a subclass of Action"),
        ("Sequence", print, "one of BehaviorTree.CPP's nodes"),
        ("two words", print, "cannot be the name"),
    ],
)
def test_refused_at_registration(name, leaf, message):
    with pytest.raises(TreeError) as caught:
        Factory().register(name, leaf)
    assert message in str(caught.value)


def test_a_constructor_that_fails_is_blamed_on_its_line():
    factory = Factory()
    factory.register("Raises", action_with(__init__=lambda self, name: 1 / 0))
    factory.register("Forgets", action_with(__init__=lambda self, name: None))
    assert ":2: Raises cannot be made: ZeroDivision" in refusal(document("<Raises/>"), factory)
    assert "must call super().__init__(name)" in refusal(document("<Forgets/>"), factory)


def test_a_shipped_node_can_be_replaced_once():
    factory = Factory()
    factory.register("Wait", lambda: False)
    assert factory.create_tree_from_text(document("<Wait/>")).tick() is Status.FAILURE
    with pytest.raises(TreeError, match="already registered"):
        factory.register("Wait", print)


def test_enums_serve_scripts_and_ports():
    factory = Factory()
    factory.register_enum(Enum("Colour", {"RED": 1, "BLUE": 2}))
    body = '<Repeat num_cycles="RED"><Script code="a := BLUE + 1"/></Repeat>'
    tree = factory.create_tree_from_text(document(body))
    assert (tree.tick(), tree.blackboard["a"]) == (Status.SUCCESS, 3)
    with pytest.raises(TreeError, match="'RED' is already registered as 1"):
        factory.register_enum({"RED": 5})


PLUGIN = "def register(factory):\n    factory.register('Mine', lambda: True)\n"


def test_a_plugin_named_three_ways_is_loaded_once(tmp_path, monkeypatch):
    (tmp_path / "thrice_named.py").write_text(PLUGIN)
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[bt_mission.plugins]\nmine = thrice_named\n")
    monkeypatch.syspath_prepend(tmp_path)
    factory = Factory()
    factory.load_entry_points()
    assert "Mine" in factory.nodes
    factory.load_plugin("thrice_named")
    factory.load_plugin(tmp_path / "thrice_named.py")


@pytest.mark.parametrize(
    ("code", "line", "cause"),
    [
        ("\ndef register(:", ":2", "SyntaxError"),
        ("\n\nimport absent_module", ":3", "No module named 'absent_module'"),
        ("def register(factory):\n    factory.register('A', 3)", ":2", "must be a subclass"),
        ("raise SystemExit(0)", ":1", "SystemExit"),
        ("", "", "no function register(factory)"),
    ],
)
def test_a_broken_plugin_gives_cause_and_line(tmp_path, code, line, cause):
    (path := tmp_path / "broken.py").write_text(code)
    with pytest.raises(InputError) as caught:
        Factory().load_plugin(path)
    assert f"{path}{line}" in str(caught.value) and cause in str(caught.value)


@pytest.mark.parametrize("plugin", ["no_such.module", "no/such.py"])
def test_a_missing_plugin(plugin):
    with pytest.raises(InputError, match="there is no such"):
        Factory().load_plugin(plugin)


def test_a_parameter_that_may_be_none_is_so_while_its_key_has_no_value():
    seen = []

    def leaf(order: dict | None = None, speed: float = 0.5):
        seen.append(order)

    tree = tree_of(leaf, '<Leaf order="{order}"/>')
    tree.tick()
    tree.blackboard["order"] = {"to": "lab"}
    tree.tick()
    assert seen == [None, {"to": "lab"}]
    with pytest.raises(TickError, match="nothing is stored under 'speed'"):
        tree_of(leaf, '<Leaf speed="{speed}"/>').tick()
