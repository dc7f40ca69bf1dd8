"""The watchdog's process: its settings, its rounds, and an end that outlasts the mission's."""

from __future__ import annotations

import json
import socket
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from bt_mission.config.schema import Item, Record
from bt_mission.config.watchdog import WatchdogSettings
from bt_mission.config.yaml_reader import read_yaml
from bt_mission.engine.errors import InputError, Source, nearest
from bt_mission.ros.context import warn_of_misplaced_keys
from bt_mission.ros.transport.topics import DISCOVERY_SECONDS
from bt_mission.watchdog.guard import Guard, OwnGuard, Parent

_SECTION = "watchdog"
_ROUND_SECONDS = 0.05
_STALL_SECONDS = 0.3
# After a stall, DDS's threads have to deliver what has waited.
_CATCH_UP_SECONDS = 0.3
# As long as a mission may take to stop. launch sends SIGTERM 5 s after SIGINT.
_LINGER_SECONDS = 4.5
_LONGEST_TIMEOUT_WHILE_LINGERING = 2.0


def read_settings(path: str | None) -> WatchdogSettings:
    """Read the `watchdog` section alone, as the others may need plugins. Raises InputError."""
    if not path:
        return WatchdogSettings()
    top = Item(read_yaml(path), "the configuration", Source(path))
    name = nearest(_SECTION, top.names(), cutoff=0.85)
    if name and name != _SECTION:
        raise top[name].error(f"unknown key '{name}'. Did you mean '{_SECTION}'?")
    settings: WatchdogSettings = Record(WatchdogSettings).read(top[_SECTION])
    settings.require_installed_types()
    return settings


class Watchdog:
    """The watchdog's process: one guard for each robot, polled on one thread."""

    def __init__(self, guards: Mapping[Node, Guard]) -> None:
        self._nodes = list(guards)
        self._guards = list(guards.values())
        self._executor = SingleThreadedExecutor()
        self._began = self._polled_at = self._judging_from = time.monotonic()
        for node in self._nodes:
            self._executor.add_node(node)

    @classmethod
    def standalone(cls, nodes: Sequence[Node], settings: WatchdogSettings) -> Watchdog:
        """One that guards whatever mission nodes come and go in these nodes' namespaces."""
        watchdog = cls({node: Guard(node, settings) for node in nodes})
        for node in nodes:
            warn_of_misplaced_keys(node, [_SECTION, *(key.name for key in fields(settings))])
            node.get_logger().info(
                f"Watchdog ready: {settings.timeout:g} s of silence stops the robot. "
                f"'{node.resolve_topic_name(settings.lock_topic)}' is locked until a mission node "
                "is heard"
            )
        return watchdog

    @classmethod
    def for_nodes(cls, descriptions: Sequence[str]) -> Watchdog:
        """One that mission nodes have started. `WatchdogLink` writes the descriptions."""
        guards: dict[Node, Guard] = {}
        for given in map(json.loads, descriptions):
            node = Node("watchdog", cli_args=given["ros_arguments"], start_parameter_services=False)
            settings = Record(WatchdogSettings).read(Item(given["settings"], _SECTION))
            link = socket.socket(fileno=given["socket"])
            link.setblocking(False)
            guards[node] = OwnGuard(node, settings, Parent(given["holder"], given["process"], link))
        return cls(guards)

    def run(self, interrupted: Callable[[], object]) -> None:
        """Guard until interrupted or done. Raises InputError if a stop call would not arrive."""
        refusal = None
        while refusal is None and not all(guard.is_done() for guard in self._guards):
            self._round()
            refusal = self._refusal()
            if interrupted():
                self._linger()
                break
        self._executor.shutdown(timeout_sec=0)
        for guard, node in zip(self._guards, self._nodes, strict=True):
            guard.close()
            node.destroy_node()
        if refusal is not None:
            raise refusal

    def _refusal(self) -> InputError | None:
        """Only at the start, and not while a robot needs guarding. A node refuses for its own."""
        has_just_begun = time.monotonic() - self._began < DISCOVERY_SECONDS
        if has_just_begun and not any(guard.needed() for guard in self._guards):
            for guard in self._guards:
                if guard.is_standalone and guard.alarm.mismatch is not None:
                    return guard.alarm.mismatch
        return None

    def _linger(self) -> None:
        """launch and systemd signal every process when one dies, which is when there is work."""
        for guard in self._guards:
            guard.timeout = min(guard.timeout, _LONGEST_TIMEOUT_WHILE_LINGERING)
        deadline = time.monotonic() + _LINGER_SECONDS
        while any(guard.needed() for guard in self._guards) and time.monotonic() < deadline:
            self._round()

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
