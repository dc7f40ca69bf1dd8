"""The watchdog that mission nodes start for themselves, and keep running."""

from __future__ import annotations

import json
import math
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from rclpy.node import Node

from bt_mission.config.watchdog import WatchdogSettings
from bt_mission.engine.errors import InputError, printable
from bt_mission.protocol.lease import LEASE_TOPIC, WATCHDOG_TOPIC
from bt_mission.ros.context import STOP_SIGNALS, ros_arguments
from bt_mission.ros.transport.servers import stop_call_type
from bt_mission.ros.transport.topics import DISCOVERY_SECONDS

_POLL_SECONDS = 0.1
# Between starts, so that one that cannot start does not take a core.
_RESTART_SECONDS = 5.0


class WatchdogLink:
    """A node's line to its own watchdog: a socket pair that carries every renewal of the lease.

    Renewals wait there while the watchdog starts. So it learns of every goal, even if the node
    dies before DDS has connected the two, and no goal has to wait for it.
    """

    def __init__(
        self, node: Node, holder: str, settings: WatchdogSettings, is_relieved: Callable[[], bool]
    ) -> None:
        """`is_relieved` says whether a standalone watchdog guards the node. Raises InputError."""
        settings.require_installed_types()
        self.node = node
        self.settings = settings
        self.is_relieved = is_relieved
        self._holder = holder
        self._near_end, self.far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._near_end.setblocking(False)
        self.far_end.setblocking(False)

    def send(self, renewal: str) -> None:
        """Send without waiting. Each renewal is complete, so the oldest can make room."""
        while True:
            try:
                self._near_end.send(renewal.encode())
                return
            except BlockingIOError:
                with suppress(BlockingIOError):
                    self.far_end.recv(1)

    def description(self) -> str:
        """What the watchdog needs to know of this node, as the value of its `--for-node`."""
        return json.dumps(
            {
                "holder": self._holder,
                "process": os.getpid(),
                "socket": self.far_end.fileno(),
                "ros_arguments": self._ros_arguments(),
                "settings": self.settings.to_plain(),
            }
        )

    def close(self) -> None:
        self._near_end.close()
        self.far_end.close()

    def _ros_arguments(self) -> list[str]:
        """Names are resolved here, since a remapping may be meant for the mission node alone."""
        node, calls = self.node, self.settings.stop
        topics = [LEASE_TOPIC, WATCHDOG_TOPIC, "/diagnostics", self.settings.lock_topic]
        topics += [call.topic for call in calls if call.topic]
        services = [call.service for call in calls if call.service]
        rules = ["__node:=watchdog", f"__ns:={node.get_namespace()}"]
        rules += [f"rostopic://{name}:={node.resolve_topic_name(name)}" for name in topics]
        rules += [f"rosservice://{name}:={node.resolve_service_name(name)}" for name in services]
        # Only a stop message's stamp needs the simulator's clock, which is costly to follow.
        sim_time = bool(calls) and node.get_parameter("use_sim_time").value
        arguments = ["--ros-args", "-p", f"use_sim_time:={sim_time}"]
        for rule in rules:
            arguments += ["-r", rule]
        return arguments


class OwnWatchdog:
    """The one watchdog process of this process's nodes. It is never stopped: it ends by itself."""

    def __init__(self, links: Sequence[WatchdogLink]) -> None:
        # Why the nodes must not run, once that is known.
        self.refusal: InputError | None = None
        self._links = links
        self._process: subprocess.Popen[bytes] | None = None
        # A file, since it must hold none of this process's pipes open, nor write to a dead one.
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self._began = time.monotonic()
        self._polled_at = self._started_at = -math.inf

    def poll(self) -> None:
        """Start the watchdog if it is needed and not running. Cheap enough for every callback."""
        now = time.monotonic()
        if now - self._polled_at < _POLL_SECONDS:
            return
        self._polled_at = now
        if now - self._began < DISCOVERY_SECONDS:
            self._check_stop_calls()
        if self._process is not None and self._process.poll() is not None:
            self._report_end(self._process.returncode)
            self._process = None
        is_needed = not all(link.is_relieved() for link in self._links)
        if is_needed and self._process is None and now - self._started_at >= _RESTART_SECONDS:
            self._started_at = now
            self._start()

    def close(self) -> None:
        self._output.close()

    def _check_stop_calls(self) -> None:
        try:
            for link in self._links:
                for call in link.settings.stop:
                    stop_call_type(link.node, call)
        except InputError as error:
            self.refusal = error

    def _start(self) -> None:
        command = [sys.executable, "-m", "bt_mission", "watchdog"]
        for link in self._links:
            command += ["--for-node", link.description()]
        command += [*ros_arguments(), "--ros-args", "--disable-stdout-logs"]
        # It imports what this process does, and nothing from the working directory.
        paths = {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONSAFEPATH": "1"}
        self._output.seek(0)
        self._output.truncate()
        # It inherits the block, so a SIGTERM waits until it can answer by stopping the robot.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            self._process = subprocess.Popen(
                command,
                env={**os.environ, **paths},
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[link.far_end.fileno() for link in self._links],
                # Out of reach of Ctrl-C, Ctrl-Z and a closed terminal.
                start_new_session=True,
            )
        except OSError as error:
            self._log_error(f"The watchdog cannot be started: {error}")
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _report_end(self, code: int) -> None:
        if code != 0:
            self._output.seek(0)
            lines = self._output.read().decode(errors="replace").strip().splitlines()
            self._log_error(": ".join([f"The watchdog ended with exit code {code}", *lines[-1:]]))

    def _log_error(self, text: str) -> None:
        for link in self._links:
            link.node.get_logger().error(printable(text))
