"""The battery: its readings, and the leaf that checks them."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from bt_mission.config.skills import BatterySettings
from bt_mission.engine.clock import Clock
from bt_mission.engine.errors import Failed
from bt_mission.engine.leaves import Action, AsksAgain
from bt_mission.engine.node import Node
from bt_mission.engine.ports import Input, Output
from bt_mission.engine.status import Status
from bt_mission.messages.interfaces import interface_type
from bt_mission.ros.leaves.calls import connections_of

if TYPE_CHECKING:
    from bt_mission.ros.transport.topics import TopicReader

# `percentage` is a float32, in which 0.7 is a little less than 0.7.
_DIGITS = 6
# A driver that works the charge out from the voltage reports a fresh battery as over full.
MOST_CHARGE = 1.25
_HISTORY_LENGTH = 10_000


def level_in(state: Any, topic: str, scale: str) -> float:
    """The charge that a BatteryState gives, from 0 to 1. Raises Failed if it gives none."""
    reported: float = state.percentage
    if math.isnan(reported):
        raise Failed(f"the battery's charge is unknown: '{topic}' reports NaN")
    full = 100 if scale == "percent" else 1
    level = round(reported / full, _DIGITS)
    if not 0 <= level <= MOST_CHARGE:
        problem = f"'{topic}' reports {reported:.4g}, outside the scale 0 to {full}"
        if scale == "fraction" and 0 < reported <= 100 * MOST_CHARGE:
            problem += "; set battery.scale: percent"
        raise Failed(problem)
    return min(level, 1.0)


def is_on_charger(state: Any) -> bool:
    """Whether a BatteryState says that it is charging, or full and not draining."""
    if state.power_supply_status == state.POWER_SUPPLY_STATUS_FULL:
        return not state.current < 0  # An unmeasured current is NaN.
    return bool(state.power_supply_status == state.POWER_SUPPLY_STATUS_CHARGING)


class BatteryHistory:
    """What a battery has reported, also while no leaf was asking. One serves all missions."""

    def __init__(self, reader: TopicReader, scale: str, clock: Clock) -> None:
        # The steady time of the last reading that was taken off a charger.
        self.off_charger_at = -math.inf
        self._reader, self._scale, self._clock = reader, scale, clock
        self._level: float | None = None
        # Each earlier level, with the time at which another replaced it.
        self._earlier: deque[tuple[float, float]] = deque(maxlen=_HISTORY_LENGTH)
        reader.listeners.append(self._take)
        if reader.message is not None:
            self._take()

    def held(self, least: float, seconds: float) -> bool:
        """Whether the battery held at least that much, at any time in the last `seconds`."""
        since = self._clock() - seconds
        for level, until in reversed(self._earlier):
            if until <= since:
                break
            if level >= least:
                return True
        return False

    def _take(self) -> None:
        state, level = self._reader.message, None
        if not is_on_charger(state):
            self.off_charger_at = time.monotonic()
        with suppress(Failed):
            level = level_in(state, self._reader.name, self._scale)
        if self._level is not None and level != self._level:
            self._earlier.append((self._level, self._reader.received))
        self._level = level


class BatteryReader:
    """A leaf's view of the battery, as far as its readings can be trusted."""

    def __init__(self, leaf: Node) -> None:
        connections, settings = connections_of(leaf), leaf.tree.settings(BatterySettings)
        kind = interface_type("sensor_msgs/msg/BatteryState", "msg")
        reader = connections.reader(kind, settings.topic, settings.qos)
        reader.max_age = settings.max_age
        self.history = connections.kept(
            (BatteryHistory, reader, settings.scale),
            lambda: BatteryHistory(reader, settings.scale, connections.clock),
        )
        self.waiting_message = f"waiting for the first reading on '{reader.name}'"
        self._reader, self._settings = reader, settings
        self._patience = connections.config.timeouts.server
        self._first_asked: float | None = None

    def level(self) -> float | None:
        """The charge from 0 to 1, or None while the first reading may still come.

        Raises Failed if it is unknown or stale.
        """
        reader, settings = self._reader, self._settings
        if reader.message is None:
            if self._first_asked is None:
                self._first_asked = time.monotonic()
            if time.monotonic() - self._first_asked < self._patience:
                return None
            raise Failed(f"no battery reading on '{reader.name}': {reader.diagnose()}")
        if reader.age() > settings.max_age:
            raise Failed(
                f"the battery reading on '{reader.name}' is stale: "
                f"older than battery.max_age, {settings.max_age:g} s"
            )
        return level_in(reader.message, reader.name, settings.scale)

    def is_settled(self) -> bool:
        """Whether there is a reading, or none is to be expected of this robot."""
        return self._reader.message is not None or not self._reader.may_yet_come(self._patience)

    def says(self, status: str) -> bool:
        """Whether the last reading has that `power_supply_status`, such as FULL."""
        state = self._reader.message
        if state is None:
            return False
        return bool(state.power_supply_status == getattr(state, f"POWER_SUPPLY_STATUS_{status}"))

    def is_on_charger(self) -> bool:
        """Whether the last reading says that it is charging, or full and not draining."""
        return self._reader.message is not None and is_on_charger(self._reader.message)


def fraction_problems(port: str, given: Any) -> list[str]:
    """What is wrong with a number that is given to a port for a charge."""
    with suppress(ValueError, TypeError):
        if not 0 <= float(given) <= 1:
            return [f"port '{port}' is a fraction from 0 to 1, not {given}; 20 % is 0.2"]
    return []


def _duration_problems(given: Any) -> list[str]:
    with suppress(ValueError, TypeError):
        if not 0 <= float(given) < math.inf:
            return [f"port 'low_for' is a number of seconds from 0, not {given}"]
    return []


class CheckBattery(AsksAgain, Action):
    """SUCCESS if the battery holds at least `min`. An unknown or stale charge is FAILURE.

    With `low_for`, a dip that is shorter than that does not count, as when the motors start.
    RUNNING only while it waits for the first reading.
    """

    bt_needs_ros = True
    bt_answers = (Status.SUCCESS, Status.FAILURE, Status.RUNNING)

    min = Input(float, default=0.2, description="The lowest charge that passes, from 0 to 1.")
    low_for = Input(
        float, default=0.0, description="Seconds for which the charge must stay below `min`."
    )
    level = Output(float, description="The charge, from 0 to 1.")

    _battery: BatteryReader | None = None

    @classmethod
    def bt_check(
        cls, attributes: Mapping[str, str], children: Sequence[tuple[str, str]]
    ) -> Iterable[str]:
        yield from fraction_problems("min", attributes.get("min"))
        yield from _duration_problems(attributes.get("low_for"))

    def setup(self, **resources: Any) -> None:
        self._battery = BatteryReader(self) if "connections" in resources else None

    def on_start(self) -> Status:
        battery = self._battery or BatteryReader(self)
        level, least = battery.level(), self.min
        if not 0 <= least <= 1:
            return self.fail(f"port 'min' is a fraction from 0 to 1, not {least:g}")
        if level is None:
            self.feedback_message = battery.waiting_message
            return Status.RUNNING
        self.level = level
        self.feedback_message = ""
        if level >= least:
            return Status.SUCCESS
        low_for = self.low_for
        if problems := _duration_problems(low_for):
            return self.fail(problems[0])
        if battery.history.held(least, low_for):
            return Status.SUCCESS
        # Rounded down, so that it never reads as equal to `min`.
        percent = math.floor(level * 1000 + 1e-6) / 10
        return self.fail(f"the battery is at {percent:.1f}%, below {least:.0%}")

    on_running = on_start
