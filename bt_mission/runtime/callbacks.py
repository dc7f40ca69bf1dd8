"""An executor that goes on after a callback that raises, or a message that cannot be read."""

from __future__ import annotations

import math
import time
import traceback
from collections import deque
from collections.abc import Sequence
from inspect import iscoroutinefunction, isroutine
from typing import Any

import rclpy
from rclpy.client import Client
from rclpy.executors import SingleThreadedExecutor

from bt_mission.ros.transport.topics import dropped
from bt_mission.runtime.node import MissionNode
from bt_mission.runtime.output import printable_lines

_REPORT_SECONDS = 5.0


class MissionExecutor(SingleThreadedExecutor):
    """Knows whose callback it is running, so that an exception fails only that mission."""

    def __init__(self, nodes: Sequence[MissionNode]) -> None:
        super().__init__()
        self._serving = nodes[0]
        self._entity: Any = None
        self._reply_tasks: deque[Any] = deque()
        self._mission_nodes = set(nodes)
        self._reported_at: dict[tuple[MissionNode, str], float] = {}
        for node in nodes:
            self.add_node(node)

    def serve_once(self) -> None:
        """An exception in a callback, such as a plugin's, must not leave the robot driving."""
        self._entity = None
        try:
            self.spin_once()
            self._serve_reply()
        except (Exception, SystemExit) as error:
            if not rclpy.ok():
                raise
            # rclpy clears this between taking a message and calling its callback.
            if getattr(self._entity, "_executor_event", False):
                self._drop_message(self._entity, error)
            else:
                self._report("", traceback.format_exc().rstrip())
                self._serving.runner.crash(f"a ROS callback raised {type(error).__name__}: {error}")

    def wait_for_ready_callbacks(self, *args: Any, **kwargs: Any) -> Any:
        handler, self._entity, node = super().wait_for_ready_callbacks(*args, **kwargs)
        owner = getattr(handler, "mission_node", node)
        if owner in self._mission_nodes:
            self._serving = owner
        return handler, self._entity, node

    def create_task(self, callback: Any, *args: Any, **kwargs: Any) -> Any:
        """A future's callback is a task, which rclpy gives no node."""
        task = super().create_task(callback, *args, **kwargs)
        task.mission_node = self._serving
        if (
            isinstance(self._entity, Client)
            and isroutine(callback)
            and not iscoroutinefunction(callback)
        ):
            self._reply_tasks.append(task)
        return task

    def _serve_reply(self) -> None:
        """Run a reply's callbacks now. rclpy would first go through all its entities again."""
        self._entity = None
        while self._reply_tasks:
            task = self._reply_tasks.popleft()
            self._serving = task.mission_node
            task()
            task.result()

    def _drop_message(self, entity: Any, error: BaseException) -> None:
        """rclpy leaves the entity and its callback group taken, which would freeze the node."""
        entity._executor_event = False
        entity.callback_group.ending_execution(entity)
        names = (getattr(entity, each, "") for each in ("topic_name", "srv_name", "_action_name"))
        name = next(filter(None, names), type(entity).__name__)
        self._report(name, dropped(name, error))

    def _report(self, subject: str, text: str) -> None:
        key, now = (self._serving, subject), time.monotonic()
        if now - self._reported_at.get(key, -math.inf) >= _REPORT_SECONDS:
            self._reported_at[key] = now
            self._serving.get_logger().error(printable_lines(text))
