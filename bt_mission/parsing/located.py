"""Mappings and lists that remember where in a file each item stands."""

from typing import Any

from bt_mission.engine.errors import NOWHERE, Source


class _Located:
    source: Source = NOWHERE
    lines: dict[Any, int]

    def source_of(self, key: Any) -> Source:
        """Where the item with this key or index stands; where the whole does if there is none."""
        return Source(self.source.file, self.lines.get(key, self.source.line))


class LocatedDict(_Located, dict[Any, Any]):
    def __init__(self, items: Any = (), source: Source = NOWHERE) -> None:
        super().__init__(items)
        self.source = source
        self.lines = {}


class LocatedList(_Located, list[Any]):
    def __init__(self, items: Any = (), source: Source = NOWHERE) -> None:
        super().__init__(items)
        self.source = source
        self.lines = {}
