"""Lifecycle nodes: which one is behind a server, and whether it is active.

Such a node is on the graph before it has its servers, and those reject goals until it is active.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rclpy.node import Node

from bt_mission.messages.interfaces import interface_type
from bt_mission.ros.transport.goal_tracker import GoalTracker
from bt_mission.ros.transport.services import Call, ServiceClient

Client = GoalTracker | ServiceClient
# A node's services, each with its types.
Services = dict[str, list[str]]
MakeClient = Callable[[Any, str], ServiceClient]

_GET_STATE = "lifecycle_msgs/srv/GetState"
_ACTIVE = 3  # lifecycle_msgs/State.PRIMARY_STATE_ACTIVE
_ASK_SECONDS, _ANSWER_SECONDS = 0.25, 2.0
# The packages of the services that a lifecycle node offers in every state.
_ALWAYS_SERVED = ("lifecycle_msgs/", "rcl_interfaces/", "type_description_interfaces/")
# Where Navigation2 will offer each action, once that node is configured.
_USUAL_NODES = {
    "navigate_to_pose": "bt_navigator",
    "navigate_through_poses": "bt_navigator",
    "follow_waypoints": "waypoint_follower",
    "follow_gps_waypoints": "waypoint_follower",
    "dock_robot": "docking_server",
    "undock_robot": "docking_server",
    "spin": "behavior_server",
    "backup": "behavior_server",
    "drive_on_heading": "behavior_server",
    "wait": "behavior_server",
    "assisted_teleop": "behavior_server",
    "compute_path_to_pose": "planner_server",
    "compute_path_through_poses": "planner_server",
    "follow_path": "controller_server",
    "smooth_path": "smoother_server",
}


class LifecycleNode:
    """Asks one lifecycle node for its state, until that is active."""

    def __init__(self, name: str, make_client: MakeClient) -> None:
        self.name = name
        self.has_answered = False
        self.was_active = False
        self._make_client = make_client
        self._label = "absent"
        self._call: Call | None = None
        self._asked_at = 0.0

    @property
    def awaited(self) -> str:
        """What follows "waiting for"."""
        return f"the lifecycle node '{self.name}' to be active (it is {self._label})"

    def is_active(self) -> bool:
        """Whether it has said so. If not, it is asked again from time to time."""
        if self._call is not None and self._call.done:
            if self._call.response is not None:
                state = self._call.response.current_state
                self.was_active, self._label = state.id == _ACTIVE, state.label
                self.has_answered = True
            self._call = None
        now = time.monotonic()
        if not self.was_active and self._call is None and now - self._asked_at >= _ASK_SECONDS:
            kind = interface_type(_GET_STATE, "srv")
            client = self._make_client(kind, f"{self.name}/get_state")
            self._call, self._asked_at = client.submit(kind.Request(), _ANSWER_SECONDS), now
        return self.was_active


class Lifecycle:
    """Finds the lifecycle nodes behind a mission node's clients, on the ROS graph."""

    def __init__(self, node: Node, make_client: MakeClient) -> None:
        self._node = node
        self._make_client = make_client
        self._nodes: dict[str, LifecycleNode] = {}
        # For each server that was found, its lifecycle node, or None if its node is a plain one.
        self._owners: dict[str, LifecycleNode | None] = {}
        self._last_owners: dict[str, tuple[str, str]] = {}

    def named(self, name: str) -> LifecycleNode:
        if name not in self._nodes:
            self._nodes[name] = LifecycleNode(name, self._make_client)
        return self._nodes[name]

    def node_of(self, client: Client) -> LifecycleNode | None:
        """The lifecycle node that offers the client's server, or will. None if none is known."""
        if client.name in self._owners:
            return self._owners[client.name]
        if client.type_name.startswith(_ALWAYS_SERVED):
            self._owners[client.name] = None
            return None
        # Asking the node that had it last is far quicker than searching the graph.
        owner = self._last_owners.get(client.name)
        services = self._services_of(*owner) if owner else {}
        if owner is None or not services.keys() & {client.name, f"{client.name}/_action/send_goal"}:
            if (owner := self._owner_of(client)) is None:
                return self._future_owner_of(client)
            self._last_owners[client.name], services = owner, self._services_of(*owner)
        self._owners[client.name] = self._lifecycle_node(services, *owner)
        return self._owners[client.name]

    def is_found(self, client: Client) -> bool:
        """Whether `node_of` has seen the client's server on the graph."""
        return client.name in self._owners

    def is_managed(self, client: Client) -> bool:
        return self.node_of(client) is not None

    def look_again(self, client: Client) -> bool:
        """Forget what is known of a server. True if that was that its node is active."""
        self._last_owners.pop(client.name, None)
        node = self._owners.pop(client.name, None)
        if node is None:
            return False
        was_active, node.was_active, node.has_answered = node.was_active, False, False
        return was_active

    def forget(self) -> None:
        """Before a mission, since any node may have been deactivated or replaced."""
        self._owners.clear()
        for node in self._nodes.values():
            node.was_active = node.has_answered = False

    def _owner_of(self, client: Client) -> tuple[str, str] | None:
        """The name and namespace of the node that offers the server."""
        nodes = self._node.get_node_names_and_namespaces()
        if isinstance(client, GoalTracker):
            publishers = self._node.get_publishers_info_by_topic(f"{client.name}/_action/status")
            owners = [(each.node_name, each.node_namespace) for each in publishers]
            # An endpoint is discovered a little before the name of its node.
            return next((owner for owner in owners if owner in nodes), None)
        return next((node for node in nodes if client.name in self._services_of(*node)), None)

    def _future_owner_of(self, client: Client) -> LifecycleNode | None:
        """Navigation2's node for that action, or the one whose own name the server's is below."""
        parent, _, short_name = client.name.rpartition("/")
        if isinstance(client, GoalTracker) and short_name in _USUAL_NODES:
            return self._if_managed(_USUAL_NODES[short_name], parent or "/")
        namespace, _, name = parent.rpartition("/")
        return self._if_managed(name, namespace or "/") if name else None

    def _if_managed(self, name: str, namespace: str) -> LifecycleNode | None:
        return self._lifecycle_node(self._services_of(name, namespace), name, namespace)

    def _lifecycle_node(
        self, services: Services, name: str, namespace: str
    ) -> LifecycleNode | None:
        full_name = f"{namespace.rstrip('/')}/{name}"
        if _GET_STATE in services.get(f"{full_name}/get_state", ()):
            return self.named(full_name)
        return None

    def _services_of(self, name: str, namespace: str) -> Services:
        with suppress(RuntimeError):  # There is no such node.
            return dict(self._node.get_service_names_and_types_by_node(name, namespace))
        return {}
