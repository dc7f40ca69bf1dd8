"""The watchdog's process: its settings, its rounds, and an end that outlasts the mission's."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import fields

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from bt_mission.config.schema import Item, Record
from bt_mission.config.yaml_reader import read_yaml
from bt_mission.engine.errors import ConfigError, Source, nearest
from bt_mission.ros.settings import warn_of_misplaced_keys
from bt_mission.ros.watchdog_settings import WatchdogSettings
from bt_mission.watchdog.guard import Guard

_SECTION = "watchdog"


def read_settings(path: str | None) -> WatchdogSettings:
    """Raises InputError, also for a stop call whose type is not installed."""
    if not path:
        return WatchdogSettings()
    top = Item(read_yaml(path), "the configuration", Source(path))
    name = nearest(_SECTION, top.names(), cutoff=0.85)
    if name and name != _SECTION:
        raise top[name].error(f"unknown key '{name}'. Did you mean '{_SECTION}'?")
    settings: WatchdogSettings = Record(WatchdogSettings).read(top[_SECTION])
    for call in settings.stop:
        try:
            call.message()
        except ValueError as error:
            raise ConfigError(f"a stop call cannot be made: {error}", call.source) from None
    return settings


_ROUND_SECONDS = 0.05
_STALL_SECONDS = 0.3
# After a stall, DDS's threads have to deliver what has waited.
_CATCH_UP_SECONDS = 0.3
# As long as a mission may take to stop. launch sends SIGTERM 5 s after SIGINT.
_LINGER_SECONDS = 4.5
_LONGEST_TIMEOUT_WHILE_LINGERING = 2.0


class Watchdog:
    def __init__(self, nodes: Sequence[Node], settings: WatchdogSettings) -> None:
        self._nodes = nodes
        self._guards = [Guard(node, settings) for node in nodes]
        self._executor = SingleThreadedExecutor()
        self._polled_at = self._judging_from = time.monotonic()
        for node in nodes:
            self._executor.add_node(node)
            warn_of_misplaced_keys(node, ["watchdog", *(key.name for key in fields(settings))])
            node.get_logger().info(
                f"Watchdog ready: {settings.timeout:g} s of silence stops the robot. "
                f"'{node.resolve_topic_name(settings.lock_topic)}' is locked until a mission node "
                "is heard"
            )

    def run(self, interrupted: Callable[[], object]) -> None:
        """launch signals every process when one dies, which is when the watchdog has work to do."""
        while not interrupted():
            self._round()
        for guard in self._guards:
            guard.timeout = min(guard.timeout, _LONGEST_TIMEOUT_WHILE_LINGERING)
        deadline = time.monotonic() + _LINGER_SECONDS
        while any(guard.needed() for guard in self._guards) and time.monotonic() < deadline:
            self._round()
        self._executor.shutdown(timeout_sec=0)
        for guard, node in zip(self._guards, self._nodes, strict=True):
            guard.close()
            node.destroy_node()

    def _round(self) -> None:
        self._serve_answers(until=time.monotonic() + _ROUND_SECONDS)
        now = time.monotonic()
        # A stall while catching up does not prolong that, so that an overloaded one still judges.
        if now - self._polled_at > _STALL_SECONDS and self._polled_at >= self._judging_from:
            self._judging_from = now + _CATCH_UP_SECONDS
        self._polled_at = now
        for guard in self._guards:
            guard.poll(judging=now >= self._judging_from)

    def _serve_answers(self, until: float) -> None:
        while (left := until - time.monotonic()) > 0:
            self._executor.spin_once(left)
