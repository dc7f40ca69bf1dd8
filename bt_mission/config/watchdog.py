"""The configuration's `watchdog` section."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Any

from bt_mission.config.general import RosName
from bt_mission.config.schema import KeyValueError, Number
from bt_mission.engine.errors import NOWHERE, ConfigError, Source
from bt_mission.messages.conversion import to_message
from bt_mission.messages.interfaces import NotInstalledError, interface_type


@dataclass(frozen=True)
class StopCall:
    """A message for a topic, or a request for a service. Fields that are left out are zero."""

    type: str
    """The message's or the service's type, such as geometry_msgs/msg/TwistStamped."""
    topic: RosName = ""
    """The topic to publish on."""
    service: RosName = ""
    """The service to call."""
    fields: dict[str, Any] = field(default_factory=dict)
    """The fields to send. Those that are left out keep their defaults."""
    source: Source = NOWHERE

    def __post_init__(self) -> None:
        if bool(self.topic) == bool(self.service):
            raise ValueError("give either 'topic' or 'service'")
        key = "type"
        try:
            # A type that is not installed here is checked when the watchdog starts.
            with suppress(NotInstalledError):
                self.interface()
                key = "fields"
                self.message()
        except ValueError as error:
            raise KeyValueError(key, f"'{key}' of a stop call: {error}") from None

    def interface(self) -> Any:
        return interface_type(self.type, "msg" if self.topic else "srv")

    def message(self) -> Any:
        return to_message(self.fields, self.interface() if self.topic else self.interface().Request)


@dataclass(frozen=True)
class WatchdogSettings:
    """When and how the watchdog stops the robot."""

    timeout: Annotated[float, Number(least=0.5, most=3600)] = 1.0
    """Seconds of silence before an alarm."""
    lock_topic: RosName = "mission/lock"
    """Where the lock is published."""
    stop: tuple[StopCall, ...] = ()
    """What to send on an alarm. Each has a `topic` or a `service`."""

    def require_installed_types(self) -> None:
        """Raise ConfigError for a stop call that cannot be made on this computer."""
        for call in self.stop:
            try:
                call.message()
            except ValueError as error:
                raise ConfigError(f"a stop call cannot be made: {error}", call.source) from None

    def to_plain(self) -> dict[str, Any]:
        """The section as it would be written in a file."""
        calls = []
        for call in self.stop:
            receiver = {"topic": call.topic} if call.topic else {"service": call.service}
            calls.append({**receiver, "type": call.type, "fields": call.fields})
        return {"timeout": self.timeout, "lock_topic": self.lock_topic, "stop": calls}
