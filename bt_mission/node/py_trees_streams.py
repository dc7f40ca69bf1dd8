"""py_trees_ros' snapshot and blackboard streams. Importing this needs py_trees_ros.

The library offers the services and writes the messages. Its tree is set up once and never
ticked, so it serves mission after mission, also in versions that cannot repeat `setup()`.
"""

from __future__ import annotations

import math
import statistics
import time
from collections import deque
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from typing import Any

from py_trees.behaviours import Dummy
from py_trees_ros.trees import BehaviourTree
from py_trees_ros_interfaces.msg import Statistics
from rclpy.node import Node

from bt_mission.mission.mission import Mission
from bt_mission.node.py_trees_shadow import Mirror, Shadow, own_activity_stream
from bt_mission.node.watchers import MAX_SHOWN, CpuBudget, short

MAX_STREAMS = 16
_ABANDONED_SECONDS = 60.0
_SAMPLES = 10


@dataclass
class _Audience:
    """What is known about the viewers of one stream."""

    seen_at: float
    variables: list[str]
    subscribers: int = 0
    state_sent: object = None
    sent_at: float = -math.inf


class PyTreesStreams:
    """Feeds py_trees_ros' viewers, while any of them subscribes."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._mission: Mission | None = None
        self._ending_shown = False
        self._mirror = Mirror(f"{node.get_namespace().rstrip('/')}/{node.get_name()}")
        self._budget = CpuBudget()
        self._audiences: dict[Any, _Audience] = {}
        # When, the number of ticks by then, and the last one's duration.
        self._samples: deque[tuple[float, int, float]] = deque(maxlen=_SAMPLES)
        self._library = BehaviourTree(Dummy("unused"))
        others = set(node.services)
        self._library.setup(node=node)
        self._exchange = self._library.blackboard_exchange
        # The library's own answer walks through every object on py_trees' blackboard.
        self._exchange.services["get_variables"].callback = self._list_variables
        for service in set(node.services) - others:
            service.callback = partial(self._serve, service.srv_name, service.callback)

    def follow(self, mission: Mission) -> None:
        self._mission, self._ending_shown = mission, False
        self._samples.clear()

    def update(self) -> None:
        snapshots, views = list(self._library.snapshot_streams.values()), list(self._exchange.views)
        if not (snapshots or views or self._audiences):
            return
        known, now = self._audiences, time.monotonic()
        self._audiences = {
            stream: known.get(stream) or _Audience(now, _variables_of(stream))
            for stream in (*snapshots, *views)
        }
        snapshots, views = self._watched(snapshots, now), self._watched(views, now)
        mission = self._mission
        if mission is None or not (snapshots or views):
            self._mirror.clear()
        # The process may end with the mission, so its last state is not held back.
        elif not self._budget.spent or (mission.finished and not self._ending_shown):
            self._ending_shown = mission.finished
            with self._budget.spending(), own_activity_stream():
                self._publish(mission, snapshots, views)

    def close(self) -> None:
        self._mission = None
        self._mirror.clear()

    def _serve(self, name: str, callback: Any, request: Any, response: Any) -> Any:
        """An exception from a service would end the mission."""
        try:
            opened = len(self._library.snapshot_streams) + len(self._exchange.views)
            if name.endswith("/open") and opened >= MAX_STREAMS:
                raise ValueError(f"{MAX_STREAMS} streams are open already")
            return callback(request, response)
        except Exception as error:
            self._node.get_logger().warning(f"Refused a request to {name}: {short(str(error))}")
            return response

    def _list_variables(self, _: Any, response: Any) -> Any:
        if self._mission is not None:
            response.variables = sorted(self._mirror.listing(self._mission.tree))
        return response

    def _watched(self, streams: list[Any], now: float) -> list[Any]:
        """Those with subscribers. A viewer that was killed never closes its stream, so we do."""
        watched = []
        for stream in streams:
            audience, subscribers = self._audiences[stream], self._subscribers(stream)
            if subscribers > audience.subscribers:
                audience.state_sent = None
            audience.subscribers = subscribers
            if subscribers:
                audience.seen_at = now
                watched.append(stream)
            elif now - audience.seen_at > _ABANDONED_SECONDS:
                self._close_stream(stream)
        return watched

    def _subscribers(self, stream: Any) -> int:
        # The library closes a view whose subscriber the graph does not list yet.
        matched = stream.publisher.get_subscription_count()
        if not matched:
            return 0
        return int(min(matched, self._node.count_subscribers(stream.topic_name)))

    def _close_stream(self, stream: Any) -> None:
        if stream in self._exchange.views:
            self._exchange.views.remove(stream)
        elif stream.topic_name != self._library.default_snapshot_stream_topic_name:
            del self._library.snapshot_streams[stream.topic_name]
        else:
            return
        stream.shutdown()

    def _publish(self, mission: Mission, snapshots: list[Any], views: list[Any]) -> None:
        shadow, now = Shadow(mission.tree), time.monotonic()
        self._samples.append((now, mission.ticks, mission.tick_seconds))
        state = mission.tree.root, shadow.state
        due = [stream for stream in snapshots if self._is_due(stream, state, now)]
        if views or any(_shows_blackboard(stream.parameters) for stream in due):
            self._refresh_mirror(mission, shadow, views)
        root = shadow.behaviours(self._mirror.key_of) if due else None
        for stream in due:
            audience = self._audiences[stream]
            stream.publish(
                root=root,
                changed=state != audience.state_sent,
                statistics=self._statistics(),
                visited_behaviour_ids={node.id for node in shadow.visited},
                visited_blackboard_client_ids=self._mirror.visited_client_ids,
            )
            audience.state_sent, audience.sent_at = state, time.monotonic()
        if views:
            self._publish_views(views)

    def _is_due(self, stream: Any, state: object, now: float) -> bool:
        audience = self._audiences[stream]
        period: float = stream.parameters.snapshot_period
        return state != audience.state_sent or now - audience.sent_at >= period

    def _refresh_mirror(self, mission: Mission, shadow: Shadow, views: list[Any]) -> None:
        mirror, tree = self._mirror, mission.tree
        values = mirror.listing(tree)
        # A view without names would copy the whole of py_trees' blackboard.
        everything = set(values) or {mirror.key_for("(empty)")}
        visited = set(map(mirror.key_of, shadow.entries_visited()))
        for view in views:
            variables = self._audiences[view].variables
            values |= mirror.named(tree, variables)
            view.variable_names = set(map(mirror.key_for, variables)) or everything
            visited |= {
                mirror.key_for(name)
                for name in variables
                if mirror.key_for(name.partition(".")[0]) in visited
            }
        mirror.refresh(values, visited)

    def _publish_views(self, views: list[Any]) -> None:
        # The library would close the others, whose viewers may be just about to subscribe.
        waiting = [view for view in self._exchange.views if view not in views]
        self._exchange.views[:] = views
        try:
            self._exchange.post_tick_handler(visited_client_ids=self._mirror.visited_client_ids)
        finally:
            self._exchange.views += waiting

    def _statistics(self) -> Any:
        samples = list(self._samples)
        intervals = [
            (later[0] - earlier[0]) / (later[1] - earlier[1])
            for earlier, later in pairwise(samples)
            if later[1] > earlier[1]
        ]
        message = Statistics(count=samples[-1][1], stamp=self._node.get_clock().now().to_msg())
        durations = [duration for _, _, duration in samples]
        for name, series in (("tick_duration", durations), ("tick_interval", intervals or [0.0])):
            setattr(message, name, series[-1])
            setattr(message, f"{name}_average", statistics.fmean(series))
            setattr(message, f"{name}_variance", statistics.pvariance(series))
        return message


def _variables_of(stream: Any) -> list[str]:
    return list(islice(getattr(stream, "variable_names", ()), MAX_SHOWN))


def _shows_blackboard(parameters: Any) -> bool:
    return bool(parameters.blackboard_data or parameters.blackboard_activity)
