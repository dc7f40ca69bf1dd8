"""The process around mission nodes: ROS's context, the executor, and a clean end on a signal."""

from __future__ import annotations

import os
import signal
import threading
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
_POLL_SECONDS = 0.1
_ENDING = "the process is ending"


class StopSignals:
    """Notes the first signal. A further one, a second or more later, exits at once."""

    def __init__(self) -> None:
        self.received = ""
        self._received_at = 0.0
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, self._take)

    @property
    def reason(self) -> str:
        return f"interrupted by {self.received}" if self.received else ""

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

    def ending() -> str:
        return _ENDING if until() else ""

    if len(nodes) > 1:
        return spin_apart(nodes, signals, ending)
    try:
        _Spinner(nodes[0]).serve(lambda: signals.reason or ending())
    finally:
        nodes[0].close()


def spin_apart(
    nodes: Sequence[MissionNode], signals: StopSignals, ending: Callable[[], str]
) -> None:
    """As `spin`, but each node has a thread and an executor of its own.

    rclpy's cost for an event grows with all that its executor waits on, so one executor would
    make a fleet's cost quadratic. And so a mission that blocks or raises holds up no other.
    `ending` is called on this thread ten times a second, and gives a reason once it is time to.
    """
    why = ""
    threads = [
        threading.Thread(target=_Spinner(node).serve, args=(lambda: why,), daemon=True)
        for node in nodes
    ]
    for thread in threads:
        thread.start()
    try:
        while not why:
            time.sleep(_POLL_SECONDS)
            why = signals.reason or ending()
        deadline = time.monotonic() + _SHUTDOWN_SECONDS
        while any(node.busy for node in nodes) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            ending()
    finally:
        deadline = time.monotonic() + (1.0 if why else _SHUTDOWN_SECONDS + 1.0)
        why = why or _ENDING
        for node, thread in zip(nodes, threads, strict=True):
            thread.join(max(_POLL_SECONDS, deadline - time.monotonic()))
            if thread.is_alive():
                node.get_logger().error("A leaf is blocking, so this robot cannot be stopped")
            else:
                node.close()


class _Spinner:
    def __init__(self, node: MissionNode) -> None:
        self._node = node
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        self._reported_at = -_REPORT_SECONDS

    def serve(self, ending: Callable[[], str]) -> None:
        """Spin until `ending` gives a reason, and then until the robot has stopped."""
        why = ""
        try:
            while not (why := ending()):
                self._spin_once()
        finally:
            self._node.shut_down(why or _ENDING, _SHUTDOWN_SECONDS)
            deadline = time.monotonic() + _SHUTDOWN_SECONDS + 0.3
            while self._node.busy and time.monotonic() < deadline:
                self._spin_once()

    def _spin_once(self) -> None:
        """An exception in a callback, such as a plugin's, must not leave the robot driving."""
        try:
            self._executor.spin_once()
        except (Exception, SystemExit) as error:
            if not rclpy.ok():
                raise
            if time.monotonic() - self._reported_at >= _REPORT_SECONDS:
                self._reported_at = time.monotonic()
                self._node.get_logger().error(traceback.format_exc().rstrip())
            # A message that cannot be decoded never reached a callback, and harms nothing.
            mission = self._node.mission
            if mission is not None and not isinstance(error, UnicodeDecodeError):
                with self._node.without_ticks():
                    mission.crash(f"a ROS callback raised {type(error).__name__}: {error}")
