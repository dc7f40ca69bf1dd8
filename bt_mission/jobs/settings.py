"""The configuration's `jobs` section."""

from dataclasses import dataclass
from typing import Annotated

from bt_mission.parsing.schema import ListOf, Number, Text

_Count = Annotated[int, Number(whole=True, least=1)]


@dataclass(frozen=True)
class JobSettings:
    idle: str = ""
    keep: Annotated[tuple[str, ...], ListOf(Text(), or_one=True)] = ()
    hold_on_failure: bool = False
    max_queued: _Count = 20_000
    max_crashes: _Count = 3
    keep_journals: Annotated[int, Number(whole=True, least=0)] = 1000
