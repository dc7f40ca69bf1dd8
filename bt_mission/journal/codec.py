"""Values as JSON. Nothing is pickled, so opening a journal runs no code of its making."""

from __future__ import annotations

import json
from base64 import b64decode, b64encode
from collections import deque
from collections.abc import Callable
from typing import Any

from bt_mission.engine.scalars import SpeltFloat
from bt_mission.engine.status import Status

MAX_ITEMS = 100_000
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset, "deque": deque}


class UnstorableError(ValueError):
    """The value is neither plain nor a ROS message, or is too large."""


class Codec:
    """A JSON object always has one tag, which says what it holds."""

    def __init__(self, make_message: Callable[[str, dict[str, Any]], Any]) -> None:
        self._make_message = make_message
        self._budget = self._max_items = 0

    def encode(self, value: Any, max_items: int = MAX_ITEMS) -> str:
        self._budget = self._max_items = max_items
        try:
            return json.dumps(self._tagged(value), separators=(",", ":"))
        except RecursionError:
            raise UnstorableError("it contains itself, or is nested too deeply") from None

    def decode(self, text: str) -> Any:
        return json.loads(text, object_hook=self._untagged)

    def _spend(self, items: int) -> None:
        self._budget -= items
        if self._budget < 0:
            raise UnstorableError(f"it has more than {self._max_items} items")

    def _tagged(self, value: Any) -> Any:
        if isinstance(value, (str, bytes)):
            self._spend(len(value) // 16)
        if value is None or type(value) in (bool, int, float, str):
            return value
        if type(value) is SpeltFloat:
            return {"spelt": value.text}
        if isinstance(value, Status):
            return {"status": value.name}
        if type(value) is bytes:
            return {"bytes": b64encode(value).decode()}
        if hasattr(value, "get_fields_and_field_types"):
            return self._message(value)
        if type(value) is dict:
            self._spend(len(value))
            return {
                "dict": [[self._tagged(key), self._tagged(item)] for key, item in value.items()]
            }
        if type(value) is list or type(value) in _COLLECTIONS.values():
            self._spend(len(value))
            items = [self._tagged(item) for item in value]
            return items if type(value) is list else {type(value).__name__: items}
        if getattr(value, "ndim", None) == 0:
            return self._tagged(value.item())
        raise UnstorableError(f"a {type(value).__name__} is neither plain nor a ROS message")

    def _message(self, message: Any) -> Any:
        """Fields go by name, so that a journal outlives a field's being added to the type."""
        package, kind = type(message).__module__.split(".")[:2]
        fields = []
        for name in message.get_fields_and_field_types():
            value = getattr(message, name)
            if hasattr(value, "tolist"):
                if getattr(value, "ndim", 1) and len(value) > self._budget:
                    self._spend(len(value))
                value = value.tolist()
            fields.append([name, self._tagged(value)])
        self._spend(len(fields))
        return {"message": [f"{package}/{kind}/{type(message).__name__}", fields]}

    def _untagged(self, tagged: dict[str, Any]) -> Any:
        ((tag, content),) = tagged.items()
        if tag == "message":
            return self._make_message(content[0], dict(content[1]))
        if tag == "status":
            return Status[content]
        return {"bytes": b64decode, "dict": dict, "spelt": SpeltFloat, **_COLLECTIONS}[tag](content)
