"""Between an action's messages and a job: its request, its feedback and its result."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

from bt_mission.engine.errors import ConfigError, InputError, suggest
from bt_mission.protocol.requests import MissionInfo, Submit, read_object
from bt_mission.ros.leaves.field_ports import read_field
from bt_mission.ros.messages.conversion import to_message
from bt_mission.ros.messages.interfaces import interface_type
from bt_mission.ros.messages.tagged import tagged
from bt_mission.ros.served_actions import ServedAction, ServedActions
from bt_mission.runtime.serving.missions import MissionCatalog


class ActionFields:
    """Maps one action's messages to jobs. Raises InputError if its type is not installed."""

    def __init__(self, name: str, action: ServedAction) -> None:
        self.name, self.action = name, action
        try:
            self.type = interface_type(action.type, "action")
        except ValueError as error:
            raise self._error(str(error)) from None

    def check(self, missions: Mapping[str, MissionInfo]) -> None:
        """Raises InputError if a fixed mission is absent, or lacks a port that is mapped."""
        action, name = self.action, self.action.mission
        if not name:
            return
        if name not in missions:
            raise self._error(f"there is no mission '{name}'.{suggest(name, missions)}")
        inputs, outputs = [port.name for port in missions[name].inputs], missions[name].outputs
        groups = ("input", action.inputs, inputs), ("output", action.outputs, outputs)
        for word, mapped, ports in groups:
            for port in mapped:
                if port not in ports:
                    raise self._error(f"'{name}' has no {word} '{port}'.{suggest(port, ports)}")
        for needed in missions[name].inputs:
            if needed.required and needed.name not in action.inputs and not action.json_inputs:
                raise self._error(f"'{name}' needs the input '{needed.name}': map a field to it")

    def request(self, job_id: str, goal: Any) -> Submit:
        """The job that a goal asks for. Raises InputError."""
        action = self.action
        try:
            inputs = {name: tagged(read_field(goal, path)) for name, path in action.inputs.items()}
        except ValueError as error:
            raise InputError(str(error)) from None
        listed = self._json_inputs(goal)
        if twice := listed.keys() & inputs.keys():
            raise InputError(f"the input '{min(twice)}' is given twice")
        # A goal has the limits of any other request.
        inputs = read_object(json.dumps(listed | inputs, ensure_ascii=False))
        mission = action.mission or read_field(goal, action.mission_field)
        return Submit(mission, inputs, job_id, action.priority, action.preempt)

    def result(
        self, state: str, reason: str, outputs: Mapping[str, Any], warn: Callable[[str], None]
    ) -> Any:
        action, constants = self.action, getattr(self.action.result, state)
        fields, problems = _fitting(action.outputs, outputs, self.type.Result, constants)
        for problem in problems:
            warn(problem)
        return _message(self.type.Result, fields, action.reason, "; ".join([reason, *problems]))

    def feedback(self, progress: str, keys: Mapping[str, Any], warn: Callable[[str], None]) -> Any:
        fields, problems = _fitting(self.action.feedback, keys, self.type.Feedback, {})
        for problem in problems:
            warn(problem)
        return _message(self.type.Feedback, fields, self.action.progress, progress)

    def _json_inputs(self, goal: Any) -> dict[str, Any]:
        path = self.action.json_inputs
        text = read_field(goal, path).strip() if path else ""
        if text and not text.startswith("{"):
            raise InputError(f"'{path}' must be empty, or a JSON object of the mission's inputs")
        return read_object(text) if text else {}

    def _error(self, message: str) -> ConfigError:
        return ConfigError(f"action '{self.name}': {message}", self.action.source)


def checked_actions(actions: ServedActions, catalog: MissionCatalog) -> list[ActionFields]:
    """The configuration's actions, checked against the missions. Raises InputError.

    A broken mission is reported elsewhere, and must not stop other jobs.
    """
    checked = [ActionFields(name, action) for name, action in actions.items()]
    sound = {mission.name: mission for mission in catalog.described()}
    for fields in checked:
        if fields.action.mission in sound or not catalog.problems:
            fields.check(sound)
    return checked


def _fitting(
    paths: Mapping[str, str], values: Mapping[str, Any], kind: Any, fields: dict[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """The fields that can be filled, and why each other cannot. An unset key fills nothing."""
    problems = []
    for name in (name for name in paths if name in values):
        try:
            # With the others, since two fields may disagree about a frame.
            more = {**fields, paths[name]: values[name]}
            to_message(more, kind)
            fields = more
        except Exception as error:  # A plugin's own value may raise anything.
            problems.append(f"'{name}' does not fit {error}")
    return fields, problems


def _message(kind: Any, fields: dict[str, Any], text_field: str, text: str) -> Any:
    text = text.removeprefix("; ").encode(errors="replace").decode()
    return to_message({**fields, text_field: text} if text_field else fields, kind)
