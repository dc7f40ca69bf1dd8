"""The operator's side of the mission node: its services, its events, and answers."""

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
from bt_mission.protocol.requests import CONTROLS, Answer, Event, Reply
from bt_mission.ros.settings import Qos
from bt_mission.ros.transport.qos import subscribe
from bt_mission.runtime.mission import Mission, RefusedError
from bt_mission.runtime.output import printable_lines
from bt_mission.runtime.requests import Requests
from bt_mission.runtime.runner import MissionRunner
from bt_mission.treefile.problems import quoted


class Controls:
    def __init__(self, node: Node, runner: MissionRunner, start: Callable[[], None]) -> None:
        """`start` serves `mission/start`: it hands the runner an order."""
        self._log = node.get_logger()
        self._runner = runner
        # Each may give the state to answer with, where that is not the mission's.
        self.commands: dict[str, Callable[[], str | None]] = {
            "start": start,
            "pause": lambda: self._mission().pause(),
            "resume": lambda: self._mission().resume(),
            "step": lambda: self._mission().resume(one_step=True),
            "abort": lambda: self._mission().abort("on request"),
        }
        for name in self.commands:
            node.create_service(Trigger, f"mission/{name}", partial(self._serve, name))
        subscribe(node, String, "mission/events", self._fire, Qos("reliable", "volatile", 100))
        self.requests = Requests(node)
        self.requests.handlers |= {Event: self._take_event, Answer: self._take_answer}
        for name, kind in CONTROLS.items():
            self.requests.handlers[kind] = partial(self._control, name)

    def _control(self, name: str, request: Any, _: str) -> Reply:
        if getattr(request, "id", "") and request.id not in _names_of(self._mission()):
            raise RefusedError(f"{quoted(request.id)} is not running")
        with self._runner.ticker.held():
            state = self.commands[name]()
        self._runner.ticker.advance()
        return Reply(ok=True, state=state or self._mission().state.value)

    def _mission(self) -> Mission:
        if self._runner.mission is None:
            raise RefusedError("no mission is running")
        return self._runner.mission

    def _serve(self, name: str, _: Any, response: Any) -> Any:
        try:
            with self._runner.ticker.held():
                state = self.commands[name]()
        except (RefusedError, InputError) as error:
            response.message = f"Cannot {name}: {error}".encode(errors="replace").decode()
            self._log.warning(response.message)
        except Exception as error:  # A plugin's, most likely. The caller must get an answer.
            response.message = f"Cannot {name}: {error!a}"
            self._log.error(printable_lines(traceback.format_exc().rstrip()))
        else:
            self._runner.ticker.advance()
            response.success, response.message = True, state or self._mission().state.value
        return response

    def _fire(self, message: Any) -> None:
        try:
            self._deliver(*parse_event(message.data))
        except (RefusedError, ValueError) as error:
            self._log.warning(f"Dropped the event {message.data[:100]!r}: {error}")

    def _deliver(self, event: str, payload: Any) -> None:
        mission = self._mission()
        why_not = "no mission is running" if mission.finished else ""
        if why_not := why_not or mission.tree.bt_deliver(event, payload):
            raise RefusedError(why_not)

    def _take_event(self, request: Event, _: str) -> Reply:
        self._deliver(request.event, request.payload)
        self._mission().commit()
        return Reply(ok=True)

    def _take_answer(self, request: Answer, request_id: str) -> Reply:
        mission = self._runner.mission
        if mission is None or mission.finished or request.id not in _names_of(mission):
            whose = (
                f"{quoted(request.id)} is not running" if request.id else "no mission is running"
            )
            raise RefusedError(f"{whose}, so it has no open question")
        with self._runner.ticker.held():
            mission.answer(request.choice, request.node, request_id)
            mission.commit()
        self._runner.ticker.advance()
        return Reply(ok=True)


def _names_of(mission: Mission) -> tuple[str, ...]:
    """Two jobs of one mission share a tree's name, so a job answers only to its id."""
    return "", mission.id, mission.job or mission.tree.name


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
