"""The process around mission nodes: ROS's context, the executor, and a clean end on a signal."""

from __future__ import annotations

import os
import signal
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import Any

import rclpy
from rclpy.exceptions import InvalidParameterTypeException
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from bt_mission.engine.errors import InputError
from bt_mission.runtime.node import MissionNode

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
    except InvalidParameterTypeException as error:  # rclpy declares use_sim_time itself
        raise InputError(str(error)) from None
    finally:
        rclpy.try_shutdown()


def spin(
    nodes: Sequence[MissionNode], signals: StopSignals, until: Callable[[], bool | str]
) -> None:
    """Serve the nodes until a signal or `until()`; then stop their robots, and close them.

    `until` may give the reason as a text. Several nodes share this one thread, so that neither
    plugins nor py_trees' global blackboard need a lock.
    """
    executor = _Executor(nodes)
    ending: bool | str = False
    try:
        while not (ending := signals.reason or until()):
            executor.serve_once()
    finally:
        why = ending if isinstance(ending, str) else "the process is ending"
        for node in nodes:
            node.shut_down(why, _SHUTDOWN_SECONDS)
        deadline = time.monotonic() + _SHUTDOWN_SECONDS + 0.3
        while any(node.busy for node in nodes) and time.monotonic() < deadline:
            executor.serve_once()
        executor.shutdown(timeout_sec=0)
        for node in nodes:
            node.close()


class _Executor(SingleThreadedExecutor):
    """Knows whose callback it is running, so that an exception fails only that mission."""

    def __init__(self, nodes: Sequence[MissionNode]) -> None:
        super().__init__()
        self._serving = nodes[0]
        self._mission_nodes = set(nodes)
        self._reported_at: dict[MissionNode, float] = {}
        for node in nodes:
            self.add_node(node)

    def serve_once(self) -> None:
        """An exception in a callback, such as a plugin's, must not leave the robot driving."""
        try:
            self.spin_once()
        except (Exception, SystemExit) as error:
            if not rclpy.ok():
                raise
            node, now = self._serving, time.monotonic()
            if now - self._reported_at.get(node, -_REPORT_SECONDS) >= _REPORT_SECONDS:
                self._reported_at[node] = now
                node.get_logger().error(traceback.format_exc().rstrip())
            # A message that cannot be decoded never reached a callback, and harms nothing.
            if node.mission is not None and not isinstance(error, UnicodeDecodeError):
                with node.without_ticks():
                    node.mission.crash(f"a ROS callback raised {type(error).__name__}: {error}")

    def wait_for_ready_callbacks(self, *args: Any, **kwargs: Any) -> Any:
        handler, entity, node = super().wait_for_ready_callbacks(*args, **kwargs)
        owner = getattr(handler, "mission_node", node)
        if owner in self._mission_nodes:
            self._serving = owner
        return handler, entity, node

    def create_task(self, *args: Any, **kwargs: Any) -> Any:
        """A future's callback is a task, which rclpy gives no node."""
        task = super().create_task(*args, **kwargs)
        task.mission_node = self._serving
        return task
