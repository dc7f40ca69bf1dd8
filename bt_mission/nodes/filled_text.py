"""A text port with keys in it, such as `Is {item} loaded?`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from bt_mission.engine.blackboard import EMPTY
from bt_mission.engine.errors import MissingInput
from bt_mission.engine.node import Node
from bt_mission.engine.ports import Input
from bt_mission.engine.values import as_text

_KEY = re.compile(r"\{(@?[^\W\d]\w*)\}")


class FilledText(Input[str]):
    """Only a literal is filled in. Text that comes from a key is data, and stays as it is."""

    def key_in(self, given: Any) -> str | None:
        key = super().key_in(given)
        # `{a} and {b}` begins and ends as a key does.
        return None if key is None or "{" in key else key

    def keys_in_text(self, attributes: Mapping[str, Any]) -> set[str]:
        return set(_KEY.findall(str(attributes.get(self.name, ""))))

    def filled(self, node: Node) -> str:
        text = self.__get__(node, type(node))
        if node.bt_entries[self].key:
            return text
        return _KEY.sub(lambda match: self._text_of(node, match[1]), text)

    def _text_of(self, node: Node, key: str) -> str:
        value = node.blackboard.get(key, EMPTY)
        if value is EMPTY:
            raise MissingInput(f"port '{self.name}' names '{key}', but nothing is stored under it")
        return as_text(value)
