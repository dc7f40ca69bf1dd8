"""A process's ROS context, and its clean end on a signal."""

from __future__ import annotations

import atexit
import os
import signal
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from types import FrameType

import rclpy
from rclpy.exceptions import InvalidParameterTypeException
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from bt_mission.engine.errors import InputError, printable
from bt_mission.ros.rclpy_internals import given_parameters
from bt_mission.ros.transport.udp import prefer_udp

INTERRUPTED = 130
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# One Ctrl-C may arrive twice: from the terminal, and passed on by launch.
_SAME_KEYPRESS_SECONDS = 1.0
_NO_CONFIG_HERE = ". If this is the mission's configuration, give it with --config instead."
_arguments: list[str] = []


class StopSignals:
    """The signals that end a process. A second one, 1 s or more after the first, exits at once."""

    def __init__(self) -> None:
        self.received = ""
        self._received_at = 0.0
        for number in STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, self._take)
                # Python drops its handlers as it exits, just when launch may repeat a Ctrl-C.
                atexit.register(signal.signal, number, signal.SIG_IGN)
        # A mission node starts its watchdog with them blocked.
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)

    @property
    def reason(self) -> str:
        return f"interrupted by {self.received}" if self.received else ""

    def _take(self, number: int, _: FrameType | None) -> None:
        if not self.received:
            self.received, self._received_at = signal.Signals(number).name, time.monotonic()
        elif time.monotonic() - self._received_at >= _SAME_KEYPRESS_SECONDS:
            with suppress(OSError):
                os.write(2, b"Interrupted again: exiting without waiting for the robot to stop\n")
            os._exit(INTERRUPTED)


@contextmanager
def ros_context(ros_args: Sequence[str]) -> Iterator[None]:
    """Start ROS with these arguments, and shut it down afterwards. Raises InputError."""
    _arguments[:] = ros_args
    prefer_udp()
    try:
        # rclpy's own handler would shut the context down before any goal could be cancelled.
        rclpy.init(args=["bt-mission", *ros_args], signal_handler_options=SignalHandlerOptions.NO)
    except Exception as error:
        cause = str(error).split(", at ")[0]
        hint = _NO_CONFIG_HERE if "params file" in cause else ""
        raise InputError(f"ROS cannot start with these arguments: {cause.strip()}{hint}") from None
    try:
        yield
    except InvalidParameterTypeException as error:  # rclpy declares use_sim_time itself
        raise InputError(str(error)) from None
    finally:
        rclpy.try_shutdown()


def namespace_arguments(robots: Sequence[str]) -> list[list[str]]:
    """`cli_args` for each robot's node. A relative namespace goes below the one that ROS has."""
    probe = Node("mission", start_parameter_services=False, enable_rosout=False)
    parent = probe.get_namespace().rstrip("/")
    probe.destroy_node()
    namespaces = (robot if robot.startswith("/") else f"{parent}/{robot}" for robot in robots)
    # Only a node's own rule wins over the process's.
    return [["--ros-args", "-r", f"__ns:={namespace}"] for namespace in namespaces]


def ros_arguments() -> list[str]:
    """The arguments that `ros_context` was given. rclpy does not give them back."""
    return list(_arguments)


def warn_of_misplaced_keys(node: Node, config_keys: Collection[str]) -> None:
    """Warn of keys of the configuration that were given as ROS parameters, which nothing reads.

    It is no error, as a shared parameter file may mean another node by them.
    """
    undeclared = (name for name in given_parameters(node) if not node.has_parameter(name))
    names = sorted(name for name in undeclared if name.partition(".")[0] in config_keys)
    if not names:
        return
    listing = printable(", ".join(names[:5]))
    if len(names) > 5:
        listing += f" and {len(names) - 5} more"
    node.get_logger().warning(
        f"These ROS parameters are ignored: {listing}. They are keys of the configuration, so "
        "put them in a file of their own, and give it with --config (in a launch file, config:=)."
    )
