"""What a mission waits for before its first tick."""

from __future__ import annotations

import math
import time
from collections.abc import Collection, Iterable

from bt_mission import nodes
from bt_mission.engine.composites import PARALLEL, SEQUENCE
from bt_mission.engine.node import Node
from bt_mission.engine.tree import Tree
from bt_mission.mission.bridge import Bridge
from bt_mission.ros.leaves.base import RosLeaf
from bt_mission.ros.transport.connections import Connections
from bt_mission.ros.transport.lifecycle import Client
from bt_mission.ros.transport.topics import DISCOVERY_SECONDS, TopicWriter

_QUIET_SECONDS = 1.0
_LEAST_PATIENCE = DISCOVERY_SECONDS + 0.5
# A tree that calls one of these brings nodes up itself.
_MANAGING = ("lifecycle_msgs/srv/ChangeState", "nav2_msgs/srv/ManageLifecycleNodes")
# These run their first child, and fail if it keeps failing.
_NEED_FIRST_CHILD = (
    nodes.Delay,
    nodes.Finally,
    nodes.ForEach,
    nodes.KeepRunningUntilFailure,
    nodes.Loop,
    nodes.OnEvent,
    nodes.RecoveryNode,
    nodes.Repeat,
    nodes.RetryUntilSuccessful,
    nodes.RunOnce,
    nodes.SubTree,
    nodes.Timeout,
    nodes.Uninterruptible,
)
_CONDITIONS = ("_skipIf", "_successIf", "_failureIf", "_while")


def _clients_of(candidates: Iterable[Node]) -> list[Client]:
    leaves = (node for node in candidates if isinstance(node, RosLeaf))
    return list(dict.fromkeys(client for leaf in leaves for client in leaf.bt_clients))


def _needed_clients(tree: Tree) -> list[Client]:
    """The clients of the leaves without which the mission cannot succeed."""
    if any(client.type_name in _MANAGING for client in _clients_of(tree.nodes)):
        return []
    needed, waiting = [], [tree.root]
    while waiting:
        node = waiting.pop()
        if any(condition in node.bt_attributes for condition in _CONDITIONS):
            continue
        needed.append(node)
        if isinstance(node, _NEED_FIRST_CHILD):
            waiting += node.children[:1]
        elif node.bt_shape in (SEQUENCE, PARALLEL) and not isinstance(node, nodes.TryCatch):
            waiting += reversed(node.children)
    return _clients_of(needed)


class Readiness:
    """Says what a mission still lacks: the end of earlier goals, active nodes, topics and TF."""

    def __init__(
        self, tree: Tree, connections: Connections, bridge: Bridge, heard: Collection[str] | None
    ) -> None:
        """`heard` is given for a resumed run: the topics that had delivered before the crash."""
        self._connections = connections
        self._bridge = bridge
        # Under `serve`, the node also hears the topics of other missions.
        routes = connections.config.bridge.from_topics
        bridged = {connections.node.resolve_topic_name(route.topic) for route in routes}
        self._heard = None if heard is None else {*heard} & (connections.asked_topics | bridged)
        self._began = self._said_at = time.monotonic()
        self._said = ""
        self._leaves = [node for node in tree.nodes if isinstance(node, RosLeaf)]
        self._clients = _needed_clients(tree)
        self._tree = tree
        if tree.steps.has_motion:
            # This starts the listening, so that there is a pose by the first arrival.
            tree.host.robot_pose()
        connections.lifecycle.forget()
        # The other leaves' nodes are asked now, so that no leaf has to wait for a good answer.
        for client in _clients_of(tree.nodes):
            if node := connections.lifecycle.node_of(client):
                node.is_active()

    def awaited(self) -> str:
        """What is still missing; empty once the mission may start."""
        return (
            self._earlier_goal()
            or self._inactive_node()
            or self._bridge.awaited()
            or self._topic_of_a_guard()
            or self._missing_for_a_leaf()
        )

    def worth_saying(self, awaited: str) -> bool:
        """Once for each thing that takes longer than discovery usually does."""
        now = time.monotonic()
        if awaited == self._said or now - self._said_at <= _QUIET_SECONDS:
            return False
        self._said, self._said_at = awaited, now
        return True

    def overdue(self) -> bool:
        """Whether `timeouts.startup` has passed."""
        return time.monotonic() - self._began > max(
            self._connections.config.timeouts.startup, _LEAST_PATIENCE
        )

    def _earlier_goal(self) -> str:
        # A server that stays away must not block the whole mission. Its goal stays on record,
        # and is cancelled if the server returns.
        patience = (
            DISCOVERY_SECONDS if self._heard is None else self._connections.config.timeouts.server
        )
        patient = time.monotonic() - self._began < patience
        for tracker in self._connections.trackers:
            inherited = any(goal.inherited for goal in tracker.abandoned_goals())
            if inherited and (patient or not tracker.lost):
                return f"the goal that an earlier run left at '{tracker.name}' to end"
        return ""

    def _topic_of_a_guard(self) -> str:
        """A guard that had to wait would be RUNNING, and halt the branch that was just restored."""
        if self._heard is None:
            return ""
        patient = time.monotonic() - self._began < self._connections.config.timeouts.server
        for reader in self._connections.readers:
            # One that can go stale is a stream. Any other may have been a single message.
            due = patient or reader.max_age < math.inf
            if due and reader.message is None and reader.name in self._heard:
                return f"a first message on '{reader.name}' ({reader.diagnose()})"
        writers = self._connections.entities(TopicWriter)
        return next((f"the subscribers of '{w.name}'" for w in writers if not w.discovered()), "")

    def _missing_for_a_leaf(self) -> str:
        if time.monotonic() - self._began < self._connections.config.timeouts.server:
            # Its first step must know whether the robot was moved while no mission ran.
            if self._tree.robot.stopped_at and self._tree.host.robot_pose() is None:
                return "the robot's pose"
            for leaf in self._leaves:
                if missing := leaf.bt_missing_at_start():
                    return missing
        return ""

    def _inactive_node(self) -> str:
        lifecycle = self._connections.lifecycle
        configured = map(lifecycle.named, self._connections.config.wait_for)
        found = filter(None, map(lifecycle.node_of, self._clients))
        # A list, so that all are asked at once.
        inactive = [node for node in (*configured, *found) if not node.is_active()]
        if inactive:
            return inactive[0].awaited
        for client in self._clients:
            is_new = time.monotonic() - client.presence.created < DISCOVERY_SECONDS
            if is_new and not lifecycle.is_found(client):
                return f"the server '{client.name}'"
        return ""
