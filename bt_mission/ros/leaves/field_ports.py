"""Ports that stand for a field of a message. An empty path stands for the whole message."""

from typing import Any, ClassVar, TypeVar

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.ports import FilledText, Output
from bt_mission.engine.values import list_items
from bt_mission.ros.leaves.missing_result import MissingResult
from bt_mission.ros.messages.framed import framed_value_at

T = TypeVar("T")


class ToField(FilledText[T]):
    """Fills a field of the goal, request or message. None leaves the field at its default."""

    def __init__(
        self,
        path: str,
        type: type[T] = object,  # type: ignore[assignment]
        **options: Any,
    ) -> None:
        super().__init__(type, **options)
        self.path = path


class ToArray(ToField[list[Any]]):
    """Fills an array of numbers or messages, whose items can have no bars of their own."""

    def _literal(self, given: Any, blackboard: Blackboard) -> Any:
        items = list_items(given, takes_bars=True) if isinstance(given, str) else given
        return super()._literal(items, blackboard)


class FromField(Output[T]):
    """Takes a field of the result, response or message."""

    of_feedback: ClassVar[bool] = False

    def __init__(
        self,
        path: str,
        type: type[T] = object,  # type: ignore[assignment]
        **options: Any,
    ) -> None:
        super().__init__(type, **options)
        self.path = path


class FromFeedback(FromField[T]):
    """Takes a field of an action's latest feedback."""

    of_feedback = True


def read_field(message: Any, path: str) -> Any:
    if isinstance(message, MissingResult) and not path:
        raise message.bt_failure()
    try:
        return framed_value_at(message, path)
    except IndexError:
        raise ValueError(f"the message has no '{path}': the list is too short") from None
