"""Mission nodes and their viewers in the test's own process, on one executor."""

import contextlib
import socket
import threading

import pytest
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from sensor_msgs.msg import PointCloud2

from bt_mission.cli.missions import make_node
from support.waiting import wait_until


class Stage:
    """Nothing happens, in the missions or the viewers, except while `wait` runs."""

    def __init__(self, folder):
        self._folder = folder
        self._context = rclpy.Context()
        self._context.init(args=[])
        self._executor = SingleThreadedExecutor(context=self._context)
        self._nodes = []
        self.viewer = rclpy.create_node("viewer", context=self._context)
        self._executor.add_node(self.viewer)

    def node(self, namespace="", ros_args=(), **parameters):
        node = make_node(
            parameters, namespace=namespace, context=self._context, cli_args=list(ros_args)
        )
        self._nodes.append(node)
        self._executor.add_node(node)
        return node

    def start(self, node, body, subtrees=""):
        """End the node's mission, if any. Returns the new one, ticked at least once."""
        if node.busy:
            node.mission.abort("for the next one")
            self.wait(lambda: not node.busy)
        path = self._folder / "tree.xml"
        path.write_text(
            '<root BTCPP_format="4" main_tree_to_execute="Main">'
            f'<BehaviorTree ID="Main">{body}</BehaviorTree>{subtrees}</root>'
        )
        node.set_parameters([Parameter("tree", value=str(path))])
        node.start()
        self.wait(lambda: node.mission.ticks)
        return node.mission

    def wait(self, predicate):
        __tracebackhide__ = True

        def spun():
            self._executor.spin_once(timeout_sec=0.02)
            return predicate()

        return wait_until(spun, what=getattr(predicate, "__code__", None), interval=0)

    def wait_for_ticks(self, mission, count):
        goal = mission.ticks + count
        self.wait(lambda: mission.ticks >= goal)

    def close(self):
        self._executor.shutdown()
        for node in self._nodes:
            node.close()
        self.viewer.destroy_node()
        self._context.shutdown()


class Untouchable:
    """Notes each attempt to copy, pickle or print it."""

    def __init__(self):
        self.touches = []

    def __reduce_ex__(self, protocol):
        self.touches.append("copied or pickled")
        return Untouchable, ()

    def __repr__(self):
        self.touches.append("printed")
        return "Untouchable"


@pytest.fixture
def stage(tmp_path, ros_domain):
    stage = Stage(tmp_path)
    yield stage
    stage.close()


@pytest.fixture
def awkward_values():
    """What a viewer must neither copy nor print: check `["probe"].touches` afterwards."""

    cloud = PointCloud2(width=250_000, point_step=16, data=bytes(4_000_000))
    return {"lock": threading.Lock(), "cloud": cloud, "probe": Untouchable()}


@pytest.fixture
def port(ros_domain):
    """Free, like the one two above it. Below the range that the system hands out by itself."""
    for port in range(2000 + 40 * ros_domain, 2036 + 40 * ros_domain, 4):
        with (
            contextlib.suppress(OSError),
            socket.create_server(("127.0.0.1", port)),
            socket.create_server(("127.0.0.1", port + 2)),
        ):
            return port
    pytest.fail("No port is free")
