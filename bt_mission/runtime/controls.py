"""The operator's side of the mission node: its services, and `mission/events`."""

from __future__ import annotations

import json
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import Trigger

from bt_mission.engine.errors import InputError
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.qos import subscribe
from bt_mission.runtime.mission import Mission, RefusedError
from bt_mission.runtime.output import printable_lines
from bt_mission.runtime.runner import MissionRunner


class Controls:
    def __init__(self, node: Node, runner: MissionRunner, start: Callable[[], None]) -> None:
        """`start` serves `mission/start`: it hands the runner an order."""
        self._log = node.get_logger()
        self._runner = runner
        commands: dict[str, Callable[[], object]] = {
            "start": start,
            "pause": lambda: self._mission().pause(),
            "resume": lambda: self._mission().resume(),
            "step": lambda: self._mission().resume(one_step=True),
            "abort": lambda: self._mission().abort("on request"),
        }
        for name, command in commands.items():
            node.create_service(Trigger, f"mission/{name}", partial(self._serve, name, command))
        subscribe(node, String, "mission/events", self._fire, Qos("reliable", "volatile", 100))

    def _mission(self) -> Mission:
        if self._runner.mission is None:
            raise RefusedError("no mission is running")
        return self._runner.mission

    def _serve(self, name: str, command: Callable[[], object], _: Any, response: Any) -> Any:
        try:
            with self._runner.ticker.held():
                command()
        except (RefusedError, InputError) as error:
            response.message = f"Cannot {name}: {error}".encode(errors="replace").decode()
            self._log.warning(response.message)
        except Exception as error:  # A plugin's, most likely. The caller must get an answer.
            response.message = f"Cannot {name}: {error!a}"
            self._log.error(printable_lines(traceback.format_exc().rstrip()))
        else:
            self._runner.ticker.advance()
            response.success, response.message = True, self._mission().state.value
        return response

    def _fire(self, message: Any) -> None:
        try:
            event, payload = parse_event(message.data)
            mission = self._mission()
            if mission.finished or not mission.tree.fire(event, payload):
                raise RefusedError("no running node handles it")
        except (RefusedError, ValueError) as error:
            self._log.warning(f"Dropped the event {message.data[:100]!r}: {error}")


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
