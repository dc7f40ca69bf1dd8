"""Notices a node that starts from the place at which a failed run left it."""

from typing import Any

from bt_mission.analysis.dry_run.facts import Facts, add_progress
from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, Status
from bt_mission.engine.tree import Tree


class Memory:
    """The fact `("skips", node)` is seen at such a start."""

    def __init__(self, tree: Tree, facts: Facts) -> None:
        self.keepers: list[Any] = [
            node for node in tree.nodes if type(node).bt_kept_place is not Node.bt_kept_place
        ]
        self.skipped: dict[Node, str] = {}
        self._facts = facts
        below: dict[Node, list[Node]] = {}
        for keeper in self.keepers:
            add_progress(keeper, "bt_left_by_failure")
            self._notice_starts(keeper)
            for node in (keeper, *keeper.bt_ancestors()):
                below.setdefault(node, []).append(keeper)
        for node, keepers in below.items():
            _notice_failures(node, keepers)

    def _notice_starts(self, keeper: Any) -> None:
        tick, skips = keeper.bt_tick, self._facts.bit("skips", keeper)

        def starting_tick() -> Status:
            if keeper.bt_left_by_failure:
                keeper.bt_left_by_failure = False
                if place := keeper.bt_kept_place():
                    self._facts.seen |= skips
                    self.skipped[keeper] = place
                    if self._facts.tell is not None:
                        self._facts.tell(keeper, f"{keeper.bt_label} passes over {place}")
            return tick()  # type: ignore[no-any-return]

        keeper.bt_tick = starting_tick

    def left_at_end(self) -> int:
        """The facts `("left", node)`, for the places that outlast a mission which has failed."""
        left = {node: place for node in self.keepers if (place := node.bt_kept_place())}
        self.skipped |= left
        return sum(self._facts.bit("left", node) for node in left)


def _notice_failures(node: Any, keepers: list[Any]) -> None:
    tick = node.bt_tick

    def failing_tick() -> Status:
        status: Status = tick()
        if status is FAILURE:
            for keeper in keepers:
                keeper.bt_left_by_failure = bool(keeper.bt_kept_place())
        return status

    node.bt_tick = failing_tick
