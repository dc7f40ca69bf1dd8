"""A mission node's connections to the robot, shared by all its leaves and missions."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Iterator
from typing import Any, Protocol, TypeVar

from rclpy.node import Node

from bt_mission.config.general import Config, Qos
from bt_mission.engine.clock import ForwardClock
from bt_mission.messages.interfaces import checked_name
from bt_mission.ros.transport.goal import Goal
from bt_mission.ros.transport.goal_tracker import GoalTracker
from bt_mission.ros.transport.lifecycle import Lifecycle
from bt_mission.ros.transport.locator import Locator
from bt_mission.ros.transport.motion import MotionGroup
from bt_mission.ros.transport.servers import action_types
from bt_mission.ros.transport.services import ServiceClient
from bt_mission.ros.transport.topics import TopicReader, TopicWriter
from bt_mission.ros.transport.transforms import Transforms

Entity = GoalTracker | ServiceClient | TopicReader | TopicWriter
E = TypeVar("E", bound=Entity)
T = TypeVar("T")

# A gap between polls that is not held against a server. DDS may have to send its answer again.
_EXCUSED_SECONDS = 1.0


class SendingLease(Protocol):
    """The watchdog's lease, as the transport asks it. Both answers are false once it is lost."""

    def may_send(self) -> bool: ...

    def announce_goal(self, goal: Goal) -> bool: ...


class Connections:
    """The clients, subscriptions and publishers of one mission node, each made once."""

    def __init__(
        self,
        node: Node,
        config: Config,
        on_result: Callable[[], None],
        on_message: Callable[[], None],
        lease: SendingLease | None = None,
    ) -> None:
        self.node = node
        self.config = config
        self.clock = ForwardClock(time.monotonic)
        self.use_sim_time(bool(node.get_parameter("use_sim_time").value))
        self.transforms = Transforms(node)
        self.locator = Locator(node, self.transforms, clock=self.clock)
        self.lifecycle = Lifecycle(node, self.service)
        self.trackers: list[GoalTracker] = []
        self.readers: list[TopicReader] = []
        # The topics that have delivered a message.
        self.heard: set[str] = set()
        # Those that a leaf has asked for since the last mission began to load.
        self.asked_topics: set[str] = set()
        self._lease = lease
        self._callers: list[ServiceClient] = []
        self._polled_at = time.monotonic()
        self._on_result = on_result
        self.wake = on_message
        self._entities: dict[tuple[Any, ...], Any] = {}
        self._kept: dict[Hashable, Any] = {}
        self._used: set[tuple[Any, ...]] = set()
        self._resolved: dict[tuple[str, bool], str] = {}
        self._motion = MotionGroup(
            config.goals,
            lambda name: (self._resolve(name), self._resolve(name, service=True)),
            lambda: self.trackers,
        )

    def use_sim_time(self, simulated: bool) -> None:
        """Otherwise ROS time is the system's, whose steps, as by NTP, must expire nothing."""
        ros_clock = self.node.get_clock()
        self.clock.follow(
            (lambda: ros_clock.now().nanoseconds / 1e9) if simulated else time.monotonic
        )

    def action(self, action_type: Any, name: str) -> GoalTracker:
        """One whose type is in `motion.MOTION_TYPES` waits for the robot to stand still."""
        name, config, motion = self._resolve(name), self.config, self._motion
        self._make_room(action_type, name)
        return self._shared(
            (action_type, name),
            lambda: GoalTracker(
                self.node, action_type, name, config, motion, self._on_result, self._announce
            ),
        )

    def action_types(self, name: str) -> set[str]:
        """The types of the action's servers, or while there is none, that of its client here."""
        name = self._resolve(name)
        own = {tracker.type_name for tracker in self.trackers if tracker.name == name}
        return action_types(self.node, name) or own

    def service(self, service_type: Any, name: str, moves: bool = False) -> ServiceClient:
        """Once a leaf has said that it `moves`, its calls wait for the robot to stand still."""
        name, timeouts = self._resolve(name, service=True), self.config.timeouts
        motion = self._motion
        client = self._shared(
            (service_type, name),
            lambda: ServiceClient(self.node, service_type, name, timeouts, motion, self._on_result),
        )
        client.moves |= moves
        return client

    def reader(self, message_type: Any, name: str, qos: Qos) -> TopicReader:
        name = self._resolve(name)
        self.asked_topics.add(name)
        return self._shared(
            (message_type, name, qos, TopicReader),
            lambda: TopicReader(self.node, message_type, name, qos, self.clock, self._take_message),
        )

    def writer(self, message_type: Any, name: str, qos: Qos) -> TopicWriter:
        name = self._resolve(name)
        return self._shared(
            (message_type, name, qos, TopicWriter),
            lambda: TopicWriter(self.node, message_type, name, qos),
        )

    def kept(self, key: Hashable, make: Callable[[], T]) -> T:
        """What skills know of the robot from job to job. `make` runs at the key's first use."""
        if key not in self._kept:
            self._kept[key] = make()
        value: T = self._kept[key]
        return value

    def entities(self, kind: type[E]) -> Iterator[E]:
        return (entity for entity in self._entities.values() if isinstance(entity, kind))

    def may_send(self) -> bool:
        """Whether a message may go to the robot: not after the watchdog has stopped it."""
        return self._lease is None or self._lease.may_send()

    def deliver_replies(self) -> None:
        """Act now on the action servers' answers, which would else wait for the next round."""
        for tracker in self.trackers:
            tracker.deliver_replies()

    def flush(self) -> None:
        """Send the goals and calls that have waited for a server, or for the robot to stop."""
        for tracker in self.trackers:
            tracker.flush()
        for caller in self._callers:
            caller.flush()

    def take_asked(self) -> list[Callable[[], None]]:
        """For each goal and call that was asked for since the last time, what sends it."""
        clients: list[GoalTracker | ServiceClient] = [*self.trackers, *self._callers]
        return [send for client in clients for send in client.take_asked()]

    def discard_unsent_calls(self, keep_halted: bool = False) -> None:
        for caller in self._callers:
            caller.discard_unsent(keep_halted)

    def poll(self) -> None:
        """Watch deadlines and the graph. Due about ten times a second."""
        now = time.monotonic()
        gap, self._polled_at = now - self._polled_at, now
        if gap >= _EXCUSED_SECONDS:
            for tracker in self.trackers:
                tracker.postpone(gap, now)
            for caller in self._callers:
                caller.postpone(gap, now)
        for entity in list(self._entities.values()):
            entity.poll(now)
        self.locator.poll()

    def release_unused(self) -> None:
        """Destroy what nothing has asked for since the last call, so that nothing piles up."""
        for key, entity in list(self._entities.items()):
            if key not in self._used and not entity.busy:
                self._entities.pop(key).destroy()
        self._used.clear()
        self._resolved.clear()
        self._sort()
        self.heard = {reader.name for reader in self.readers if reader.count}

    def _shared(self, key: tuple[Any, ...], make: Callable[[], E]) -> E:
        self._used.add(key)
        if key not in self._entities:
            self._entities[key] = make()
            self._sort()
        entity: E = self._entities[key]
        return entity

    def _make_room(self, action_type: Any, name: str) -> None:
        """DDS allows a node only one type under a name, so an idle client of another must go."""
        if (action_type, name) not in self._entities:
            for key, entity in list(self._entities.items()):
                if entity in self.trackers and entity.name == name and not entity.busy:
                    self._entities.pop(key).destroy()
            self._sort()

    def _announce(self, goal: Goal) -> bool:
        return self._lease is None or self._lease.announce_goal(goal)

    def _take_message(self, topic: str) -> None:
        self.heard.add(topic)
        self.wake()

    def _sort(self) -> None:
        self.trackers = list(self.entities(GoalTracker))
        self.readers = list(self.entities(TopicReader))
        self._callers = list(self.entities(ServiceClient))

    def _resolve(self, name: str, service: bool = False) -> str:
        """The full name after remapping, so that two spellings of one server share a tracker."""
        if (name, service) not in self._resolved:
            resolve = self.node.resolve_service_name if service else self.node.resolve_topic_name
            self._resolved[name, service] = resolve(checked_name(name))
        return self._resolved[name, service]
