"""The message `factsheet`: the robot's missions as actions, its limits, and what is configured."""

from __future__ import annotations

import json
from collections.abc import Iterable

from bt_mission.config.vda5050 import Vda5050Settings
from bt_mission.engine.errors import InputError, suggest
from bt_mission.protocol.orders import BUILT_IN_ACTIONS, MAX_ACTIONS, MAX_NODES, ActionTraits
from bt_mission.protocol.requests import MissionInfo, MissionInput
from bt_mission.vda5050.reading import MAX_ID, MAX_INSTANT_ACTIONS, MAX_MESSAGE_BYTES
from bt_mission.vda5050.state import Message

MIN_STATE_SECONDS = 0.1

_DYNAMICS = ("speedMin", "speedMax", "accelerationMax", "decelerationMax")
_SIZES = (*_DYNAMICS, "heightMin", "heightMax", "width", "length")
# The sections that only the robot's maker knows. A figure that is not configured is 0.
_OWN_SECTIONS: dict[str, Message] = {
    "typeSpecification": {
        "seriesName": "bt_mission",
        "agvKinematic": "DIFF",
        "agvClass": "CARRIER",
        "maxLoadMass": 0,
        "localizationTypes": ["NATURAL"],
        "navigationTypes": ["AUTONOMOUS"],
    },
    "physicalParameters": dict.fromkeys(_SIZES, 0),
    "agvGeometry": {},
    "loadSpecification": {},
}
_OPTIONAL_FIELDS = {
    "order.nodes.nodePosition": "REQUIRED",
    "order.nodes.nodePosition.theta": "SUPPORTED",
    "order.nodes.nodePosition.allowedDeviationXY": "SUPPORTED",
    "order.nodes.nodePosition.allowedDeviationTheta": "SUPPORTED",
    "order.nodes.actions.actionParameters": "SUPPORTED",
    "order.edges.maxSpeed": "SUPPORTED",
    "order.edges.length": "SUPPORTED",
    "order.edges.actions.actionParameters": "SUPPORTED",
}
_DATA_TYPES = {
    "bool": "BOOL",
    "int": "INTEGER",
    "float": "FLOAT",
    "dict": "OBJECT",
    "list": "ARRAY",
}


def own_sections(settings: Vda5050Settings) -> dict[str, Message]:
    """The defaults, under what is configured. Raises InputError."""
    for name, fields in settings.factsheet.items():
        if name not in _OWN_SECTIONS:
            hint = suggest(name, _OWN_SECTIONS) or f" They are: {', '.join(_OWN_SECTIONS)}."
            raise InputError(f"vda5050.factsheet: there is no section '{name}' to set.{hint}")
        try:
            json.dumps(fields, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise InputError(f"vda5050.factsheet.{name} cannot be JSON: {error}") from None
    for key, value in settings.factsheet.get("physicalParameters", {}).items():
        where = "vda5050.factsheet.physicalParameters"
        if key not in _SIZES:
            raise InputError(f"{where}: there is no field '{key}'.{suggest(key, _SIZES)}")
        if type(value) not in (int, float):
            raise InputError(f"{where}.{key} must be a number")
    return {name: own | settings.factsheet.get(name, {}) for name, own in _OWN_SECTIONS.items()}


def factsheet_of(
    settings: Vda5050Settings, missions: Iterable[MissionInfo], traits: ActionTraits
) -> Message:
    """The factsheet without its header."""
    sections, optional = own_sections(settings), dict(_OPTIONAL_FIELDS)
    if sections["physicalParameters"]["heightMax"]:
        optional["order.edges.maxHeight"] = "SUPPORTED"
    actions = [
        {"actionType": name, "actionDescription": text, "actionScopes": ["INSTANT"]}
        for name, text in BUILT_IN_ACTIONS.items()
    ]
    actions += [_action(each, traits) for each in missions if each.name not in BUILT_IN_ACTIONS]
    features = {
        "optionalParameters": [{"parameter": k, "support": v} for k, v in optional.items()],
        "agvActions": actions,
    }
    sheet = {**sections, "protocolLimits": _limits(settings), "protocolFeatures": features}
    # Isaac Mission Dispatch 4.3 drops a factsheet without this. The schemas allow further fields.
    for name in ("protocolLimits", "protocolFeatures", "agvGeometry", "loadSpecification"):
        sheet[name]["temporary"] = 0
    return sheet


def _limits(settings: Vda5050Settings) -> Message:
    timing = {
        "minOrderInterval": 0.0,
        "minStateInterval": MIN_STATE_SECONDS,
        "defaultStateInterval": settings.state_interval,
        "visualizationInterval": settings.visualization_interval,
    }
    arrays = {
        "order.nodes": MAX_NODES,
        "order.edges": MAX_NODES - 1,
        "node.actions": MAX_ACTIONS,
        "edge.actions": MAX_ACTIONS,
        "instantActions": MAX_INSTANT_ACTIONS,
    }
    strings = {"msgLen": MAX_MESSAGE_BYTES, "idLen": MAX_ID}
    return {"maxStringLens": strings, "maxArrayLens": arrays, "timing": timing}


def _action(mission: MissionInfo, traits: ActionTraits) -> Message:
    action: Message = {
        "actionType": mission.name,
        "actionScopes": ["INSTANT", "NODE", "EDGE"],
        "actionParameters": [_parameter(port) for port in mission.inputs],
    }
    if mission.name in traits.moving:
        # No list passes for `blockingTypes` in the schema of 2.1.0, and 2.0.0 has no such field.
        action["actionDescription"] = "It moves the robot, so it always runs as HARD."
        action["actionScopes"] = ["INSTANT", "NODE"]
    if mission.outputs:
        action["resultDescription"] = f"A JSON object with {', '.join(mission.outputs)}."
    return action


def _parameter(port: MissionInput) -> Message:
    choices = port.choices or port.places
    described = [port.description, choices and f"One of: {', '.join(choices)}"]
    return {
        "key": port.name,
        "valueDataType": _DATA_TYPES.get(port.type.partition("[")[0], "STRING"),
        "description": ". ".join(text.rstrip(".") for text in described if text),
        "isOptional": not port.required,
    }
