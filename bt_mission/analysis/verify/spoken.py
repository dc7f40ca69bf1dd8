"""Outputs that the mission only says aloud, so that any value will do."""

from collections.abc import Collection

from bt_mission.analysis.verify.choices import Choice
from bt_mission.analysis.verify.stand_ins import StandIn
from bt_mission.engine.leaves import Action
from bt_mission.engine.node import Node
from bt_mission.engine.store import EMPTY, Entry, FieldEntry
from bt_mission.engine.tree import Tree
from bt_mission.loading.keys import keys_of

ANY_TEXT = "something"


def _said_by(speaker: Action) -> set[Entry]:
    """No string can stand for a value of which a field is read."""
    ports = speaker.bt_ports.items()
    filled = (k for name, port in ports for k in port.keys_filled(speaker.bt_attributes.get(name)))
    sources = (*speaker.bt_entries.values(), *map(speaker.blackboard.source, filled))
    return {source for source in sources if not isinstance(source, FieldEntry)}


def give_spoken_outputs(tree: Tree, stand_ins: list[StandIn], read: Collection[str]) -> None:
    """Without a value SaySomething would fail. `read` are the root's keys that the rules read."""
    real = [node for node in tree.nodes if not isinstance(node, StandIn)]
    # The only Action that runs its own code is one that speaks.
    speakers = [node for node in real if isinstance(node, Action)]
    said: dict[Node, set[Entry]] = {node: _said_by(node) for node in speakers}
    spoken = {entry for each in said.values() for entry in each if entry.value is EMPTY}
    if not spoken:
        return
    spoken -= {tree.blackboard.find(key) for key in read}
    for node in real:
        for key in set[str]().union(*keys_of(node)):
            source = node.blackboard.source(key)
            if source not in said.get(node, ()):
                spoken -= {*source.origins}
    for leaf in stand_ins:
        for port, entry in leaf.bt_entries.items():
            if entry in spoken and port.direction != "input":
                leaf.bt_outputs.setdefault(port.name, Choice((ANY_TEXT,)))
