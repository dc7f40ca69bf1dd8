"""The simulator's process: start-up checks, the main loop, and a clean stop."""

import contextlib
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rosgraph_msgs.msg import Clock as ClockMessage

from bt_mission.engine.errors import InputError
from bt_mission.ros.context import namespace_arguments, ros_context
from bt_mission.ros.transport.qos import advertise
from bt_mission.sim import messages
from bt_mission.sim.faults import RandomFaults
from bt_mission.sim.messages import LATEST
from bt_mission.sim.robot import Robot, Throttled
from bt_mission.sim.servers import NAVIGATION
from bt_mission.sim.world import World

READY = "Simulated robot ready"
_NODE_NAME = "simulated_robot"
# A newcomer's greeting can be lost, and Fast DDS's participants announce themselves every 3 s.
_DISCOVERY_TIME = 3.5
_BRAKING_TIME, _DELIVERY_TIME = 2.0, 0.4
_FRAME_PERIOD, _FLEET_FRAME_PERIOD = 0.02, 0.1
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Simulator(Protocol):
    """Physics with robots in it."""

    robots: list[Robot]

    @property
    def time(self) -> float: ...

    @property
    def ready(self) -> bool: ...

    def advance(self) -> None:
        """Called once a frame. Raises InputError if the simulator is lost."""

    def close(self) -> None: ...


SimulatorFactory = Callable[[Sequence[Node], Sequence[World]], Simulator]


def simulate(
    make: SimulatorFactory,
    worlds: Sequence[World],
    faults: Sequence[RandomFaults | None],
    ros_args: list[str],
) -> None:
    """Serve one robot for each world and its faults, until a signal comes. Raises InputError."""
    with (
        _stop_requests() as stop_requested,
        ros_context(ros_args),
        contextlib.closing(_Session(_make_nodes(len(worlds)), stop_requested)) as session,
    ):
        session.run(make, worlds, faults)


@contextlib.contextmanager
def _stop_requests() -> Iterator[Callable[[], bool]]:
    received = []
    for number in _STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda number, _: received.append(number))
    try:
        yield lambda: bool(received)
    finally:
        # One Ctrl-C may arrive twice, the second time while Python is exiting.
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)


def _make_nodes(count: int) -> list[Node]:
    if count == 1:
        return [Node(_NODE_NAME)]
    robots = [f"robot{number}" for number in range(1, count + 1)]
    return [
        Node(_NODE_NAME, cli_args=arguments, start_parameter_services=False)
        for arguments in namespace_arguments(robots)
    ]


class _Session:
    """The simulator's nodes and their executor, from the first look at the graph to the end."""

    def __init__(self, nodes: list[Node], stop_requested: Callable[[], bool]) -> None:
        self._nodes = nodes
        self._stop_requested = stop_requested
        self._executor = SingleThreadedExecutor()

    def run(
        self, make: SimulatorFactory, worlds: Sequence[World], faults: Sequence[RandomFaults | None]
    ) -> None:
        deadline = time.monotonic() + _DISCOVERY_TIME
        while time.monotonic() < deadline:
            if self._stop_requested():
                return
            refuse_other_servers(self._nodes, own=0)
            time.sleep(0.1)
        if self._nodes[0].count_publishers(self._nodes[0].resolve_topic_name("/clock")):
            self._nodes[0].get_logger().warning(
                "Something else publishes /clock, so time will jump. "
                "Give each simulator a ROS_DOMAIN_ID of its own, or use one with --robots."
            )
        with contextlib.closing(make(self._nodes, worlds)) as simulator:
            self._serve(simulator, faults)

    def close(self) -> None:
        self._executor.shutdown()
        for node in self._nodes:
            node.destroy_node()

    def _serve(self, simulator: Simulator, faults: Sequence[RandomFaults | None]) -> None:
        host = self._nodes[0]
        # It is published in a pause too, so a mission node can take silence for a crash.
        clock = advertise(host, ClockMessage, "/clock", LATEST, deadline=2)

        def look_for_other_servers() -> None:
            for node, robot in zip(self._nodes, simulator.robots, strict=True):
                refuse_other_servers([node], own=1 if robot.may_show_navigation else 0)

        check_graph = Throttled(0.2 * len(self._nodes), look_for_other_servers)

        def frame() -> None:
            check_graph()
            if simulator.ready:
                for robot, at_random in zip(simulator.robots, faults, strict=True):
                    robot.update_faults(at_random)
            simulator.advance()
            if simulator.ready:
                clock.publish(ClockMessage(clock=messages.to_time(simulator.time)))
                for robot in simulator.robots:
                    robot.publish()

        period = min(_FRAME_PERIOD + 0.003 * (len(self._nodes) - 1), _FLEET_FRAME_PERIOD)
        timer = host.create_timer(period, frame, clock=Clock(clock_type=ClockType.STEADY_TIME))
        for node in self._nodes:
            self._executor.add_node(node)
        cause, interrupted = "the simulator is shutting down", False
        try:
            self._spin_until(lambda: simulator.ready or self._stop_requested())
            if not self._stop_requested():
                print(READY, flush=True)
            self._spin_until(self._stop_requested)
            interrupted = any(robot.busy for robot in simulator.robots)
            for robot in simulator.robots:
                robot.close()
            self._spin_until(lambda: not any(r.busy for r in simulator.robots), _BRAKING_TIME)
        except InputError as error:
            cause, interrupted = str(error).splitlines()[0], True
            raise
        finally:
            timer.cancel()
            for robot in simulator.robots:
                robot.abandon(cause)
            # Clients still have to fetch their results.
            self._spin_until(lambda: not interrupted, _DELIVERY_TIME)

    def _spin_until(self, done: Callable[[], bool], timeout: float = float("inf")) -> None:
        deadline = time.monotonic() + timeout
        while not done() and time.monotonic() < deadline:
            self._executor.spin_once(timeout_sec=0.2)


def refuse_other_servers(nodes: Sequence[Node], own: int) -> None:
    """Raise InputError if a node sees more navigation servers than our `own`."""
    for node in nodes:
        name = node.resolve_topic_name(NAVIGATION)
        if node.count_publishers(f"{name}/_action/status") > own:
            raise InputError(
                f"Another {name} server is running, and a mission meant for the simulated "
                "robot could move it. Stop it, or choose another namespace or ROS_DOMAIN_ID."
            )
