"""Attributes that load, but are unlikely to mean what their author meant."""

import re

from bt_mission.engine.errors import nearest
from bt_mission.engine.node import Node
from bt_mission.engine.ports import KEY_NAME, Port, is_json, keys_in_text, reference
from bt_mission.engine.store import EMPTY
from bt_mission.nodes.attachments import ATTACHMENTS
from bt_mission.parsing.description import Element
from bt_mission.parsing.json_reader import STRUCTURE
from bt_mission.parsing.problems import Problems, quoted
from bt_mission.script import Program

_PLAIN_KEY = re.compile(rf"\{{{KEY_NAME}\}}")
_SPACED_KEY = re.compile(rf"\{{(?= |{KEY_NAME} ) *({KEY_NAME}) *\}}")
# Stricter than a hint's, since an editor's own keys are meant to be ignored.
_NEAR = 0.8


def warn_of_braces(element: Element, cls: type[Node], problems: Problems) -> None:
    for name, given in element.attributes.items():
        has_braces = isinstance(given, str) and "{" in given
        if has_braces and not _PLAIN_KEY.fullmatch(given) and problems.takes_warnings:
            port = cls.bt_ports.get(name)
            is_value = port.type is not Program if port else element.calls and name[0] != "_"
            if is_value and (doubt := _doubt(given, name, port)):
                problems.warning(element.source_of(name), f"{element.type}, port '{name}': {doubt}")


def _doubt(given: str, name: str, port: Port[object] | None) -> str:
    if (spaced := _SPACED_KEY.search(given)) and not is_json(given):
        return f"{quoted(spaced[0])} has spaces in it. Did you mean '{{{spaced[1]}}}'?"
    key = reference(given, name)
    is_whole_key = key is not None and "{" not in key
    if is_whole_key or (port and port.fills_keys) or not (keys := keys_in_text(given)):
        return ""
    fix = "Join the string in a Script, with '..'"
    return f"'{{{keys[0]}}}' is not filled in, as this port takes a whole key or a literal. {fix}."


def report_near_misses(element: Element, cls: type[Node], problems: Problems) -> None:
    """Of a JSON node's keys that name no port. Missing a port that it needs is an error."""
    known = (*cls.bt_ports, *ATTACHMENTS, *STRUCTURE)
    for key in element.spare:
        if key in element.attributes or not problems.takes_warnings:
            continue
        if name := nearest(key, known, _NEAR):
            port = cls.bt_ports.get(name)
            hint = f"{quoted(key)}. Did you mean '{name}'?"
            is_needed = port and port.default is EMPTY and port.direction != "output"
            if is_needed and name not in element.attributes:
                problems.error(element.source_of(key), f"{element.type} has no port {hint}")
            else:
                problems.warning(element.source_of(key), f"{element.type} ignores the key {hint}")
