"""`mission/blackboard`: previews of a mission's values."""

from __future__ import annotations

from dataclasses import dataclass

from bt_mission.protocol.wire import VERSION


@dataclass(frozen=True)
class Value:
    """An entry's preview. `age` is in seconds of the tree's clock."""

    key: str
    value: str = ""
    type: str = ""
    age: float | None = None


@dataclass(frozen=True)
class Values:
    entries: tuple[Value, ...]
    run: str | None = None
    omitted: int = 0
    version: int = VERSION


NO_VALUES = Values(())
