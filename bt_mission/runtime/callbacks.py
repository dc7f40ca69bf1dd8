"""An executor that goes on after a callback that raises, or a message that cannot be read."""

from __future__ import annotations

import math
import time
import traceback
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import rclpy
from rclpy.executors import SingleThreadedExecutor

from bt_mission.ros.rclpy_internals import release_after_failed_take
from bt_mission.ros.transport.inbox import dropped
from bt_mission.runtime.node import MissionNode
from bt_mission.runtime.output import printable_lines

_REPORT_SECONDS = 5.0


class MissionExecutor(SingleThreadedExecutor):
    """An executor that knows whose callback it runs, so that an exception fails only that mission.

    It runs what rclpy hands out, and nothing else. The order of that differs between releases.
    """

    def __init__(self, nodes: Sequence[MissionNode]) -> None:
        super().__init__()
        self._mission_nodes = set(nodes)
        self._serving = nodes[0]
        self._task_owners: WeakKeyDictionary[Any, MissionNode] = WeakKeyDictionary()
        # Coroutine callbacks that wait. Newer releases of rclpy resume one inside another task.
        self._awaiting: dict[Any, MissionNode] = {}
        self._reported_at: dict[tuple[MissionNode, str], float] = {}
        for node in nodes:
            self.add_node(node)

    def serve_once(self) -> None:
        """Run one callback. An exception in it, such as a plugin's, stops that robot."""
        entity = None
        try:
            task, entity, node = self.wait_for_ready_callbacks()
            if node in self._mission_nodes:
                self._serving = node
            else:
                self._serving = self._task_owners.get(task, self._serving)
            task()
            self._awaiting[task] = self._serving
            self._raise_errors_of_ended_tasks()
        except (Exception, SystemExit) as error:
            if not rclpy.ok():
                raise
            if name := release_after_failed_take(entity):
                self._report(name, dropped(name, error))
            else:
                self._report("", traceback.format_exc().rstrip())
                self._serving.runner.crash(f"a ROS callback raised {type(error).__name__}: {error}")

    def create_task(self, callback: Any, *args: Any, **kwargs: Any) -> Any:
        """Note whose task this is: rclpy gives the callback of a future no node."""
        task = super().create_task(callback, *args, **kwargs)
        self._task_owners[task] = self._serving
        return task

    def _raise_errors_of_ended_tasks(self) -> None:
        for task in list(self._awaiting):
            if task.done():
                self._serving = self._awaiting.pop(task)
                task.result()

    def _report(self, subject: str, text: str) -> None:
        key, now = (self._serving, subject), time.monotonic()
        if now - self._reported_at.get(key, -math.inf) >= _REPORT_SECONDS:
            self._reported_at[key] = now
            self._serving.get_logger().error(printable_lines(text))
