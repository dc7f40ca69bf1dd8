"""How a client gives simulated robots faults. Nothing blocks."""

from collections.abc import Mapping
from typing import Any

from bt_mission.client.connection import Connection, Peer, Replied, RequestChannel, natural_order
from bt_mission.engine.errors import InputError
from bt_mission.protocol.faults import (
    FAULT_REPLIES_TOPIC,
    FAULTS_TOPIC,
    describe_faults,
    read_fault,
)
from bt_mission.protocol.requests import Reply

# Gazebo takes its commands through a program that has to start first.
_ANSWER_SECONDS = 30.0


class FaultInjector:
    """The simulated robots that a connection sees, and the way to give one a fault."""

    kinds = staticmethod(describe_faults)

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._channels: dict[str, RequestChannel] = {}

    def simulated_robots(self) -> list[str]:
        """The namespaces that have a simulator, such as "/" and "/robot2", in natural order."""
        node, ending = self._connection.node, f"/{FAULT_REPLIES_TOPIC}"
        found = [
            topic.removesuffix(ending) or "/"
            for topic, _ in node.get_topic_names_and_types()
            if topic.endswith(ending) and node.count_publishers(topic)
        ]
        return sorted(found, key=natural_order)

    def inject(
        self, namespace: str, kind: str, parameters: Mapping[str, Any], replied: Replied
    ) -> None:
        """Give a robot one of the `kinds`.

        `replied` is called once. The reply's `state` says what happened, or its `error` why not.
        """
        robot = "/" + namespace.strip("/")
        try:
            read_fault(kind, dict(parameters))
            self._require_simulator(robot)
        except InputError as error:
            replied(Reply(ok=False, error=str(error)))
            return
        if robot not in self._channels:
            self._channels[robot] = self._connection.open_channel(
                robot, peer=Peer("the simulator", FAULTS_TOPIC, FAULT_REPLIES_TOPIC)
            )
        self._channels[robot].ask(kind, parameters, replied, _ANSWER_SECONDS)

    def _require_simulator(self, robot: str) -> None:
        robots = self.simulated_robots()
        if not robots:
            raise InputError(
                "no simulator was found, and a real robot takes no faults. "
                "Is bt-mission sim or demo running, with the same ROS_DOMAIN_ID?"
            )
        if robot not in robots:
            raise InputError(f"'{robot}' is no simulated robot. These are: {', '.join(robots)}")
