"""The process around mission nodes: ROS's context, the executor, and a clean end on a signal."""

from __future__ import annotations

import os
import signal
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import FrameType

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from bt_mission.engine.errors import InputError
from bt_mission.ros.node import MissionNode

INTERRUPTED = 130
# launch sends SIGTERM 5 s after SIGINT.
_SHUTDOWN_SECONDS = 4.0
# One Ctrl-C may arrive twice: from the terminal, and passed on by launch.
_SAME_KEYPRESS_SECONDS = 1.0
_REPORT_SECONDS = 5.0


class StopSignals:
    """Notes the first signal. A further one, a second or more later, exits at once."""

    def __init__(self) -> None:
        self.received = ""
        self._received_at = 0.0
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, self._take)

    def _take(self, number: int, _: FrameType | None) -> None:
        if not self.received:
            self.received, self._received_at = signal.Signals(number).name, time.monotonic()
        elif time.monotonic() - self._received_at >= _SAME_KEYPRESS_SECONDS:
            os.write(2, b"Interrupted again: exiting without waiting for the robot to stop\n")
            os._exit(INTERRUPTED)


@contextmanager
def ros_context(ros_args: Sequence[str]) -> Iterator[None]:
    try:
        # rclpy's own handler would shut the context down before any goal could be cancelled.
        rclpy.init(args=["bt-mission", *ros_args], signal_handler_options=SignalHandlerOptions.NO)
    except Exception as error:
        cause = str(error).split(", at ")[0]
        raise InputError(f"ROS cannot start with these arguments: {cause}") from None
    try:
        yield
    finally:
        rclpy.try_shutdown()


def spin(nodes: Sequence[MissionNode], signals: StopSignals, until: Callable[[], bool]) -> None:
    """Serve the nodes until `until()` or a signal; then stop their robots, and close them."""
    spinner = _Spinner(nodes)
    try:
        while not signals.received and not until():
            spinner.spin_once()
    finally:
        why = f"interrupted by {signals.received}" if signals.received else "the process is ending"
        for node in nodes:
            node.shut_down(why, _SHUTDOWN_SECONDS)
        deadline = time.monotonic() + _SHUTDOWN_SECONDS + 0.3
        while any(node.busy for node in nodes) and time.monotonic() < deadline:
            spinner.spin_once()
        for node in nodes:
            node.close()


class _Spinner:
    def __init__(self, nodes: Sequence[MissionNode]) -> None:
        self._nodes = nodes
        self._executor = SingleThreadedExecutor()
        self._reported_at = -_REPORT_SECONDS
        for node in nodes:
            self._executor.add_node(node)

    def spin_once(self) -> None:
        """An exception in a callback, such as a plugin's, must not leave the robot driving."""
        try:
            self._executor.spin_once()
        except Exception as error:
            if not rclpy.ok():
                raise
            if time.monotonic() - self._reported_at >= _REPORT_SECONDS:
                self._reported_at = time.monotonic()
                self._nodes[0].get_logger().error(traceback.format_exc().rstrip())
            # A message that cannot be decoded never reached a callback, and harms nothing.
            if len(self._nodes) == 1 and not isinstance(error, UnicodeDecodeError):
                mission = self._nodes[0].mission
                if mission is not None:
                    mission.crash(f"a ROS callback raised {type(error).__name__}: {error}")
