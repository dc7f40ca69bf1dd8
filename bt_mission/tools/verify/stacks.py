"""Where a tick is, beyond what the tree's state says: the calls under way, with their variables."""

import sys
from collections.abc import Hashable
from types import FrameType, FunctionType
from typing import Any

from bt_mission.engine.node import Node
from bt_mission.engine.status import Status
from bt_mission.engine.tree import Tree
from bt_mission.tools.dry_run.facts import Watched
from bt_mission.tools.dry_run.timers import is_users

_BY_VALUE = {type(None), bool, int, float, str}
_LASTING = (Node, Status, Tree, Watched, FunctionType)


def can_merge_at(leaf: Node) -> bool:
    """Elsewhere a half-built list or a `finally` may hold something that no variable shows."""
    tree = leaf.tree
    if tree.halts_under_way or tree.in_cleanup(leaf):
        return False
    return not any(map(is_users, leaf.bt_ancestors()))


def calls_to(leaf: Node) -> Hashable:
    """The calls from the tree's tick down to the leaf's."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame.f_code.co_name != "bt_tick":
        frame = frame.f_back
    calls: list[Hashable] = [leaf]
    while frame is not None and frame.f_code is not Tree.tick.__code__:
        calls += frame.f_lasti, id(frame.f_code), *map(_plain, frame.f_locals.values())
        frame = frame.f_back
    return tuple(calls)


def _plain(value: Any) -> Hashable:
    if type(value) in _BY_VALUE:
        return value  # type: ignore[no-any-return]
    if isinstance(value, _LASTING):
        return id(value)
    if isinstance(value, (list, tuple)):
        return tuple(map(_plain, value))
    owner = getattr(value, "__self__", None)
    return repr(value) if owner is None else id(owner)
