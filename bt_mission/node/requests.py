"""The ways in which commands reach the node: `mission/requests`, the services, and events."""

from __future__ import annotations

import json
import re
import traceback
from collections import OrderedDict, deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import Trigger

from bt_mission.config.general import Qos
from bt_mission.config.schema import Choice, Item, Record
from bt_mission.engine.errors import InputError, printable, printable_lines
from bt_mission.loading.inputs import WrongInput
from bt_mission.node.action_server import create_deferred_service
from bt_mission.node.commands import Commands
from bt_mission.node.replies import QOS, Replies
from bt_mission.protocol import requests
from bt_mission.protocol.requests import (
    MAX_ORDER_BYTES,
    MAX_REQUEST_BYTES,
    RefusedError,
    Reply,
    read_object,
)
from bt_mission.ros.transport.qos import subscribe

_DEPTH = 1000
_MAX_ID = 200
_ID_IN_TEXT = re.compile(rf'"request"\s*:\s*"([^"\\]{{1,{_MAX_ID}}})"')
_ORDER = re.compile(r'\{"request": "\w*", "command": "(order|instant)"')
_KINDS = {name: Record(kind) for name, kind in requests.COMMANDS.items()}
_QUERIES = (
    requests.Get,
    requests.List,
    requests.Find,
    requests.Events,
    requests.Missions,
    requests.Actions,
)


class RequestServer:
    """Turns messages and service calls into commands. Each gets a reply, and none can do harm."""

    def __init__(self, node: Node, commands: Commands, replies: Replies) -> None:
        self._commands, self._replies = commands, replies
        self._log = node.get_logger()
        # What came before the commands were served, in its order.
        self._waiting: deque[Callable[[], None]] = deque(maxlen=_DEPTH)
        # Those that wait for a reload. Any other, such as a cancel, passes them.
        self._after_reload: deque[Any] = deque(maxlen=_DEPTH)
        # The replies that a repeat of their request gets as they are.
        self._given: OrderedDict[tuple[str, int], Reply] = OrderedDict()
        for name in requests.CONTROLS:
            take = partial(self._take, self._serve_call, name)
            create_deferred_service(node, Trigger, f"mission/{name}", take)
        subscribe(node, String, "mission/events", self._fire, Qos("reliable", "volatile", 100))
        take = partial(self._take, self._serve_message)
        subscribe(node, String, requests.REQUESTS_TOPIC, take, QOS)

    def serve_waiting(self) -> None:
        """Serve the requests that had to wait, if they no longer have to."""
        while self._after_reload and not self._commands.is_reloading:
            self._serve_message(self._after_reload.popleft(), has_waited=True)
            self._commands.after_reply()
        while self._waiting and self._commands.are_served:
            self._waiting.popleft()()
            self._commands.after_reply()

    def _take(self, serve: Callable[..., None], *arguments: Any) -> None:
        self._waiting.append(partial(serve, *arguments))
        self.serve_waiting()

    def _serve_call(self, name: str, _: Any, respond: Callable[[Any], None]) -> None:
        reply = self._carry_out(requests.CONTROLS[name](), "")
        self._replies.when_stored(reply, partial(self._respond, name, respond))

    def _respond(self, name: str, respond: Callable[[Any], None], reply: Reply) -> None:
        text = reply.state
        if not reply.ok:
            text = f"Cannot {name}: {reply.error}".encode(errors="replace").decode()
            self._log.warning(text)
        respond(Trigger.Response(success=reply.ok, message=text))

    def _serve_message(self, message: Any, has_waited: bool = False) -> None:
        # So that even the refusal of a broken request may find its sender.
        found = _ID_IN_TEXT.search(message.data)
        request_id = found[1] if found else ""
        command = None
        try:
            is_order = _ORDER.match(message.data)
            content = read_object(message.data, MAX_ORDER_BYTES if is_order else MAX_REQUEST_BYTES)
            request_id = _pop_id(content)
            command = _read_command(content)
            if not has_waited and self._commands.needs_reload(command):
                self._after_reload.append(message)
                return
            reply = self._carry_out_once(command, request_id, hash(message.data))
        except Exception as error:
            reply = self._refusal(error)
        if not reply.ok:
            self._log.warning(printable(f"Refused a request: {reply.error}"))
        reply = replace(reply, request=request_id)
        # An event that a power cut could take back must not move a reader's cursor.
        if isinstance(command, _QUERIES) and not isinstance(command, requests.Events):
            self._replies.publish(reply)
        else:
            self._replies.when_stored(reply, self._replies.publish)

    def _carry_out_once(self, command: Any, request_id: str, digest: int) -> Reply:
        if (reply := self._given.get((request_id, digest))) is not None:
            return reply
        reply = self._carry_out(command, request_id)
        if request_id and _is_final(command, reply):
            self._given[request_id, digest] = reply
            if len(self._given) > _DEPTH:
                self._given.popitem(last=False)
        return reply

    def _carry_out(self, command: Any, request_id: str) -> Reply:
        try:
            return self._commands.carry_out(command, request_id)
        except Exception as error:
            return self._refusal(error)

    def _refusal(self, error: Exception) -> Reply:
        if isinstance(error, WrongInput):
            return Reply(ok=False, error=str(error), input=error.input)
        if isinstance(error, (InputError, RefusedError)):
            return Reply(ok=False, error=str(error))
        # A plugin's, most likely. The sender must get an answer.
        self._log.error(printable_lines(traceback.format_exc().rstrip()))
        return Reply(ok=False, error=f"the robot met an error: {error!a}")

    def _fire(self, message: Any) -> None:
        try:
            self._commands.deliver(*_read_event(message.data))
        except (RefusedError, ValueError) as error:
            self._log.warning(f"Dropped the event {message.data[:100]!r}: {error}")


def _is_final(command: Any, reply: Reply) -> bool:
    """Whether a repeat of the request gets this reply, without being carried out."""
    if isinstance(command, (requests.Submit, requests.Cancel)):
        # The queue knows a repeat, and gives the job as it is by then. But a copy that is still
        # on its way must not succeed where the first was refused.
        return not reply.ok
    return not isinstance(command, _QUERIES)


def _pop_id(content: dict[str, Any]) -> str:
    given = content.pop("request", "")
    if not isinstance(given, str) or len(given) > _MAX_ID or not given.isprintable():
        raise InputError(f"the request's 'request' must be text of up to {_MAX_ID} characters")
    return given


def _read_command(content: dict[str, Any]) -> Any:
    name = Choice(_KINDS).read(Item(content.pop("command", None), "the request's 'command'"))
    return _KINDS[name].read(Item(content, f"the request '{name}'"))


def _read_event(text: str) -> tuple[str, Any]:
    """An event's name and payload, from the bare name or from JSON. Raises ValueError."""
    if not text.lstrip().startswith("{"):
        return text.strip(), None
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not JSON: {error}") from None
    if not isinstance(content.get("event"), str) or not content.keys() <= {"event", "payload"}:
        raise ValueError('JSON must be of the form {"event": "name", "payload": ...}')
    return content["event"], content.get("payload")
