"""What `reaction` compares with: drive again and again while the topic `go` is true.

`bare` acts in rclpy's callbacks. `py_trees` acts in a stock tree that a 10 Hz timer ticks, which
is how py_trees_ros works.
"""

import contextlib
import sys

import py_trees
import rclpy
from nav2_msgs.action import NavigateToPose
from py_trees.common import Status
from rclpy.action import ActionClient
from std_msgs.msg import Bool


class Driver:
    def __init__(self, node, at_once):
        self.go = self.busy = False
        self._at_once = at_once
        self._handle = None
        self._client = ActionClient(node, NavigateToPose, "navigate_to_pose")
        node.create_subscription(Bool, "go", self._take_go, 1)

    def drive(self):
        self.busy = True
        goal = NavigateToPose.Goal()
        goal.pose.header.frame_id, goal.pose.pose.position.x = "map", 1.0
        self._client.send_goal_async(goal).add_done_callback(self._take_handle)

    def cancel(self):
        if self._handle is not None:
            self._handle.cancel_goal_async()

    def _take_go(self, message):
        self.go = message.data
        if self._at_once and not self.go:
            self.cancel()
        elif self._at_once and not self.busy:
            self.drive()

    def _take_handle(self, future):
        self._handle = future.result()
        self._handle.get_result_async().add_done_callback(self._take_result)

    def _take_result(self, _):
        self.busy, self._handle = False, None
        if self._at_once and self.go:
            self.drive()


class Drive(py_trees.behaviour.Behaviour):
    def __init__(self, driver):
        super().__init__("drive")
        self._driver = driver

    def update(self):
        if not self._driver.busy:
            self._driver.drive()
        return Status.RUNNING

    def terminate(self, new_status):
        self._driver.cancel()


def main(kind):
    rclpy.init()
    node = rclpy.create_node(kind)
    driver = Driver(node, at_once=kind == "bare")
    if kind == "py_trees":
        root = py_trees.decorators.EternalGuard("go", Drive(driver), lambda: driver.go)
        node.create_timer(0.1, root.tick_once)
    with contextlib.suppress(KeyboardInterrupt):
        rclpy.spin(node)


if __name__ == "__main__":
    main(sys.argv[1])
