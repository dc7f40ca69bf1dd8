"""Finding a server on the graph, and what a goal or call waits for before it is sent."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from rclpy.node import Node

from bt_mission.config.general import Timeouts
from bt_mission.config.watchdog import StopCall
from bt_mission.engine.errors import ConfigError
from bt_mission.messages.interfaces import name_of

# These mean the same, and twist_mux, Navigation2 and ros2_control changed from one to the other.
_VELOCITIES = {"geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"}
# Discovery is not mutual at once: a server that has only just appeared may not yet know where to
# send its answer, and then drops it.
_SETTLE_SECONDS = 0.25
_JUST_NOW_SECONDS = 0.005
_LOOK_SECONDS = 0.5
# Time for discovery to find a server of the right type beside one of another.
_MISMATCH_SECONDS = 1.0


def action_types(node: Node, name: str) -> set[str]:
    """The types of the servers of the action with this full name."""
    publishers = node.get_publishers_info_by_topic(f"{name}/_action/feedback")
    return {publisher.topic_type.removesuffix("_FeedbackMessage") for publisher in publishers}


def service_types(node: Node, name: str) -> set[str]:
    """The types of a service's servers. The graph's own list would include those of clients."""
    types: set[str] = set()
    for other in node.get_node_names_and_namespaces():
        with suppress(RuntimeError):  # That node has just left.
            types.update(dict(node.get_service_names_and_types_by_node(*other)).get(name, ()))
    return types


def stop_call_type(node: Node, call: StopCall) -> str:
    """The type in which a stop call reaches its receiver. Raises ConfigError if there is none."""
    if call.topic:
        name = node.resolve_topic_name(call.topic)
        taken: set[str] = {each.topic_type for each in node.get_subscriptions_info_by_topic(name)}
    else:
        name = node.resolve_service_name(call.service)
        taken = service_types(node, name)
    given = name_of(call.interface())
    if not taken or given in taken:
        return given
    if given in _VELOCITIES and taken & _VELOCITIES:
        return min(taken & _VELOCITIES)
    raise ConfigError(
        f"the stop call would not arrive: '{name}' takes {' or '.join(sorted(taken))}, "
        f"not {given}. Change its 'type'",
        call.source,
    )


class ServerPresence:
    """Whether a server is there, and has been for long enough to be asked."""

    def __init__(
        self, ready: Callable[[], bool], type_name: str, offered_types: Callable[[], set[str]]
    ) -> None:
        self._ready = ready
        self._type_name = type_name
        self._offered_types = offered_types
        self._offered: set[str] = set()
        self._looked_at = -math.inf
        self.since: float | None = None
        self.was_seen = False
        # A server that has just answered is there, and the graph need not be asked.
        self.answered_at = -math.inf
        self.created = time.monotonic()

    def check(self, now: float) -> bool:
        """Look whether the server is there."""
        if not self._ready():
            self.since = None
        elif self.since is None:
            self.since, self.was_seen = now, True
        return self.since is not None

    def usable(self, now: float) -> bool:
        """Whether the server would answer a request now."""
        if now - self.answered_at > _JUST_NOW_SECONDS:
            self.check(now)
        return self.since is not None and now - self.since >= _SETTLE_SECONDS

    def mismatch(self, now: float) -> str:
        """If only servers of other types have the name: that, as what follows the name."""
        if self.since is not None:
            return ""
        if now - self._looked_at >= _LOOK_SECONDS:
            self._offered, self._looked_at = self._offered_types(), now
        if not self._offered or self._type_name in self._offered:
            return ""
        return f"is of type {' and '.join(sorted(self._offered))}, not {self._type_name}"


class Wait(NamedTuple):
    """What a goal or call waits for, for how long, and what its leaf is told after that."""

    seconds: float
    awaited: str
    # Follows the server's name, once the time is over.
    problem: str


def wait_for_server(timeouts: Timeouts, described: str, type_name: str, mismatch: str) -> Wait:
    limit = timeouts.server
    if mismatch:
        return Wait(min(limit, _MISMATCH_SECONDS), described, mismatch)
    return Wait(limit, described, f"of type {type_name} did not appear in {limit:g} s")


def wait_for_previous_goal(timeouts: Timeouts, name: str) -> Wait:
    limit = timeouts.cancel
    problem = f"has not ended its previous goal in {limit:g} s, so this one was not sent"
    return Wait(limit, f"the previous goal of '{name}' to end", problem)


def wait_for_standstill(timeouts: Timeouts, blocker: str) -> Wait:
    limit, awaited = timeouts.cancel, f"the halted goal of '{blocker}'"
    problem = (
        f"was not asked to move: {awaited} has not ended in {limit:g} s, "
        "so the robot may still be moving"
    )
    return Wait(limit, f"{awaited} to end", problem)
