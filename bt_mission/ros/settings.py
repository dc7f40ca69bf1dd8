"""The configuration's keys that belong to no skill, with the defaults that hold without a file."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Annotated, Any

from bt_mission.engine.blackboard import EMPTY
from bt_mission.engine.errors import NOWHERE, Source
from bt_mission.parsing.schema import (
    Choice,
    Converted,
    KeyValueError,
    ListOf,
    Located,
    Number,
    Positive,
    Text,
)
from bt_mission.ros.messages.interfaces import NotInstalledError, field_at, interface_type
from bt_mission.ros.messages.names import checked_name

RELIABILITIES = ("auto", "reliable", "best_effort")
DURABILITIES = ("auto", "volatile", "transient_local")

_ROS_NAME = Converted(Text(), checked_name)
RosName = Annotated[str, _ROS_NAME]


@dataclass(frozen=True)
class Qos:
    """With `auto`, a subscription follows its publishers."""

    reliability: Annotated[str, Choice(RELIABILITIES)] = "auto"
    durability: Annotated[str, Choice(DURABILITIES)] = "auto"
    depth: Annotated[int, Number(whole=True, least=1, most=10_000)] = 1


@dataclass(frozen=True)
class Timeouts:
    """Deadlines of the transport, in seconds of steady time."""

    server: Positive = 10.0
    acknowledge: Positive = 5.0
    feedback: Positive = 5.0
    cancel: Positive = 10.0
    response: Positive = 10.0
    startup: Positive = 60.0


@dataclass(frozen=True)
class GoalSettings:
    """The configuration's `goals`."""

    motion: Annotated[tuple[str, ...], ListOf(_ROS_NAME, or_one=True)] = ()
    not_motion: Annotated[tuple[str, ...], ListOf(_ROS_NAME, or_one=True)] = ()
    if_stuck: Annotated[str, Choice(("send_next", "fail"))] = "send_next"

    def __post_init__(self) -> None:
        for name in self.not_motion:
            if name in self.motion:
                raise KeyValueError("not_motion", f"'{name}' is in both 'motion' and 'not_motion'")


@dataclass(frozen=True)
class BridgedTopic:
    """A topic and a key. A type whose package is not installed is checked when the node starts."""

    topic: RosName
    type: str
    key: str
    field: str = ""
    qos: Qos = Qos()
    source: Source = NOWHERE

    def __post_init__(self) -> None:
        with _blaming("type"):
            interface_type(self.type, "msg")
        if self.field:
            with _blaming("field"):
                field_at(interface_type(self.type, "msg"), self.field)


@dataclass(frozen=True)
class InboundTopic(BridgedTopic):
    """A topic whose messages are written to the key."""

    lifetime: Positive = math.inf
    fallback: Any = EMPTY
    required: bool = False

    def __post_init__(self) -> None:
        if self.fallback is not EMPTY and self.lifetime == math.inf:
            raise KeyValueError("fallback", "'fallback' needs a 'lifetime', after which it is used")
        super().__post_init__()


@dataclass(frozen=True)
class BridgeSettings:
    from_topics: tuple[InboundTopic, ...] = ()
    to_topics: tuple[BridgedTopic, ...] = ()


@dataclass(frozen=True)
class Config:
    blackboard: dict[str, Any] = field(default_factory=dict)
    timeouts: Timeouts = Timeouts()
    goals: GoalSettings = GoalSettings()
    bridge: BridgeSettings = BridgeSettings()
    wait_for: Annotated[tuple[str, ...], ListOf(_ROS_NAME, or_one=True)] = ()
    plugins: Annotated[tuple[tuple[str, Source], ...], ListOf(Located(Text()), or_one=True)] = ()
    trees: Annotated[tuple[tuple[str, Source], ...], ListOf(Located(Text()), or_one=True)] = ()

    @property
    def bridged_keys(self) -> set[str]:
        return {bridged.key for bridged in self.bridge.from_topics}

    @property
    def provided_keys(self) -> set[str]:
        return self.bridged_keys | set(self.blackboard)

    @property
    def consumed_keys(self) -> set[str]:
        return {bridged.key for bridged in self.bridge.to_topics}


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except NotInstalledError:
        pass
    except ValueError as error:
        raise KeyValueError(key, f"'{key}' of a bridged topic: {error}") from None
