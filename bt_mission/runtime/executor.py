"""The process around mission nodes: ROS's context, the executor, and a clean end on a signal."""

from __future__ import annotations

import atexit
import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from types import FrameType

import rclpy
from rclpy.exceptions import InvalidParameterTypeException
from rclpy.signals import SignalHandlerOptions

from bt_mission.engine.errors import InputError
from bt_mission.ros.transport.udp import prefer_udp
from bt_mission.runtime.blocking import BlockingWatch
from bt_mission.runtime.callbacks import MissionExecutor
from bt_mission.runtime.left_goals import left_goal_may_end
from bt_mission.runtime.node import MissionNode

INTERRUPTED = 130
# launch sends SIGTERM 5 s after SIGINT.
_SHUTDOWN_SECONDS = 4.0
# One Ctrl-C may arrive twice: from the terminal, and passed on by launch.
_SAME_KEYPRESS_SECONDS = 1.0
_NO_CONFIG_HERE = ". If this is the mission's configuration, give it with --config instead."


class StopSignals:
    """Notes the first signal. A further one, a second or more later, exits at once."""

    def __init__(self) -> None:
        self.received = ""
        self._received_at = 0.0
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, self._take)
                # Python drops its handlers as it exits, just when launch may repeat a Ctrl-C.
                atexit.register(signal.signal, number, signal.SIG_IGN)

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


def _is_stopping(node: MissionNode) -> bool:
    """A goal that an earlier process left may have no mission to wait for it."""
    return node.busy or left_goal_may_end(node.runner.connections)


def spin(
    nodes: Sequence[MissionNode], signals: StopSignals, until: Callable[[], bool | str]
) -> None:
    """Serve the nodes until a signal or `until()`; then stop their robots, and close them.

    `until` may give the reason as a text. Several nodes share this one thread, so that neither
    plugins nor py_trees' global blackboard need a lock.
    """
    executor = MissionExecutor(nodes)
    watch = BlockingWatch([node.runner for node in nodes])
    ending: bool | str = False
    try:
        while not (ending := signals.reason or until()):
            executor.serve_once()
    finally:
        why = ending if isinstance(ending, str) else "the process is ending"
        for node in nodes:
            node.runner.shut_down(why, _SHUTDOWN_SECONDS)
        deadline = time.monotonic() + _SHUTDOWN_SECONDS + 0.3
        while any(map(_is_stopping, nodes)) and time.monotonic() < deadline:
            executor.serve_once()
        watch.close()
        executor.shutdown(timeout_sec=0)
        for node in nodes:
            node.close()
