"""The operator's side of the mission node: its services, and `mission/events`."""

from __future__ import annotations

import json
import traceback
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from std_msgs.msg import String
from std_srvs.srv import Trigger

from bt_mission.engine.errors import InputError
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.qos import subscribe
from bt_mission.runtime.mission import Mission, RefusedError

if TYPE_CHECKING:
    from bt_mission.runtime.node import MissionNode


class Controls:
    def __init__(self, node: MissionNode) -> None:
        self._node = node
        commands: dict[str, Callable[[], object]] = {
            "start": node.start,
            "pause": lambda: self._mission().pause(),
            "resume": lambda: self._mission().resume(),
            "step": lambda: self._mission().resume(one_step=True),
            "abort": lambda: self._mission().abort("on request"),
        }
        for name, command in commands.items():
            node.create_service(Trigger, f"mission/{name}", partial(self._serve, name, command))
        subscribe(node, String, "mission/events", self._fire, Qos("reliable", "volatile", 100))

    def _mission(self) -> Mission:
        if self._node.mission is None:
            raise RefusedError("no mission is running")
        return self._node.mission

    def _serve(self, name: str, command: Callable[[], object], _: Any, response: Any) -> Any:
        try:
            with self._node.without_ticks():
                command()
        except (RefusedError, InputError) as error:
            response.message = f"Cannot {name}: {error}".encode(errors="replace").decode()
            self._node.get_logger().warning(response.message)
        except Exception as error:  # A plugin's, most likely. The caller must get an answer.
            response.message = f"Cannot {name}: {error!a}"
            self._node.get_logger().error(traceback.format_exc().rstrip())
        else:
            self._node.advance()
            response.success, response.message = True, self._mission().state
        return response

    def _fire(self, message: Any) -> None:
        try:
            event, payload = parse_event(message.data)
            mission = self._mission()
            if mission.finished or not mission.tree.fire(event, payload):
                raise RefusedError("no running node handles it")
        except (RefusedError, ValueError) as error:
            self._node.get_logger().warning(f"Dropped the event {message.data[:100]!r}: {error}")


def parse_event(text: str) -> tuple[str, Any]:
    """An event's name, or JSON with `event` and `payload`."""
    if not text.lstrip().startswith("{"):
        return text.strip(), None
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not JSON: {error}") from None
    if not isinstance(content.get("event"), str) or not content.keys() <= {"event", "payload"}:
        raise ValueError('JSON must be of the form {"event": "name", "payload": ...}')
    return content["event"], content.get("payload")
