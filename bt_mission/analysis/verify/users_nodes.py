"""Stops the search where a user's Control or Decorator has a state that no snapshot holds."""

from typing import Any

from bt_mission.analysis.dry_run.draws import Draws
from bt_mission.analysis.dry_run.timers import is_users
from bt_mission.analysis.verify.choices import LimitReached
from bt_mission.engine.errors import InputError
from bt_mission.engine.node import Node
from bt_mission.engine.tree import Tree

_ENGINES = {"feedback_message", "children", "child", "parent", "tree", "blackboard", "logger", "id"}


class CountableDraws(Draws):
    def random(self) -> float:
        raise LimitReached(
            "a node draws a real number, which has too many values; use tree.random.choices"
        )

    def getrandbits(self, bits: int, /) -> int:
        return self._randbelow(1 << bits)

    # Or `Random` would give this subclass one that is built on `getrandbits`.
    _randbelow = Draws._randbelow


class UsersNodes:
    def __init__(self, tree: Tree) -> None:
        nodes = [node for node in tree.nodes if is_users(node)]
        for node in nodes:
            try:
                node.setup()
            except Exception as error:
                problem = f"{node.bt_label}: {type(error).__name__}: {error}, in its setup"
                raise InputError(problem, node.bt_source) from None
        self._at_first = {node: _undeclared(node) for node in nodes}

    def check(self) -> None:
        for node, at_first in self._at_first.items():
            for name, value in _undeclared(node).items():
                if value != at_first.get(name, repr(getattr(type(node), name, self))):
                    raise LimitReached(
                        f"{node.bt_source}: {node.bt_label} changes its '{name}', "
                        "which is in neither its progress_fields nor its deadline_fields"
                    )


def _undeclared(node: Node) -> dict[str, Any]:
    known = {*_ENGINES, *node.bt_progress, *node.bt_deadlines}
    own = (name for name in vars(node) if name not in known and not name.startswith("bt_"))
    return {name: repr(getattr(node, name)) for name in own}
