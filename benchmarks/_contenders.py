"""The same trees, with the same Python leaves, in each of three libraries."""

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

import behaviortreepy
import py_trees
from behaviortreepy import NodeStatus
from py_trees.common import Status as StockStatus
from py_trees.ports import BehaviourWithPorts, PortInformation

from bt_mission import Action, Condition, Factory, Input, Output, Status

Tick = Callable[[], object]


class Shape(NamedTuple):
    tag: str
    children: tuple["Shape", ...] = ()

    def size(self) -> int:
        return 1 + sum(child.size() for child in self.children)

    def element(self) -> str:
        ports = ' count="{count}" next="{count}"' if self.tag == "Count" else ""
        inner = "".join(child.element() for child in self.children)
        return (
            f"<{self.tag}{ports}>\n{inner}</{self.tag}>\n" if inner else f"<{self.tag}{ports}/>\n"
        )

    def xml(self) -> str:
        tree = f'<BehaviorTree ID="Main">\n{self.element()}</BehaviorTree>'
        return f'<root BTCPP_format="4" main_tree_to_execute="Main">{tree}</root>'


def branching(fan_out: int, levels: int, leaf: str = "Step") -> Shape:
    if not levels:
        return Shape(leaf)
    return Shape("Sequence", (branching(fan_out, levels - 1, leaf),) * fan_out)


def deep(levels: int) -> Shape:
    return Shape("Sequence", (Shape("Step"), deep(levels - 1))) if levels else Shape("Step")


def reactive(guards: int) -> Shape:
    return Shape("ReactiveSequence", (*[Shape("Guard")] * guards, Shape("Work")))


class Step(Action):
    def on_start(self):
        return Status.SUCCESS


class Work(Action):
    def on_start(self):
        return Status.RUNNING

    def on_running(self):
        return Status.RUNNING


class Guard(Condition):
    def check(self):
        return True


class Count(Action):
    count = Input(int)
    next = Output(int)

    def on_start(self):
        self.next = self.count + 1
        return Status.SUCCESS


def register(factory: Factory) -> None:
    for leaf in (Step, Work, Guard, Count):
        factory.register(leaf.__name__, leaf)


def our_factory(functions: bool = False) -> Factory:
    factory = Factory()
    if functions:
        factory.register("Step", lambda: Status.SUCCESS)
        factory.register("Work", lambda: Status.RUNNING)
        factory.register("Guard", lambda: True)
        factory.register("Count", _count, outputs="next")
    else:
        register(factory)
    return factory


def _count(count: int) -> int:
    return count + 1


def ours(shape: Shape, functions: bool = False) -> Tick:
    tree = our_factory(functions).create_tree_from_text(shape.xml())
    tree.blackboard["count"] = 0
    return tree.tick


class StockStep(py_trees.behaviour.Behaviour):
    def update(self):
        return StockStatus.SUCCESS


class StockWork(py_trees.behaviour.Behaviour):
    def update(self):
        return StockStatus.RUNNING


class StockCount(py_trees.behaviour.Behaviour):
    """With a blackboard client, which is faster than py_trees' own ports."""

    def __init__(self, name):
        super().__init__(name)
        self.board = self.attach_blackboard_client()
        self.board.register_key("count", py_trees.common.Access.WRITE)
        self.board.count = 0

    def update(self):
        self.board.count = self.board.count + 1
        return StockStatus.SUCCESS


class StockXmlStep(BehaviourWithPorts):
    """py_trees' XML parser takes only leaves of this kind."""

    INPUT_PORTS: Mapping[str, PortInformation] = {}
    OUTPUT_PORTS: Mapping[str, PortInformation] = {}

    def update(self):
        return StockStatus.SUCCESS


def stock(shape: Shape) -> Tick:
    leaves = {"Step": StockStep, "Guard": StockStep, "Work": StockWork, "Count": StockCount}

    def build(part: Shape) -> py_trees.behaviour.Behaviour:
        if not part.children:
            return leaves[part.tag](part.tag)
        children = [build(child) for child in part.children]
        return py_trees.composites.Sequence(part.tag, part.tag == "Sequence", children)

    return build(shape).tick_once


def bound_factory() -> behaviortreepy.BehaviorTreeFactory:
    factory = behaviortreepy.BehaviorTreeFactory()
    factory.register_simple_action("Step", lambda node: NodeStatus.SUCCESS)
    factory.register_simple_condition("Guard", lambda node: NodeStatus.SUCCESS)
    running = lambda node: NodeStatus.RUNNING  # noqa: E731
    factory.register_simple_stateful_action("Work", running, running)
    return factory


def bound(shape: Shape) -> Tick:
    return bound_factory().create_tree_from_text(shape.xml()).tick_exactly_once


def best_seconds(calls: Mapping[str, Tick], rounds: int, span: float = 0.02) -> dict[str, float]:
    """The CPU time of one call, in each one's best round. Rounds take turns, to share the noise."""
    best = dict.fromkeys(calls, float("inf"))
    for _ in range(rounds):
        for name, call in calls.items():
            count, began = 0, time.thread_time()
            while (spent := time.thread_time() - began) < span:
                call()
                count += 1
            best[name] = min(best[name], spent / count)
    return best
