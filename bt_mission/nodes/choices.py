"""Controls that choose by chance or by score."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import ClassVar

from bt_mission.engine.composites import SEQUENCE, ControlNode
from bt_mission.engine.errors import Failed
from bt_mission.engine.node import Node, Role
from bt_mission.engine.ports import Input
from bt_mission.engine.status import FAILURE, RUNNING, SKIPPED, SUCCESS, Status
from bt_mission.nodes.support import Attributes, Children, conclude, literal
from bt_mission.script import Program


class OneChildControl(ControlNode):
    """Chooses a child when it starts, and gives that child's result."""

    bt_progress = ("chosen",)
    chosen: int | None = None

    def choose(self) -> int:
        raise NotImplementedError

    def bt_step(self) -> Status:
        if self.chosen is None:
            self.chosen = self.choose()
        self.bt_state = RUNNING
        child = self.children[self.chosen]
        status = child.bt_tick()
        return RUNNING if status is RUNNING else conclude(self, status, child)

    def bt_stop(self) -> None:
        self.chosen = None
        self.bt_reset_children()


def _weight_problems(weights: list[float], children: int) -> Iterator[str]:
    if len(weights) != children:
        yield f"it has {children} children, but {len(weights)} weights"
    elif min(weights, default=0) < 0 or not 0 < sum(weights) < math.inf:
        yield "weights must be finite and 0 or more, and not all 0"


class RandomChoice(OneChildControl):
    """Runs one child, chosen by chance. The choice holds while that child is RUNNING."""

    weights = Input(
        list[float],
        default=None,
        description="One number for each child, separated by ';'; by default all are equal",
    )

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        weights = literal(attributes, cls.weights)
        if weights is not None:
            yield from _weight_problems(weights, len(children))

    def choose(self) -> int:
        weights: list[float] | None = self.weights
        if weights is not None:
            for problem in _weight_problems(weights, len(self.children)):
                raise ValueError(problem)
        return self.tree.random.choices(range(len(self.children)), weights)[0]


class RandomOrder(ControlNode):
    """Takes its children in an order drawn when it starts, while they give `proceeds_on`."""

    proceeds_on: ClassVar[Status]
    bt_progress = ("order", "position")
    order: tuple[int, ...] | None = None
    position = 0

    def bt_step(self) -> Status:
        self.bt_state = RUNNING
        children = self.children
        if self.order is None:
            self.order = tuple(self.tree.random.sample(range(len(children)), len(children)))
        while self.position < len(children):
            child = children[self.order[self.position]]
            status = child.bt_tick()
            if status is RUNNING:
                return RUNNING
            if status is not SKIPPED and status is not self.proceeds_on:
                return conclude(self, status, child)
            self.position += 1
        any_ran = any(child.bt_state is self.proceeds_on for child in children)
        return conclude(self, self.proceeds_on if any_ran else SKIPPED, self.bt_last_failed_child())

    def bt_stop(self) -> None:
        self.order, self.position = None, 0
        self.bt_reset_children()


class RandomSequence(RandomOrder):
    """A Sequence that shuffles its children each time that it starts."""

    bt_shape = SEQUENCE
    proceeds_on = SUCCESS


class RandomFallback(RandomOrder):
    """A Fallback that shuffles its children each time that it starts."""

    proceeds_on = FAILURE


class Scores(tuple[Program, ...]):
    """Scripts, separated by semicolons."""

    @classmethod
    def from_text(cls, text: str) -> Scores:
        pieces = re.findall(r"(?:'[^']*'|[^;])+", text)
        return cls(Program.from_text(piece.strip()) for piece in pieces if piece.strip())


class HighestScore(OneChildControl):
    """Runs the child whose script gives the highest number; of equals, the first.

    The choice holds while that child is RUNNING, unless `reactive` is true.
    """

    scores = Input(Scores, description="One expression for each child, separated by ';'")
    reactive = Input(
        bool, default=False, description="Score on every tick, and halt a child that is overtaken"
    )

    _bound_for: Scores | None = None

    @classmethod
    def bt_check(cls, attributes: Attributes, children: Children) -> Iterator[str]:
        scores = literal(attributes, cls.scores)
        if scores is not None and len(scores) != len(children):
            yield f"it has {len(children)} children, but {len(scores)} scores"

    @classmethod
    def bt_keys(cls, attributes: Attributes) -> tuple[set[str], set[str]]:
        programs = literal(attributes, cls.scores) or ()
        return (
            {key for program in programs for key in program.reads},
            {key for program in programs for key in program.writes},
        )

    def bt_role(self, child: Node) -> Role | None:
        return Role.ALTERNATIVE

    def bt_step(self) -> Status:
        if self.chosen is not None and self.reactive:
            held, best = self.chosen, self.choose()
            if best != held:
                self.children[held].bt_reset()
                self.chosen = best
        return super().bt_step()

    def choose(self) -> int:
        scores = self.scores
        if scores != self._bound_for:
            if len(scores) != len(self.children):
                raise ValueError(f"it has {len(self.children)} children, but {len(scores)} scores")
            self._scorers = [program.bind_number(self.blackboard) for program in scores]
            self._bound_for = scores
        values = [scorer() for scorer in self._scorers]
        scored = [index for index, value in enumerate(values) if not math.isnan(value)]
        if not scored:
            self.bt_stop()
            raise Failed("every score is NaN")
        # A running child keeps its place against an equal.
        return max(scored, key=lambda index: (values[index], index == self.chosen))
