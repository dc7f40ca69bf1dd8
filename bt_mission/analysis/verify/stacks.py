"""Where a tick is, beyond what the tree's state says: the calls under way, with their variables."""

import sys
from collections.abc import Callable, Hashable
from functools import cache
from types import CodeType, FrameType, FunctionType
from typing import Any

from bt_mission.analysis.dry_run.timers import is_users
from bt_mission.engine.composites import DecoratorNode
from bt_mission.engine.node import Node
from bt_mission.engine.status import Status
from bt_mission.engine.tree import Tree
from bt_mission.nodes.sequences import SequenceOrFallback

_BY_VALUE = {type(None), bool, int, float, str, Status}
# To save time, these are passed over: they hold nothing that their node's state does not.
_ONLY_PASS_ON = (
    Node.bt_tick.__code__,
    DecoratorNode.bt_tick_child.__code__,
    DecoratorNode.bt_tick_round.__code__,
    SequenceOrFallback.bt_tick.__code__,
)
_OWN_FILES = ("/tools/verify/", "/tools/dry_run/")


class Stacks:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._below_users: set[Node] = set()
        for node in tree.nodes:
            if is_users(node) or node in self._below_users:
                self._below_users.update(node.children)
        self._matters: dict[int, bool] = {}

    def can_merge_at(self, leaf: Node) -> bool:
        """Elsewhere a half-built list or a `finally` may hold something that no variable shows."""
        tree = self._tree
        return not (tree.halts_under_way or leaf in self._below_users or tree.in_cleanup(leaf))

    def calls_to(self, leaf: Node) -> Hashable:
        """The calls from the tree's tick down to the leaf."""
        frame: FrameType | None = sys._getframe(1)
        calls: list[Hashable] = [leaf]
        top, matters = Tree._tick_root.__code__, self._matters
        while frame is not None and (code := frame.f_code) is not top:
            if id(code) not in matters:
                matters[id(code)] = _matters(code)
            if matters[id(code)]:
                calls += frame.f_lasti, id(code)
                calls += [v if _is_plain(type(v)) else _plain(v) for v in frame.f_locals.values()]
            frame = frame.f_back
        return tuple(calls)


def _matters(code: CodeType) -> bool:
    is_ours = any(f"bt_mission{folder}" in code.co_filename for folder in _OWN_FILES)
    return not is_ours and code not in _ONLY_PASS_ON


def _stands_for_itself(kind: type) -> bool:
    return kind in _BY_VALUE or issubclass(kind, (Node, FunctionType))


_is_plain: Callable[[Any], bool] = cache(_stands_for_itself)


def _plain(value: Any) -> Hashable:
    if isinstance(value, (list, tuple)):
        return tuple(each if _is_plain(type(each)) else _plain(each) for each in value)
    return repr(value)
