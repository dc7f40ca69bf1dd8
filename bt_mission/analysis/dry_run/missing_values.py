"""The keys that a dry run lacks a value for, and the options that give them one."""

import json
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from bt_mission.analysis.dry_run.scripted import Scripted, is_typed
from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import TickError
from bt_mission.engine.node import Node
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.tree import Tree
from bt_mission.loading.keys import keys_of


def write_values(tree: Tree, values: Mapping[str, Any]) -> None:
    """`Pick/tries` is the key `tries` of each subtree named Pick, unless the tree has that key."""
    for key, value in values.items():
        inner = [] if "/" not in key or tree.blackboard.find(key) else list(_homes(tree, key))
        for blackboard, own_key in inner or [(tree.blackboard, key)]:
            blackboard[own_key] = value


def _homes(tree: Tree, key: str) -> Iterator[tuple[Blackboard, str]]:
    for name, blackboard in _subtrees(tree):
        if key.startswith(f"{name}/"):
            yield blackboard, key.removeprefix(f"{name}/")


def _subtrees(tree: Tree) -> Iterator[tuple[str, Blackboard]]:
    for node in tree.nodes:
        if node.parent is not None and node.blackboard is not node.parent.blackboard:
            yield node.parent.name, node.blackboard


def _set_option(tree: Tree, entry: Entry) -> str:
    entry = entry.origins[0]
    owners = (name for name, board in _subtrees(tree) if board.local.get(entry.key) is entry)
    return f"--set {shlex.quote('/'.join([*owners, entry.key]) + '=VALUE')}"


def _writers(tree: Tree, entry: Entry) -> Iterator[tuple[Node, str]]:
    """The nodes that have an output on this entry, with its name."""
    for node in tree.nodes:
        for port, bound in node.bt_entries.items():
            if port.direction != "input" and bound.origins[0] in entry.origins:
                yield node, port.name


def unwritten_inputs(leaf: Node) -> Iterator[str]:
    """Warnings for what the real leaf would miss too, since no scripted node owes it a value."""
    tree = leaf.tree
    for port, bound in leaf.bt_entries.items() if is_typed(leaf) else ():
        # Of a string with keys in it, it is one of those keys that is missing.
        named = map(leaf.blackboard.source, port.keys_filled(bound.key))
        entry = next((each for each in named if each.value is EMPTY), bound)
        if port.direction != "input" or not entry.key or entry.value is not EMPTY:
            continue
        empty = [origin for origin in entry.origins if origin.value is EMPTY]
        owed = (node for origin in empty for node, _ in _writers(tree, origin))
        if empty and not any(hasattr(node, "bt_is_typed") for node in owed):
            missing = f"{leaf.bt_label}, port '{port.name}': {entry.absence}"
            yield f"warning: {missing} (give {_set_option(tree, empty[0])})"


class Needs:
    """The values for lack of which a tick ended in an error. It may have another cause."""

    def __init__(self, tree: Tree, error: TickError) -> None:
        self._tree = tree
        self._entries: list[Entry] = []
        if (node := tree.crashed) is not None:
            reads, writes = keys_of(node)
            sources = {key: node.blackboard.source(key) for key in sorted(reads | writes)}
            empty = {key: each for key, each in sources.items() if each.value is EMPTY}
            named = [
                k for k, each in empty.items() if _names(error.message, k, each.origins[0].key)
            ]
            # The node's other keys would stop the next run.
            others = reads - writes - node.blackboard.store.convert.enums.keys() if named else ()
            self._entries = [empty[key] for key in empty if key in named or key in others]

    def options(self) -> str:
        """A sentence to append to the error; empty if no value is missing."""
        options = dict.fromkeys(_set_option(self._tree, entry) for entry in self._entries)
        return f" (give {' '.join(options)})" if options else ""

    def scenario_lines(self) -> Iterator[str]:
        for entry in self._entries:
            writers = (
                each for each in _writers(self._tree, entry) if isinstance(each[0], Scripted)
            )
            for leaf, port in list(writers)[:1]:
                name = leaf.name if leaf.name.isidentifier() else json.dumps(leaf.name)
                yield (
                    f"{leaf.bt_label} is scripted, and wrote nothing to '{entry.key}'. "
                    f"A --scenario can say: leaves: {{{name}: {{outputs: {{{port}: VALUE}}}}}}"
                )


def _names(message: str, *keys: str) -> bool:
    return any(f"'{key}'" in message for key in keys)
