"""Outputs that the mission only says aloud, so that any value will do."""

from collections.abc import Collection

from bt_mission.engine.blackboard import EMPTY
from bt_mission.engine.leaves import Action
from bt_mission.engine.tree import Tree
from bt_mission.loading.keys import keys_of
from bt_mission.tools.verify.choices import Choice
from bt_mission.tools.verify.stand_ins import StandIn

ANY_TEXT = "something"


def give_spoken_outputs(tree: Tree, stand_ins: list[StandIn], read: Collection[str]) -> None:
    """Without a value SaySomething would fail. `read` are the root's keys that the rules read."""
    real = [node for node in tree.nodes if not isinstance(node, StandIn)]
    # The only Action that runs its own code is one that speaks.
    speakers = [node for node in real if isinstance(node, Action)]
    spoken = {e for node in speakers for e in node.bt_entries.values() if e.value is EMPTY}
    if not spoken:
        return
    spoken -= {tree.blackboard.find(key) for key in read}
    for node in real:
        keys = set[str]().union(*keys_of(node))
        if isinstance(node, Action):
            keys = {
                key for key in keys if node.blackboard.find(key) not in node.bt_entries.values()
            }
        spoken -= {node.blackboard.find(key) for key in keys}
    for leaf in stand_ins:
        for port, entry in leaf.bt_entries.items():
            if entry in spoken and port.direction != "input":
                leaf.bt_outputs.setdefault(port.name, Choice((ANY_TEXT,)))
