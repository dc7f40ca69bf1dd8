"""The panel's ROS node, served on Qt's thread.

rqt spins its own node on a pool of threads. With a node apart from that one, every callback runs
where the widgets live, and nothing needs a lock.
"""

from __future__ import annotations

import itertools
import os
import time
from collections.abc import Callable
from contextlib import suppress

from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.node import Node

from bt_mission.client.robot import Fleet, Robot
from bt_mission.ui.panel.qt import QObject, Qt, QTimer, Signal

_POLL_MILLISECONDS = 15
# However many messages are waiting, Qt gets its turn after this much processor time.
_SERVING_SECONDS = 0.05
_DISCOVERY_SECONDS = 0.5
_serial_numbers = itertools.count(1)


class Connection(QObject):
    # After a batch of messages, and twice a second so that silence is noticed.
    served = Signal()

    def __init__(self, context: Context, on_message: Callable[[Robot], None]) -> None:
        super().__init__()
        self._node = Node(
            f"bt_mission_panel_{os.getpid()}_{next(_serial_numbers)}",
            context=context,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self.namespace: str = self._node.get_namespace()
        self.fleet = Fleet(self._node, on_message)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self._node)
        self._discovered_at = 0.0
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer, timeout=self._serve)
        self._timer.start(_POLL_MILLISECONDS)

    def close(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
            self.fleet.close()
            self._executor.shutdown()
            self._node.destroy_node()

    def _serve(self) -> None:
        try:
            news = self._run_callbacks()
            if time.monotonic() - self._discovered_at >= _DISCOVERY_SECONDS:
                self._discovered_at, news = time.monotonic(), True
                self.fleet.discover()
            if news:
                self.served.emit()
        except Exception:
            # At Ctrl-C, rclpy shuts rqt's context down from another thread, and rqt's own
            # handler may close the panel between any two lines.
            if self._timer.isActive() and self._node.context.ok():
                raise

    def _run_callbacks(self) -> bool:
        deadline, ran = time.thread_time() + _SERVING_SECONDS, False
        while time.thread_time() < deadline and self._run_round():
            ran = True
        return ran

    def _run_round(self) -> bool:
        """Take one message from each topic that has any, and say whether there was one."""
        ran = False
        with suppress(TimeoutException):
            while True:
                callback = self._executor.wait_for_ready_callbacks(timeout_sec=0)[0]
                callback()
                callback.result()  # Raises what the callback raised.
                ran = True
        return ran
