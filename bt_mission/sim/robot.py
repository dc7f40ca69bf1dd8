"""One simulated robot's ROS interface and its own account, the same on either simulator."""

import json
import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, TransformStamped, Twist
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import BatteryState, JointState
from std_msgs.msg import String

from bt_mission.engine.errors import InputError, suggest
from bt_mission.ros.transport.qos import LATCHED, advertise, subscribe
from bt_mission.sim import messages
from bt_mission.sim.body import MAX_SPEED, MAX_TURN_RATE, STOP, Body, Velocity
from bt_mission.sim.fault_server import FaultServer
from bt_mission.sim.faults import Faults, RandomFaults
from bt_mission.sim.geometry import Pose, clamp
from bt_mission.sim.messages import LATEST, QUEUED
from bt_mission.sim.nav2_servers import Nav2Stack
from bt_mission.sim.referee import Referee
from bt_mission.sim.servers import GripperServer, ServerProcess, TaskServer
from bt_mission.sim.visualization import Display
from bt_mission.sim.world import World

COMMAND_TIMEOUT = 0.5
_FULL_RATE_ROBOTS = 4


class Throttled:
    """Calls a function at most once a period of wall time, however fast the simulation runs."""

    def __init__(self, period: float, function: Callable[[], None]) -> None:
        self._period = period
        self._function = function
        self._due = 0.0

    def __call__(self) -> None:
        now = time.monotonic()
        if now >= self._due:
            self._due = max(self._due + self._period, now + self._period / 2)
            self._function()


class Robot:
    """One robot's servers and topics, on a body.

    Call `control` once a control period of simulated time, and `publish` often in wall time.
    """

    def __init__(self, node: Node, body: Body, world: World, fleet_size: int = 1) -> None:
        self._logger = node.get_logger()
        self._body = body
        self._world = world
        self._referee = Referee(body, world)
        self._navigation = ServerProcess(partial(Nav2Stack, node, body, world, fleet_size > 1))
        self._gripper = ServerProcess(partial(GripperServer, node, body))
        processes: dict[str, ServerProcess[Any]] = {
            "navigation": self._navigation,
            "gripper": self._gripper,
        }
        self._faults = Faults(
            body, world, self._referee, processes, self._route, self._logger.warning
        )
        self._fault_server = FaultServer(node, self._faults)
        self._faults_updated_at = body.time
        self._has_worked = False
        self._command, self._commanded_at = STOP, 0.0
        self._charging = False
        self._closed = False
        self._published_counts: dict[str, Any] = {}
        self._odometry = advertise(node, Odometry, "odom", QUEUED)
        self._joints = advertise(node, JointState, "joint_states", QUEUED)
        self._battery = advertise(node, BatteryState, "battery_state", QUEUED)
        self._state = advertise(node, String, "sim/state", LATCHED)
        self._objects = {
            name: advertise(node, PoseStamped, f"objects/{name}/pose", LATCHED)
            for name in world.objects
        }
        subscribe(node, Twist, "cmd_vel", self._on_command, LATEST)
        subscribe(node, TransformStamped, "sim/move_object", self._on_move_object, QUEUED)
        subscribe(node, PoseWithCovarianceStamped, "initialpose", self._on_initial_pose, QUEUED)
        slower = max(1.0, fleet_size / _FULL_RATE_ROBOTS)
        display = self._display = Display(node, body, world)
        self._periodic = [
            Throttled(0.05 * slower, self._publish_readings),
            Throttled(0.25 * min(slower, 3.0), lambda: display.publish_scene(self._route())),
            Throttled(0.1 * min(slower, 3.0), self._publish_battery),
            Throttled(0.2 * slower, self._publish_feedback),
            Throttled(0.2 * slower, self._publish_state),
            Throttled(0.5 * slower, self._publish_objects),
            Throttled(0.5 * min(slower, 3.0), self._serve_more),
        ]

    @property
    def servers(self) -> list[TaskServer[Any]]:
        """Those that work."""
        navigation, gripper = self._navigation.working, self._gripper.working
        servers: list[TaskServer[Any]] = [*navigation.servers] if navigation else []
        return [*servers, gripper] if gripper else servers

    @property
    def may_show_navigation(self) -> bool:
        """Whether a navigation server on the graph may be this robot's."""
        return self._navigation.may_be_on_graph

    @property
    def busy(self) -> bool:
        return not self._body.velocity.at_rest or any(server.busy for server in self.servers)

    def control(self) -> None:
        body = self._body
        if self._closed or not 0.0 <= body.time - self._commanded_at < COMMAND_TIMEOUT:
            self._command = STOP
        navigation = self._navigation.working
        if navigation is None or not navigation.busy:
            body.drive(self._command)
        for server in self.servers:
            if server.busy:
                self._has_worked = True
                server.step()
                if not server.busy:
                    # Before the result. At a high speed, the last ones are from far before the end.
                    self._publish_readings()
        self._charging = body.velocity.at_rest and self._world.at_dock(body.pose)
        body.set_charging(self._charging)
        self._referee.observe()

    def update_faults(self, at_random: RandomFaults | None) -> None:
        """Inject faults, and let them pass. Raises InputError if the simulator is lost.

        Call it first in a frame. The executor then has no task left for a server that is to die.
        """
        if self._closed:
            return
        elapsed, self._faults_updated_at = (
            self._body.time - self._faults_updated_at,
            self._body.time,
        )
        events = self._referee.event_count
        self._faults.update()
        self._fault_server.serve()
        is_resting = not self.busy and (self._charging or not self._has_worked)
        if at_random is not None and not is_resting:
            at_random.advance(elapsed, self._faults)
        if self._referee.event_count != events:
            # At a high speed, the next ones would be simulated seconds late.
            self._publish_readings()
            self._publish_battery()

    def notice_cancels(self) -> None:
        for server in self.servers:
            server.notice_cancel()

    def publish(self) -> None:
        self.publish_changes()
        for publish in self._periodic:
            publish()

    def publish_changes(self) -> None:
        counts = self._referee.counts()
        if counts != self._published_counts:
            self._published_counts = counts
            self._publish_objects()
            self._publish_state()

    def close(self) -> None:
        """Take no more orders, and brake."""
        self._closed = True
        self._navigation.thaw()
        self._gripper.thaw()
        for server in self.servers:
            server.close()

    def abandon(self, cause: str) -> None:
        """End the goals that are left, and publish the last state."""
        self.close()
        for server in self.servers:
            server.abandon(cause)
        self._body.drive(STOP)
        self._publish_state()

    def _serve_more(self) -> None:
        if not self._closed and (navigation := self._navigation.working):
            navigation.serve_more()

    def _route(self) -> list[Pose]:
        navigation = self._navigation.working
        return navigation.route if navigation else []

    def _on_command(self, twist: Twist) -> None:
        linear, angular = twist.linear.x, twist.angular.z
        if not (math.isfinite(linear) and math.isfinite(angular)):
            linear = angular = 0.0
        self._command = Velocity(clamp(linear, MAX_SPEED), clamp(angular, MAX_TURN_RATE))
        self._commanded_at = self._body.time

    def _on_initial_pose(self, estimate: PoseWithCovarianceStamped) -> None:
        """The localization is perfect, so the robot is put where it is said to be."""
        pose = messages.to_pose(estimate.pose.pose.position, estimate.pose.pose.orientation)
        try:
            if not (all(map(math.isfinite, pose)) and self._world.fits(pose)):
                raise InputError(f"there is no room for it at {tuple(pose)}")
            self._body.move_robot(pose)
        except InputError as error:
            self._logger.error(f"Cannot move the robot: {error}")

    def _on_move_object(self, request: TransformStamped) -> None:
        name = request.child_frame_id
        pose = messages.to_pose(request.transform.translation, request.transform.rotation)
        if name not in self._objects:
            self._logger.error(f"There is no object '{name}'.{suggest(name, self._objects)}")
        elif not (self._world.contains(pose) and math.isfinite(pose.yaw)):
            self._logger.error(f"Cannot move '{name}': {tuple(pose)} is no pose in the room.")
        else:
            self._referee.observe()
            try:
                self._body.move_object(name, pose)
                self._referee.note_moved(name, pose.point)
            except InputError as error:
                self._logger.error(str(error))
            self._publish_objects()

    def _publish_readings(self) -> None:
        self._display.publish_transform()
        if self._joints.get_subscription_count():
            self._joints.publish(messages.joint_state(self._body))
        if self._odometry.get_subscription_count():
            self._odometry.publish(messages.odometry(self._body))

    def _publish_battery(self) -> None:
        self._battery.publish(messages.battery_state(self._body, self._charging))

    def _publish_feedback(self) -> None:
        for server in self.servers:
            server.publish_feedback()

    def _publish_state(self) -> None:
        state = {**self._referee.state(), "faults": self._faults.state()}
        self._state.publish(String(data=json.dumps(state)))

    def _publish_objects(self) -> None:
        for name, pose in self._body.objects.items():
            self._objects[name].publish(messages.pose_stamped(pose, self._body.time))
