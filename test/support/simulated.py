"""A ROS client of `bt-mission sim`, on either simulator."""

import contextlib
import json
import math

import rclpy
from action_msgs.msg import GoalStatusArray
from control_msgs.action import GripperCommand
from geometry_msgs.msg import TransformStamped, Twist
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import String

from bt_mission.client.connection import Connection
from bt_mission.client.faults import FaultInjector
from bt_mission.ros.transport.qos import LATCHED, profile
from bt_mission.share import share_path
from bt_mission.sim import messages
from bt_mission.sim.geometry import Pose
from support.waiting import wait_until

READY = "Simulated robot ready"


def mission_command(tree=None, namespace=""):
    """Runs a tree, or else the default mission, with the shipped configuration."""
    return [
        *("bt-mission", "run", tree or share_path("config/mission.xml")),
        *("--config", share_path("config/mission.yaml")),
        *("--ros-args", "-p", "use_sim_time:=true", "-r", f"__ns:=/{namespace}"),
    ]


class SimClient:
    """`states` holds every `sim/state` received. Messages arrive while a method waits."""

    def __init__(self, context, namespace):
        self.node = rclpy.create_node("sim_client", namespace=namespace, context=context)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self._connection = None
        self.states = []
        self.node.create_subscription(
            String, "sim/state", lambda m: self.states.append(json.loads(m.data)), profile(LATCHED)
        )
        self._mover = self.node.create_publisher(TransformStamped, "sim/move_object", 10)
        self._navigation = ActionClient(self.node, NavigateToPose, "navigate_to_pose")
        self._gripper = ActionClient(self.node, GripperCommand, "gripper_controller/gripper_cmd")

    def wait(self, predicate, timeout=120.0):
        __tracebackhide__ = True

        def spun():
            self._executor.spin_once(timeout_sec=0.05)
            return predicate()

        return wait_until(spun, timeout, lambda: f"a change from {self.states[-1:]}", interval=0)

    def state(self, predicate=lambda _: True, timeout=120.0):
        """The latest state, once it satisfies the predicate."""
        __tracebackhide__ = True
        self.wait(lambda: self.states and predicate(self.states[-1]), timeout)
        return self.states[-1]

    def state_after(self, seconds):
        """The state that much simulated time after the next one."""
        seen = len(self.states) + 1
        self.wait(lambda: len(self.states) > seen)
        end = self.states[-1]["time"] + seconds
        return self.state(lambda state: state["time"] >= end)

    def collect(self, message_type, topic, qos=10):
        received = []
        self.node.create_subscription(message_type, topic, received.append, qos)
        return received

    def goal_statuses(self, action):
        """A dictionary that follows the status of each goal of this action, in order."""
        statuses = {}

        def note(message):
            for goal in message.status_list:
                statuses[bytes(goal.goal_info.goal_id.uuid)] = goal.status

        topic = f"{action}/_action/status"
        self.node.create_subscription(GoalStatusArray, topic, note, profile(LATCHED))
        return statuses

    def done(self, future):
        self.wait(future.done)
        return future.result()

    def navigate(self, x, y, yaw=0.0, frame="map", **options):
        """The goal's handle."""
        goal = NavigateToPose.Goal(pose=messages.pose_stamped(Pose(x, y, yaw), 0.0))
        goal.pose.header.frame_id = frame
        return self._send(self._navigation, goal, **options)

    def grip(self, gap):
        """The result of a GripperCommand."""
        goal = GripperCommand.Goal()
        goal.command.position = gap
        return self.outcome(self._send(self._gripper, goal)).result

    def outcome(self, handle):
        """The goal's `status` and `result`."""
        return self.done(handle.get_result_async())

    def move_object(self, name, x, y, yaw=0.0):
        request = TransformStamped(child_frame_id=name)
        shift, turn = request.transform.translation, request.transform.rotation
        shift.x, shift.y, turn.z, turn.w = x, y, math.sin(yaw / 2), math.cos(yaw / 2)
        self.state()
        self.wait(self._mover.get_subscription_count)
        self._mover.publish(request)

    def push(self, speed, seconds):
        """Drive blindly ahead for so many simulated seconds."""
        wheels, twist = self.node.create_publisher(Twist, "cmd_vel", 1), Twist()
        twist.linear.x = speed
        self.wait(wheels.get_subscription_count)
        end = self.state_after(0.0)["time"] + seconds
        self.wait(lambda: wheels.publish(twist) or self.states[-1]["time"] >= end)
        self.node.destroy_publisher(wheels)

    def fault(self, kind, **parameters):
        """The reply to a request for a fault."""
        if self._connection is None:
            self._connection = Connection("fault_client", self.node.context)
            self._faults = FaultInjector(self._connection)
        namespace, replies = self.node.get_namespace(), []
        self.wait(lambda: namespace in self._faults.simulated_robots())
        self._faults.inject(namespace, kind, parameters, replies.append)

        def answered():
            self._connection.serve()
            return replies

        return self.wait(answered)[0]

    @property
    def sees_navigation(self):
        return self._navigation.server_is_ready()

    def _send(self, client, goal, **options):
        self.wait(client.server_is_ready)
        # A server can be visible before it has discovered the way back.
        self.state_after(0.0)
        return self.done(client.send_goal_async(goal, **options))

    def close(self):
        if self._connection is not None:
            self._connection.close()
        self._navigation.destroy()
        self._gripper.destroy()
        self._executor.shutdown()
        self.node.destroy_node()


@contextlib.contextmanager
def sim_client(namespace="", domain=None):
    context = rclpy.Context()
    context.init(args=[], domain_id=domain)
    client = SimClient(context, namespace)
    try:
        yield client
    finally:
        client.close()
        context.shutdown()
