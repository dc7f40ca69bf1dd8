"""`blackboard`, `timeouts`, `goals`, `bridge`, `wait_for`, `plugins` and `trees`."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

from bt_mission.config.schema import (
    Choice,
    Converted,
    KeyValueError,
    ListOf,
    Located,
    Number,
    Positive,
    Text,
)
from bt_mission.engine.errors import NOWHERE, Source
from bt_mission.engine.store import EMPTY
from bt_mission.messages.conversion import field_value
from bt_mission.messages.interfaces import (
    Field,
    NotInstalledError,
    checked_name,
    field_at,
    interface_type,
)

RELIABILITIES = ("auto", "reliable", "best_effort")
DURABILITIES = ("auto", "volatile", "transient_local")

_ROS_NAME = Converted(Text(), checked_name)
RosName = Annotated[str, _ROS_NAME]


@dataclass(frozen=True)
class Qos:
    """With `auto`, a subscription follows its publishers."""

    reliability: Annotated[str, Choice(RELIABILITIES)] = "auto"
    """`auto` subscribes as the publishers offer, and publishes reliable."""
    durability: Annotated[str, Choice(DURABILITIES)] = "auto"
    """`auto` subscribes as the publishers offer, and publishes transient_local."""
    depth: Annotated[int, Number(whole=True, least=1, most=10_000)] = 1
    """How many messages are queued."""


@dataclass(frozen=True)
class Timeouts:
    """Deadlines of the transport, in seconds of steady time."""

    server: Positive = 10.0
    """For a server to appear, a first battery reading, a bridged target or a transform."""
    acknowledge: Positive = 5.0
    """For a server to accept or reject a goal."""
    feedback: Positive = 5.0
    """For the first feedback of a goal that may never have started."""
    cancel: Positive = 10.0
    """For a halted goal to end."""
    response: Positive = 10.0
    """For a service's answer, or the result of a goal that has ended."""
    startup: Positive = 60.0
    """For lifecycle nodes to be active, required topics, and goals left by an earlier run."""
    progress: Positive = 30.0
    """For a robot that drives to get 0.5 m further. Then it is reported as stuck."""


@dataclass(frozen=True)
class GoalSettings:
    """The configuration's `goals`."""

    motion: Annotated[tuple[str, ...], ListOf(_ROS_NAME, or_one=True)] = ()
    """Further action servers and services that move the robot."""
    not_motion: Annotated[tuple[str, ...], ListOf(_ROS_NAME, or_one=True)] = ()
    """Servers that neither wait for other motion nor hold it back."""
    if_stuck: Annotated[str, Choice(("send_next", "fail"))] = "send_next"
    """With `fail`, a goal that ignores its cancel blocks all motion until it ends."""

    def __post_init__(self) -> None:
        for name in self.not_motion:
            if name in self.motion:
                raise KeyValueError("not_motion", f"'{name}' is in both 'motion' and 'not_motion'")


@dataclass(frozen=True)
class BridgedTopic:
    """A topic and a key. A type whose package is not installed is checked when the node starts."""

    topic: RosName
    """The topic's name."""
    type: str
    """The message's type, such as std_msgs/msg/Bool."""
    key: str
    """The key in the root's blackboard."""
    field: str = ""
    """A dotted path such as pose.position.x. Without one, the whole message."""
    qos: Qos = Qos()
    """The topic's quality of service."""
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
    """Seconds of ROS time after which the value is removed."""
    fallback: Any = EMPTY
    """With `lifetime`: the value before the first message, and after one has expired."""
    required: bool = False
    """The mission waits for the first message, and fails after `timeouts.startup`."""

    def __post_init__(self) -> None:
        if self.fallback is not EMPTY and self.lifetime == math.inf:
            raise KeyValueError("fallback", "'fallback' needs a 'lifetime', after which it is used")
        super().__post_init__()
        if isinstance(self.fallback, str) and self.field:
            with _blaming("fallback"):
                object.__setattr__(self, "fallback", self._typed_fallback())

    @property
    def may_hold_target(self) -> bool:
        """False for a number, a truth value or a message that is plainly about something else."""
        if not self.field:
            return not self.type.startswith(("std_msgs/", "sensor_msgs/"))
        with suppress(NotInstalledError):
            found = field_at(interface_type(self.type, "msg"), self.field)
            return found.is_message or found.many or "string" in found.base
        return True

    def _typed_fallback(self) -> Any:
        """`no` is a string to YAML 1.2, and would be true to Python. Another word may be a flag."""
        field = field_at(interface_type(self.type, "msg"), self.field)
        if field == Field("boolean"):
            with suppress(ValueError):
                return field_value(self.fallback, field)
        return self.fallback


@dataclass(frozen=True)
class BridgeSettings:
    """The configuration's `bridge`."""

    from_topics: tuple[InboundTopic, ...] = ()
    """Topics whose messages are written to keys."""
    to_topics: tuple[BridgedTopic, ...] = ()
    """Keys that are published when they change."""


class Presets(NamedTuple):
    """What the configuration gives to every mission."""

    values: Mapping[str, Any] = {}
    # The keys that topics or earlier jobs fill, and those of them that may hold a target.
    live: Collection[str] = ()
    live_targets: Collection[str] = ()
    # Those that earlier jobs fill.
    kept: Collection[str] = ()

    @property
    def keys(self) -> set[str]:
        """Every key that gets its value from them."""
        return {*self.values, *self.live}


@dataclass(frozen=True)
class Config:
    """The keys at the top of a configuration that no skill or plugin owns."""

    blackboard: dict[str, Any] = field(default_factory=dict)
    """Values that a mission starts with. --set overrides them."""
    timeouts: Timeouts = Timeouts()
    """How long to wait for other nodes, in seconds of steady time."""
    goals: GoalSettings = GoalSettings()
    """Which servers move the robot, and so wait for each other's halted goals."""
    bridge: BridgeSettings = BridgeSettings()
    """Copies between topics and blackboard keys."""
    wait_for: Annotated[tuple[str, ...], ListOf(_ROS_NAME, or_one=True)] = ()
    """Lifecycle nodes that must be active before a mission starts."""
    plugins: Annotated[tuple[tuple[str, Source], ...], ListOf(Located(Text()), or_one=True)] = ()
    """Python modules, or .py files relative to this file, that register nodes."""
    trees: Annotated[tuple[tuple[str, Source], ...], ListOf(Located(Text()), or_one=True)] = ()
    """Folders or files whose trees can be called without <include>. Relative to this file."""

    @property
    def bridged_keys(self) -> set[str]:
        return {bridged.key for bridged in self.bridge.from_topics}

    def presets(self, kept: Collection[str] = ()) -> Presets:
        """What it gives to a mission. `kept` keys get their values from earlier jobs."""
        bridged = {each.key for each in self.bridge.from_topics if each.may_hold_target}
        numbers = {key for key, value in self.blackboard.items() if isinstance(value, (int, float))}
        live = {*self.bridged_keys, *kept}
        return Presets(self.blackboard, live, bridged | set(kept) - numbers, kept)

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
