"""A tree without a robot, whose timers and random draws someone else decides."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from bt_mission.engine.chance import Chance
from bt_mission.engine.errors import NOWHERE, Source
from bt_mission.engine.node import Node
from bt_mission.engine.origins import is_shipped
from bt_mission.engine.store import Entry
from bt_mission.engine.tree import Tree

LONG = 1e12
"""More seconds than any timer takes."""


class Timer(NamedTuple):
    """`name` is what a scenario calls it, and `label` what a story does."""

    name: str
    label: str
    source: Source
    time: float
    move: Callable[[float], None]

    def expire(self) -> None:
        self.move(-LONG)


def is_users(node: Node) -> bool:
    """Whether it is a user's own Control or Decorator."""
    return bool(node.children) and not is_shipped(type(node))


class Timers:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._store = tree.blackboard.store
        # A user's field may hold a start, and not a deadline; it is then pending from the present.
        self._fields = [
            (node, field, -LONG / 2 if is_users(node) else 0.0)
            for node in tree.nodes
            for field in node.bt_deadlines
        ]

    def pending(self) -> Iterator[Timer]:
        for node, field, passed in self._fields:
            if (time := getattr(node, field)) is not None and time > passed:
                name, move = f"{field} of node {node.bt_index}", partial(setattr, node, field)
                yield Timer(name, f"the time of {node.bt_label}", node.bt_source, time, move)
        for node, time in sorted(self._tree.cleanups.items(), key=lambda due: due[0].bt_index):
            if time > 0:
                label = f"the time for the clean-up {node.bt_label}"
                move = partial(self._tree.cleanups.__setitem__, node)
                yield Timer(f"clean-up of node {node.bt_index}", label, node.bt_source, time, move)
        for entry in sorted(self._store.expiring, key=lambda entry: entry.path):
            time, writes, _ = self._store.expiring[entry]
            if time > 0 and writes == entry.writes:
                name, move = f"lifetime of {entry.path}", partial(self._move_entry, entry)
                yield Timer(name, f"the lifetime of '{entry.path}'", NOWHERE, time, move)

    def _move_entry(self, entry: Entry, time: float) -> None:
        self._store.expiring[entry] = (time, *self._store.expiring[entry][1:])


class Draws(Chance):
    """`pick` gets the weight of each option, and gives the number of one."""

    def __init__(self, pick: Callable[[Sequence[float]], int], seed: int = 0) -> None:
        super().__init__(seed)
        self._pick = pick

    def __new__(cls, *_: Any) -> "Draws":
        return super().__new__(cls)

    def _randbelow(self, count: int) -> int:
        """`choice`, `randrange`, `sample` and `shuffle` all come here."""
        return self._pick((1.0,) * count) if count > 1 else 0

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        if cum_weights is not None:
            weights = [high - low for low, high in pairwise((0, *cum_weights))]
        weights = (1.0,) * len(population) if weights is None else tuple(weights)
        return [population[self._pick(weights)] for _ in range(k)]
