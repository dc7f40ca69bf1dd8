"""Gazebo behind the same robots as the built-in simulator."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import BatteryState, JointState
from std_msgs.msg import Bool, Float64

from bt_mission.engine.errors import InputError
from bt_mission.portable.gazebo import Gazebo
from bt_mission.ros.transport.qos import advertise, subscribe
from bt_mission.sim import messages
from bt_mission.sim.body import (
    CHARGING_RATE,
    CONTROL_PERIOD,
    CUBE_SIZE,
    MAX_GAP,
    REACH,
    Body,
    Velocity,
    between_fingers,
)
from bt_mission.sim.gazebo.rooms import Room, lay_out
from bt_mission.sim.gazebo.server import Server
from bt_mission.sim.geometry import Capsule, Pose, move_towards
from bt_mission.sim.messages import LATEST, QUEUED
from bt_mission.sim.robot import Robot
from bt_mission.sim.world import World

_FINGER_SPEED, _LIFT_SPEED = 0.15, 0.1
_REPEAT_PERIOD = 1.0

_LEAD = 2.5 * CONTROL_PERIOD  # how far the physics may run ahead of the controllers
_START_TIMEOUT, _SILENCE = 120.0, 0.5


class _Command:
    """A topic to Gazebo. Sent when it changes, and now and then in case the bridge missed it."""

    def __init__(self, node: Node, message_type: Any, topic: str) -> None:
        self._publisher = advertise(node, message_type, f"gazebo/{topic}", QUEUED)
        self._sent: tuple[Any, float] = (None, 0.0)

    def send(self, message: Any, now: float) -> None:
        if message != self._sent[0] or abs(now - self._sent[1]) > _REPEAT_PERIOD:
            self._sent = (message, now)
            self._publisher.publish(message)

    def forget(self) -> None:
        self._sent = (None, 0.0)


class GazeboBody(Body):
    """A robot in Gazebo, reached through the topics of config/gazebo_bridge.yaml.

    It calls `on_step` for each odometry message, and then sends what that has asked of it.
    """

    def __init__(
        self,
        node: Node,
        room: Room,
        server: Callable[[], Server],
        on_step: Callable[[], None],
    ) -> None:
        super().__init__(room.world.start, room.world.objects)
        self.gap = self.battery = 0.0
        self._on_step = on_step
        self.await_readings()
        self._room = room
        self._server = server
        # Gazebo's battery cannot be set. So a sag is taken off its reading, until charging ends it.
        self._charge = self._sag = 0.0
        self._servo_gap = self._servo_lift = 0.0
        self._wheels = _Command(node, Twist, "cmd_vel")
        self._fingers = _Command(node, Float64, "fingers")
        self._lift = _Command(node, Float64, "lift")
        self._start_charging = _Command(node, Bool, "start_charging")
        self._stop_charging = _Command(node, Bool, "stop_charging")
        subscribe(node, Odometry, "gazebo/odometry", self._on_odometry, LATEST)
        subscribe(node, JointState, "gazebo/joint_states", self._on_joints, LATEST)
        subscribe(node, BatteryState, "gazebo/battery", self._on_battery, LATEST)
        for name in self.objects:
            subscribe(
                node, PoseStamped, f"gazebo/objects/{name}", partial(self._on_object, name), LATEST
            )

    def await_readings(self) -> None:
        """`awaited` names what Gazebo has still to report."""
        self.awaited = {"odometry", "battery", "gripper", *self.objects}

    def move_object(self, name: str, pose: Pose) -> None:
        self.stop_wheels()
        self._place({name: (pose, CUBE_SIZE / 2)})

    def move_robot(self, pose: Pose) -> None:
        self.stop_wheels()
        models = {"rover": (pose, 0.0)}
        if self.holding is not None:
            models[self.holding] = (pose.ahead(REACH), CUBE_SIZE / 2 + self.lift)
        self._place(models)

    def set_battery(self, level: float) -> None:
        self._sag = max(self._charge - level, 0.0)
        self.battery = self._charge - self._sag

    def add_obstacle(self, obstacle: Capsule) -> None:
        self.stop_wheels()
        pose = self._room.to_gazebo(Pose(*obstacle.a))
        self._server().add_obstacle(self._model_of(obstacle), pose, obstacle.radius)
        super().add_obstacle(obstacle)

    def remove_obstacle(self, obstacle: Capsule) -> None:
        self.stop_wheels()
        self._server().remove(self._model_of(obstacle))
        super().remove_obstacle(obstacle)

    def stop_wheels(self) -> None:
        self._wheels.send(Twist(), self.time)

    def _place(self, models: dict[str, tuple[Pose, float]]) -> None:
        room = self._room
        self._server().place(
            {room.prefix + name: (room.to_gazebo(at), z) for name, (at, z) in models.items()}
        )

    def _model_of(self, obstacle: Capsule) -> str:
        # No object's name has a hyphen.
        return f"{self._room.prefix}obstacle-{hash(obstacle) % 2**32:08x}"

    def _on_odometry(self, message: Odometry) -> None:
        twist = message.twist.twist
        self.time = messages.to_seconds(message.header.stamp)
        self.pose = self._in_room(message.pose.pose)
        self.velocity = Velocity(twist.linear.x, twist.angular.z)
        self.awaited.discard("odometry")
        self._on_step()
        self._send_commands()

    def _send_commands(self) -> None:
        twist = Twist()
        twist.linear.x, twist.angular.z = map(float, self._wanted_velocity)
        self._wheels.send(twist, self.time)
        # The servos' targets move gradually, or the fingers would knock the cube away.
        finger_step, lift_step = _FINGER_SPEED * CONTROL_PERIOD, _LIFT_SPEED * CONTROL_PERIOD
        self._servo_gap = move_towards(self._servo_gap, self.wanted_gap, finger_step)
        self._servo_lift = move_towards(self._servo_lift, self._wanted_lift, lift_step)
        self._fingers.send(Float64(data=self._servo_gap / 2), self.time)
        self._lift.send(Float64(data=self._servo_lift), self.time)
        if self._charging:
            self._sag = move_towards(self._sag, 0.0, CHARGING_RATE * CONTROL_PERIOD)
            self._start_charging.send(Bool(data=True), self.time)
            self._stop_charging.forget()
        else:
            self._stop_charging.send(Bool(data=True), self.time)
            self._start_charging.forget()

    def _on_joints(self, message: JointState) -> None:
        joints = dict(zip(message.name, message.position, strict=True))
        self.gap = max(0.0, joints["left_finger_joint"] + joints["right_finger_joint"])
        self.lift = joints["lift"]
        # The fingers start closed, so their opening shows that commands get through.
        if math.isclose(self.gap, MAX_GAP, abs_tol=0.002):
            self.awaited.discard("gripper")
        is_closing, is_cube_wide = self.wanted_gap < CUBE_SIZE, 0.8 < self.gap / CUBE_SIZE < 1.4
        if not (is_closing and is_cube_wide):
            self.holding = None
        elif self.holding is None:
            cubes = self.objects.items()
            gripped = (name for name, cube in cubes if between_fingers(self.pose, self.gap, cube))
            self.holding = next(gripped, None)

    def _on_battery(self, message: BatteryState) -> None:
        self._charge = min(max(message.percentage / 100, 0.0), 1.0)
        self.battery = max(self._charge - self._sag, 0.0)
        self.awaited.discard("battery")

    def _on_object(self, name: str, message: PoseStamped) -> None:
        self.objects[name] = self._in_room(message.pose)
        self.awaited.discard(name)

    def _in_room(self, pose: Any) -> Pose:
        return self._room.from_gazebo(messages.to_pose(pose.position, pose.orientation))


class GazeboSimulator:
    """One Gazebo with a room for each robot. A robot's odometry sets the beat of its control."""

    def __init__(
        self,
        nodes: Sequence[Node],
        worlds: Sequence[World],
        gazebo: Gazebo,
        speed: float,
        gui: bool,
        ros_args: Sequence[str],
    ) -> None:
        rooms = lay_out(worlds, [node.get_namespace() for node in nodes])
        self._logger = nodes[0].get_logger()
        self._make_server = partial(Server, gazebo, rooms, gui, ros_args)
        self._speed = speed
        self._started = self._stepped = time.monotonic()
        self._start(paced=gazebo.runs_python_systems)
        self._bodies: list[GazeboBody] = []
        self.robots: list[Robot] = []
        for index, (node, room) in enumerate(zip(nodes, rooms, strict=True)):
            # The server may yet be replaced.
            body = GazeboBody(node, room, lambda: self._server, partial(self._step, index))
            self._bodies.append(body)
            self.robots.append(Robot(node, body, room.world, len(nodes)))

    @property
    def time(self) -> float:
        return min(body.time for body in self._bodies)

    @property
    def ready(self) -> bool:
        return not (self._awaiting_pacer or any(body.awaited for body in self._bodies))

    def advance(self) -> None:
        self._server.check()
        if self._awaiting_pacer and self.time > 0.0:
            self._confirm_pacer()
        now = time.monotonic()
        if not self.ready and now - self._started > _START_TIMEOUT:
            awaited = ", ".join(sorted(set().union(*(body.awaited for body in self._bodies))))
            raise InputError(
                f"Gazebo has reported nothing of {awaited} in {_START_TIMEOUT:.0f} s."
                f"{self._server.last_words()}"
            )
        if self.ready and now - self._stepped > _SILENCE:
            # Paused, or odometry was lost: then it takes a little more time to get new odometry.
            self._stepped = now
            for body in self._bodies:
                body.stop_wheels()
            self._server.allow(self.time + 2 * _LEAD)

    def close(self) -> None:
        self._server.close()

    def _start(self, paced: bool) -> None:
        if not paced:
            self._logger.warning(
                "This Gazebo cannot run Python systems, so it cannot be made to wait for the "
                "robot's controller. It runs no faster than real time."
            )
        self._server = self._make_server(self._speed if paced else min(self._speed, 1.0), paced)
        self._awaiting_pacer = paced
        self._logger.info(f"Gazebo is starting with GZ_PARTITION={self._server.partition}")

    def _confirm_pacer(self) -> None:
        self._awaiting_pacer = False
        if not self._server.has_pacer:
            self._server.close()
            self._start(paced=False)
            for body in self._bodies:
                body.await_readings()

    def _step(self, index: int) -> None:
        if not self.ready:
            return
        robot = self.robots[index]
        self._stepped = time.monotonic()
        robot.notice_cancels()
        robot.control()
        robot.publish_changes()
        self._server.allow(self.time + _LEAD)
