"""Passes a master control's messages to the mission node, and the node's news back.

The order is the mission node's, so this keeps nothing that a crash must not lose.
"""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, Protocol

from bt_mission.config.vda5050 import Vda5050Settings
from bt_mission.engine.errors import InputError, printable
from bt_mission.jobs.interfaces import Log
from bt_mission.orders import rules
from bt_mission.orders.rules import Rejected
from bt_mission.protocol.orders import (
    CANCEL_ORDER,
    FACTSHEET_REQUEST,
    LOCAL,
    ORDER_ERROR,
    ActionTraits,
    Order,
    OrderAction,
    OrderStatus,
    Rejection,
)
from bt_mission.protocol.requests import Reply
from bt_mission.protocol.wire import to_plain
from bt_mission.vda5050 import reading
from bt_mission.vda5050.factsheet import MIN_STATE_SECONDS, factsheet_of, own_sections
from bt_mission.vda5050.reading import Fields, Vehicle
from bt_mission.vda5050.state import (
    Error,
    Message,
    Readings,
    robot_errors,
    state_of,
    visualization_of,
)

References = tuple[tuple[str, str], ...]

# A master control that repeats itself on every state must not be given a state for every repeat.
_REPEAT_SECONDS = 1.0
_MOST_REJECTIONS = 10
_MOST_WAITING = 200
_MAX_DESCRIPTION = 1000
# Not one of the four types that reject an order, which openTCS would take it for.
_BAD_INSTANT_ACTION = "instantActionError"


class MissionNode(Protocol):
    """The robot's mission node."""

    @property
    def silent(self) -> bool:
        """Whether it is not being heard."""

    def ask(
        self, command: str, fields: Mapping[str, Any], replied: Callable[[Reply], None]
    ) -> None:
        """Send a request. `replied` is called once, with the reply that has its id, or without."""


class Topics(Protocol):
    """The robot's topics at the broker."""

    def publish(self, name: str, message: Message, retain: bool = False) -> None:
        """Send a message, with its header."""


class _Incoming(NamedTuple):
    """An order or an instant action that the mission node has yet to answer."""

    content: Order | OrderAction
    references: References
    # It is a repeat, unless an order that waits before it clears the list of actions.
    is_listed: bool = False


class Adapter:
    """One robot as a master control sees it. Nothing blocks, and nothing here knows ROS or MQTT."""

    def __init__(
        self,
        settings: Vda5050Settings,
        node: MissionNode,
        topics: Topics,
        log: Log,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """Raises InputError."""
        self.status: OrderStatus | None = None
        self.readings = Readings()
        self._settings, self._node, self._topics = settings, node, topics
        self._log, self._now = log, clock
        height = own_sections(settings)["physicalParameters"]["heightMax"]
        self._vehicle = Vehicle(settings.map_id, height)
        # One at a time, since their order matters. The first is being asked about.
        self._waiting: deque[_Incoming] = deque()
        self._asking: set[str] = set()
        self._rejections: list[Error] = []
        # An order that the mission node has accepted, until its status shows that.
        self._accepted: Order | None = None
        self._has_control = False
        self._factsheet: Message | None = None
        self._traits = ActionTraits()
        self._library: int | None = None
        self._factsheet_is_due = self._is_repeated = False
        self._sent: object = None
        self._logged_at = -math.inf
        self._state_at = self._factsheet_at = self._visualization_at = -math.inf

    @property
    def is_ready(self) -> bool:
        """Whether it knows enough of the robot for a true state."""
        return self.status is not None and self._factsheet is not None

    def errors(self) -> list[Error]:
        """Those of the next state."""
        if self.status is None:
            return []
        errors = [*self._rejections, *robot_errors(self.status, self.readings)]
        if self._node.silent:
            errors.append(Error("missionNodeSilent", "the robot's mission node does not answer"))
        return errors

    def note_connection(self) -> None:
        """The broker is back, and may have lost all that it had."""
        self._sent, self._factsheet_is_due = None, True

    def note_status(self, status: OrderStatus) -> None:
        """Take the mission node's news. Each node that is passed gets a state of its own."""
        before, self.status = self.status, status
        if status.order.control == LOCAL and (before is None or before.order.control != LOCAL):
            self._log.warning("It takes no orders until: bt-mission vda5050 --control master")
        if before is None:
            return
        if not rules.is_repeat(before.order, status.order.order_id, status.order.update_id):
            # The news may overtake the answer, or come after that to a later message.
            later = [] if self._accepted is None else self._rejections
            self._rejections, self._accepted = later, None
        if before.order.last_node != status.order.last_node and self.is_ready:
            self._send_state()

    def take_order(self, payload: bytes) -> None:
        """Take a message of the topic `order`."""
        references: References = (("topic", "order"),)
        try:
            message = reading.read_message(payload)
            references += _references(message, "orderId", "orderUpdateId")
            order = reading.read_order(message, self._vehicle)
        except Rejected as refusal:
            return self._reject(refusal.rejection, references)
        if self._is_in_hand(order) and not self._waiting:
            self._is_repeated = True
        else:
            self._add(_Incoming(order, references))

    def take_instant_actions(self, payload: bytes) -> None:
        """Take a message of the topic `instantActions`. A bad action spoils no other."""
        topic: References = (("topic", "instantActions"),)
        try:
            actions = reading.instant_actions(reading.read_message(payload))
        except Rejected as refusal:
            return self._reject(Rejection(_BAD_INSTANT_ACTION, str(refusal)), topic)
        listed = {action.id for action in self.status.order.actions} if self.status else set()
        for fields in actions:
            references = topic + _references(fields, "actionId")
            try:
                action = reading.read_action(fields)
            except Rejected as refusal:
                self._reject(Rejection(_BAD_INSTANT_ACTION, str(refusal)), references)
                continue
            self._factsheet_is_due |= action.type == FACTSHEET_REQUEST
            if action.id in listed and not self._waiting:
                self._is_repeated = True
            else:
                self._add(_Incoming(action, references, action.id in listed))

    def update(self) -> None:
        """Ask and send what is due."""
        status = self.status
        if self._node.silent:
            # Its next process counts anew, and may have a new state folder.
            self._library, self._has_control = None, False
        elif not self._has_control or status is None or not status.order.control:
            self._ask("control", {}, self._take_control)
        elif status.library != self._library:
            self._ask("actions", {}, partial(self._take_actions, status.library))
        if self.is_ready:
            self._ask_next()
            self._send_what_is_due()

    # Towards the mission node

    def _is_in_hand(self, order: Order) -> bool:
        return self.status is not None and rules.is_repeat(self.status.order, *_ids(order))

    def _add(self, incoming: _Incoming) -> None:
        if any(_ids(incoming.content) == _ids(each.content) for each in self._waiting):
            self._is_repeated = True
        elif len(self._waiting) < _MOST_WAITING or self._is_first_cancel(incoming.content):
            self._waiting.append(incoming)
            self._ask_next()
        else:
            self._refuse(incoming, f"{_MOST_WAITING} messages are waiting for the robot already")

    def _is_first_cancel(self, content: Order | OrderAction) -> bool:
        return _is_cancel(content) and not _is_cancel(self._waiting[-1].content)

    def _ask_next(self) -> None:
        if not self._waiting or "message" in self._asking:
            return
        content = self._waiting[0].content
        if isinstance(content, Order):
            pose = self.readings.pose if self.readings.is_localized else None
            command, fields = "order", {"order": to_plain(content), "pose": pose or ()}
        else:
            command, fields = "instant", {"action": to_plain(content)}
        self._ask(command, fields, self._take_answer, "message")

    def _ask(
        self, command: str, fields: Mapping[str, Any], take: Callable[[Reply], None], kind: str = ""
    ) -> None:
        """One request of each kind at a time. One that gets no answer is made again by `update`."""

        def replied(reply: Reply) -> None:
            self._asking.remove(kind or command)
            if reply.request:
                take(reply)

        if (kind or command) not in self._asking:
            self._asking.add(kind or command)
            self._node.ask(command, fields, replied)

    def _take_control(self, reply: Reply) -> None:
        if not reply.ok:
            raise InputError(f"the robot takes no master control: {reply.error}")
        self._has_control = True

    def _take_actions(self, library: int, reply: Reply) -> None:
        self._library, self._traits = library, reply.traits or ActionTraits()
        factsheet = factsheet_of(self._settings, reply.missions, self._traits)
        self._factsheet_is_due |= factsheet != self._factsheet
        self._factsheet = factsheet

    def _take_answer(self, reply: Reply) -> None:
        incoming = self._waiting.popleft()
        if not reply.ok:
            self._refuse(incoming, reply.error)
        elif reply.rejection is not None:
            self._reject(reply.rejection, incoming.references)
        elif _is_cancel(incoming.content) and not incoming.is_listed:
            self._rejections = []
        elif isinstance(incoming.content, Order) and not self._is_in_hand(incoming.content):
            self._rejections, self._accepted = [], incoming.content
        else:
            self._is_repeated = True
        self._ask_next()

    def _refuse(self, incoming: _Incoming, why: str) -> None:
        kind = ORDER_ERROR if isinstance(incoming.content, Order) else _BAD_INSTANT_ACTION
        self._reject(Rejection(kind, why), incoming.references)

    def _reject(self, rejection: Rejection, references: References) -> None:
        if rejection.action_id:
            references += (("actionId", rejection.action_id),)
        error = Error(rejection.type, rejection.reason[:_MAX_DESCRIPTION], references)
        # Only the reason may differ in a repeat, as when it gives the distance of a moving robot.
        known = [(each.type, each.references) for each in self._rejections]
        if (error.type, references) in known:
            self._rejections[known.index((error.type, references))] = error
            self._is_repeated = True
        else:
            self._rejections = [*self._rejections, error][-_MOST_REJECTIONS:]
            if self._now() - self._logged_at >= MIN_STATE_SECONDS:
                self._logged_at = self._now()
                self._log.warning(printable(f"Rejected, with {error.type}: {error.description}"))

    # Towards the master control

    def _send_what_is_due(self) -> None:
        now, settings = self._now(), self._settings
        if self._factsheet_is_due and now - self._factsheet_at >= _REPEAT_SECONDS:
            assert self._factsheet is not None
            self._factsheet_is_due, self._factsheet_at = False, now
            self._topics.publish("factsheet", self._factsheet, retain=True)
        if self._events() != self._sent:
            wait = MIN_STATE_SECONDS
        elif self._is_repeated or self.readings.is_driving:
            wait = min(_REPEAT_SECONDS, settings.state_interval)
        else:
            wait = settings.state_interval
        if now - self._state_at >= wait:
            self._send_state()
        if 0 < settings.visualization_interval <= now - self._visualization_at:
            self._visualization_at = now
            self._topics.publish("visualization", visualization_of(self.readings, self._map_id()))

    def _events(self) -> object:
        """What calls for a state as soon as it changes."""
        errors = [(error.type, error.references) for error in self.errors()]
        return self.status, errors, self.readings.is_driving, self.readings.is_charging

    def _send_state(self) -> None:
        assert self.status is not None
        self._sent, self._state_at, self._is_repeated = self._events(), self._now(), False
        has_holder = bool(self._traits.loading)
        state = state_of(self.status, self.readings, self.errors(), self._map_id(), has_holder)
        self._topics.publish("state", state)

    def _map_id(self) -> str:
        assert self.status is not None
        return self._settings.map_id or self.status.order.map_id or "map"


def _ids(content: Order | OrderAction) -> tuple[str, int]:
    return content.id, content.update_id if isinstance(content, Order) else -1


def _is_cancel(content: Order | OrderAction) -> bool:
    return isinstance(content, OrderAction) and content.type == CANCEL_ORDER


def _references(fields: Fields, *keys: str) -> References:
    """Those of the fields that can be read, even of a message that is malformed."""
    values = ((key, fields.get(key)) for key in keys)
    return tuple((k, str(v)[: reading.MAX_ID]) for k, v in values if type(v) in (str, int))
