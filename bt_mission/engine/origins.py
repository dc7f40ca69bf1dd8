"""Whose code a node's class is: the engine's, a shipped node's or a user's."""

from bt_mission.engine.composites import Control, Decorator
from bt_mission.engine.coroutines import AsyncAction
from bt_mission.engine.leaves import AsksAgain, Condition
from bt_mission.engine.listeners import Asker, Listener
from bt_mission.engine.node import Node
from bt_mission.engine.user_types import is_ours

_KINDS = (Asker, AsksAgain, AsyncAction, Condition, Control, Decorator, Listener)
# The classes that nodes are built on.
ENGINE_CLASSES = frozenset(
    base for kind in _KINDS for base in kind.__mro__ if issubclass(base, Node)
)


def is_shipped(cls: type) -> bool:
    """Whether it is a node that comes with bt_mission, and runs no code of a user's."""
    if not issubclass(cls, Node) or cls in ENGINE_CLASSES or cls.bt_wraps_users_code:
        return False
    return all(is_ours(base) for base in cls.__mro__ if issubclass(base, Node))
