"""The warning about a list that is written with commas, and so has one item."""

import re

from bt_mission.engine.node import Node
from bt_mission.nodes import Ask, ForEach
from bt_mission.parsing.problems import Problems, quoted

_LIST_PORTS = {Ask: "choices", ForEach: "items"}
_WORDS_WITH_COMMAS = re.compile(r"\w+(?:, ?\w+)+")


def warn_of_commas(node: Node, problems: Problems) -> None:
    for kind, port in _LIST_PORTS.items():
        given = node.bt_attributes.get(port) if isinstance(node, kind) else None
        if isinstance(given, str) and _WORDS_WITH_COMMAS.fullmatch(given):
            meant = quoted(re.sub(", ?", ";", given))
            doubt = f"{quoted(given)} is one item, as only ';' separates. Did you mean {meant}?"
            problems.warning(node.bt_source, f"{node.bt_label}, port '{port}': {doubt}")
