"""A node that a terminal view reads between two pictures."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter

from bt_mission.client.robot import Fleet, Robot

_LONGEST_READ = 0.2
# One idle turn only ends the executor's batch; the second shows that nothing more has come.
_IDLE_TURNS = 2


class Follower:
    """Takes messages in batches, since each wait of rclpy's costs in proportion to the fleet."""

    def __init__(self, name: str, on_change: Callable[[Robot], None]) -> None:
        self.node = Node(
            f"{name}_{os.getpid()}",
            start_parameter_services=False,
            enable_rosout=False,
            parameter_overrides=[Parameter("use_sim_time", value=False)],
        )
        self.fleet = Fleet(self.node, self.counted(on_change))
        self._taken = 0
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)

    def counted(self, callback: Callable[[Any], None]) -> Callable[[Any], None]:
        """Wraps the callback of any subscription that `read` is to empty."""

        def count(message: Any) -> None:
            self._taken += 1
            callback(message)

        return count

    def read(self) -> None:
        """Take what has arrived."""
        deadline, idle = time.monotonic() + _LONGEST_READ, 0
        while idle < _IDLE_TURNS and time.monotonic() < deadline:
            before = self._progress()
            self._executor.spin_once(timeout_sec=0)
            idle = idle + 1 if self._progress() == before else 0

    def close(self) -> None:
        self._executor.shutdown()
        self.node.destroy_node()

    def _progress(self) -> int:
        return self._taken + sum(robot.malformed for robot in self.fleet.robots.values())
