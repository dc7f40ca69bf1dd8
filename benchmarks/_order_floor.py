"""A robot's scripted servers, which keep their own account, and a master control's line to it."""

import json
import math
import socket
import time
from collections import defaultdict

from control_msgs.action import GripperCommand
from geometry_msgs.msg import TransformStamped
from nav2_msgs.action import NavigateThroughPoses
from paho.mqtt import client as mqtt
from sensor_msgs.msg import BatteryState
from tf2_msgs.msg import TFMessage

from support.broker import Broker
from support.scripted import SpinningNode

STEP_SECONDS = 0.02
_RESTING_SECONDS = 0.5
# As rcl does by default, so that a restarted client can still ask for a result.
_KEEP_SECONDS = 10


class Base:
    """Drives straight through the poses of its latest goal, also while no client lives.

    `track` has each position, and `goals` the arrival time and the points of each goal.
    """

    def __init__(self, spinning: SpinningNode, prefix: str = "") -> None:
        self.track, self.goals = [(0.0, 0.0)], []
        self._node, self._goal, self._ahead = spinning.node, None, []
        self._published_at = -math.inf
        self._tf = spinning.publisher(TFMessage, f"{prefix}tf")
        self._battery = spinning.publisher(BatteryState, f"{prefix}battery_state")
        name = f"{prefix}navigate_through_poses"
        spinning.action(NavigateThroughPoses, name, script=self._take, keep_results=_KEEP_SECONDS)

    def _take(self, goal) -> None:
        poses = getattr(goal.request.poses, "goals", goal.request.poses)
        points = [(each.pose.position.x, each.pose.position.y) for each in poses]
        self.goals.append((time.monotonic(), points))
        if self._goal is not None and not self._goal.ended:
            self._goal.end("abort")
        self._goal, self._ahead = goal, list(points)

    def step(self, metres: float) -> None:
        """Due on the servers' thread."""
        goal = self._goal
        moves = bool(self._ahead) and goal.handle is not None and not goal.cancel_requested
        if moves:
            self._advance(metres)
            feedback = NavigateThroughPoses.Feedback(number_of_poses_remaining=len(self._ahead))
            goal.handle.publish_feedback(feedback)
            if not self._ahead:
                goal.end()
        if moves or time.monotonic() - self._published_at > _RESTING_SECONDS:
            self._publish()

    def _advance(self, metres: float) -> None:
        here, target = self.track[-1], self._ahead[0]
        distance = math.dist(here, target)
        if distance <= metres:
            self.track.append(self._ahead.pop(0))
        else:
            pairs = zip(here, target, strict=True)
            self.track.append(tuple(a + (b - a) * metres / distance for a, b in pairs))

    def _publish(self) -> None:
        self._published_at = time.monotonic()
        pose = TransformStamped(child_frame_id="base_link")
        pose.header.frame_id, pose.header.stamp = "map", self._node.get_clock().now().to_msg()
        pose.transform.translation.x, pose.transform.translation.y = self.track[-1]
        self._tf.publish(TFMessage(transforms=[pose]))
        self._battery.publish(BatteryState(percentage=0.9, present=True))


class Tool:
    """The server behind the action `work`. A goal's position is its action's number."""

    MISSION = (
        '<SendGoal type="control_msgs/action/GripperCommand" action="tool" '
        'goal="command: {position: {number}}"/>'
    )

    def __init__(self, spinning: SpinningNode, base: Base) -> None:
        # For each action: when each of its goals came, where the robot was, and the goal.
        self.runs = defaultdict(list)
        self._base = base
        spinning.action(
            GripperCommand, "tool", script=self._take, runs_for=0.1, keep_results=_KEEP_SECONDS
        )

    def _take(self, goal) -> None:
        number = round(goal.request.command.position)
        self.runs[number].append((time.monotonic(), self._base.track[-1], goal))


class Line:
    """A master control's connection. It gives `take_state` each robot's name and state."""

    def __init__(self, broker: Broker, robots: str, take_state) -> None:
        self._client = client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)

        def subscribe(*_) -> None:
            client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            client.subscribe(f"uagv/v2/bt_mission/{robots}/state")

        def receive(_client, _data, message) -> None:
            take_state(message.topic.split("/")[3], json.loads(message.payload))

        client.on_connect, client.on_message = subscribe, receive
        client.reconnect_delay_set(0.2, 0.2)
        client.connect(broker.host, broker.port)
        client.loop_start()

    def send(self, robot: str, order: dict) -> None:
        self._client.publish(f"uagv/v2/bt_mission/{robot}/order", json.dumps(order))

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()
