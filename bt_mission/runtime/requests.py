"""Serves `mission/requests`. Every message gets a reply, and none can harm a mission."""

from __future__ import annotations

import json
import re
import traceback
from collections import OrderedDict, deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import String

from bt_mission.config.schema import Choice, Item, Record
from bt_mission.engine.errors import InputError
from bt_mission.protocol.requests import (
    COMMANDS,
    CONTROLS,
    MAX_REQUEST_BYTES,
    REPLIES_TOPIC,
    REQUESTS_TOPIC,
    Answer,
    Cancel,
    Event,
    Reply,
    Submit,
)
from bt_mission.protocol.wire import to_json
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.qos import advertise, subscribe
from bt_mission.runtime.mission import RefusedError
from bt_mission.runtime.output import printable_lines
from bt_mission.treefile.problems import printable

# It gets the command and the request's id. It raises InputError or RefusedError to refuse.
Handler = Callable[[Any, str], Reply]

_DEPTH = 1000
_MAX_ID = 200
_MAX_NESTING = 32
_ID_IN_TEXT = re.compile(rf'"request"\s*:\s*"([^"\\]{{1,{_MAX_ID}}})"')
_KINDS = {name: Record(cls) for name, cls in COMMANDS.items()}


class Requests:
    def __init__(self, node: Node) -> None:
        self.handlers: dict[type, Handler] = {}
        # Runs after each reply, for work that its sender need not wait for.
        self.after_reply: Callable[[], None] = lambda: None
        self._log = node.get_logger()
        self._held: deque[Any] | None = None
        # The replies that a repeat of their request gets as they are.
        self._given: OrderedDict[tuple[str, int], Reply] = OrderedDict()
        qos = Qos("reliable", "volatile", _DEPTH)
        self._replies = advertise(node, String, REPLIES_TOPIC, qos)
        subscribe(node, String, REQUESTS_TOPIC, self._take, qos)

    def hold(self) -> None:
        """Let requests wait until `release`."""
        self._held = deque(maxlen=_DEPTH)

    def release(self) -> None:
        held, self._held = self._held or (), None
        for message in held:
            self._take(message)

    def send(self, reply: Reply) -> None:
        self._replies.publish(String(data=to_json(reply)))

    def drain(self) -> None:
        self._replies.wait_for_all_acked(Duration(seconds=0.05))

    def _take(self, message: Any) -> None:
        if self._held is not None:
            return self._held.append(message)
        found = _ID_IN_TEXT.search(message.data)
        request_id = found[1] if found else ""
        try:
            content = read_object(message.data)
            request_id = _id_of(content)
            reply = self._carry_out(content, request_id, hash(message.data))
        except (InputError, RefusedError) as error:
            reply = self._refusal(error)
        except Exception as error:  # A plugin's, most likely. The sender must get an answer.
            reply = Reply(ok=False, error=f"the robot met an error: {error!a}")
            self._log.error(printable_lines(traceback.format_exc().rstrip()))
        self.send(replace(reply, request=request_id))
        self.after_reply()

    def _carry_out(self, content: dict[str, Any], request_id: str, digest: int) -> Reply:
        name = Choice(COMMANDS).read(Item(content.pop("command", None), "the request's 'command'"))
        command = _KINDS[name].read(Item(content, f"the request '{name}'"))
        if type(command) not in self.handlers:
            raise RefusedError("this mission node takes no jobs: start it with bt-mission serve")
        if (reply := self._given.get((request_id, digest))) is not None:
            return reply
        try:
            reply = self.handlers[type(command)](command, request_id)
        except (InputError, RefusedError) as error:
            reply = self._refusal(error)
        # A copy that is still on its way must not succeed where the first was refused.
        is_final = isinstance(command, (Answer, Event)) or not reply.ok
        is_final = is_final and isinstance(command, (Submit, Cancel, Answer, Event))
        if request_id and (is_final or name in CONTROLS):
            self._given[request_id, digest] = reply
            if len(self._given) > _DEPTH:
                self._given.popitem(last=False)
        return reply

    def _refusal(self, error: Exception) -> Reply:
        self._log.warning(printable(f"Refused a request: {error}"))
        return Reply(ok=False, error=str(error))


def read_object(text: str) -> dict[str, Any]:
    if len(text) > MAX_REQUEST_BYTES or len(text.encode(errors="replace")) > MAX_REQUEST_BYTES:
        raise InputError(f"the request is larger than the limit of {MAX_REQUEST_BYTES} bytes")
    try:
        content = json.loads(text, parse_constant=_refuse_constant, parse_float=_finite)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the request is not JSON: {error}") from None
    if not isinstance(content, dict):
        raise InputError('the request must be a JSON object, such as {"command": "list"}')
    _require_shallow(content, _MAX_NESTING)
    return content


def _refuse_constant(text: str) -> None:
    raise ValueError(f"{text} is not a number that JSON has")


def _finite(text: str) -> float:
    if abs(number := float(text)) == float("inf"):
        _refuse_constant(text)
    return number


def _require_shallow(value: Any, levels: int) -> None:
    if isinstance(value, (dict, list)):
        if not levels:
            raise InputError(f"the request is nested more than {_MAX_NESTING} levels deep")
        for item in value.values() if isinstance(value, dict) else value:
            _require_shallow(item, levels - 1)


def _id_of(content: dict[str, Any]) -> str:
    given = content.pop("request", "")
    if not isinstance(given, str) or len(given) > _MAX_ID or not given.isprintable():
        raise InputError(f"the request's 'request' must be text of up to {_MAX_ID} characters")
    return given
