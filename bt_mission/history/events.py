"""The changes that a journal holds. Needs no ROS."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bt_mission.ui.letters import EARLIER_ROUND


class Event(NamedTuple):
    """One change, of one of three kinds.

    state: the mission entered the state `value`, with the message `reason`.
    node:  the node at index `node` took the letter `value`, for `reason`.
    value: the entry `key` took the preview `value`, or was emptied if that is None.
    """

    time: float
    wall: float
    kind: str
    node: int
    key: str
    value: str | None
    reason: str

    @property
    def only_dims(self) -> bool:
        """A result has become that of an earlier round. Nothing has happened to its node."""
        return self.kind == "node" and self.value in EARLIER_ROUND


class UnmarkedPauses:
    """Format 1 has no marks, so its running nodes are taken to be suspended during a pause."""

    def __init__(self) -> None:
        self._running: set[int] = set()
        self._suspended: set[int] = set()

    def marked(self, events: Iterable[Event]) -> Iterator[Event]:
        for event in events:
            if event.kind == "node":
                self._suspended.discard(event.node)
                (self._running.add if event.value == "R" else self._running.discard)(event.node)
            elif event.kind == "state" and event.value == "paused":
                yield from _move(self._running, self._suspended, "r", event)
            elif event.kind == "state" and event.value == "running":
                yield from _move(self._suspended, self._running, "R", event)
            yield event


def _move(nodes: set[int], into: set[int], letter: str, at: Event) -> list[Event]:
    events = [Event(at.time, at.wall, "node", node, "", letter, "") for node in sorted(nodes)]
    into |= nodes
    nodes.clear()
    return events
