"""The lines of a dry run's trace, and its advice about keys that lack a value."""

import json
import reprlib
import shlex
from collections.abc import Collection, Iterator

from bt_mission.analysis.harness import subtrees
from bt_mission.analysis.stand_ins import AsFallback, AsSequence, PassThrough, ScriptedAsk, StandIn
from bt_mission.engine.errors import TickError
from bt_mission.engine.node import Node
from bt_mission.engine.status import Status
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.tree import Tree
from bt_mission.loading.keys import keys_of
from bt_mission.loading.models import Modelled
from bt_mission.loading.rules import misspelling
from bt_mission.treefile.problems import printable

_HEADINGS = {
    "Scripted": (StandIn, ScriptedAsk),
    "Passed through": (PassThrough,),
    "Run as a Sequence": (AsSequence,),
    "Run as a Fallback": (AsFallback,),
}


def assumptions(tree: Tree, known: Collection[str]) -> Iterator[str]:
    """Which nodes do not run their own code, and what they do instead."""
    for heading, stand_ins in _HEADINGS.items():
        names = sorted({node.bt_type for node in tree.nodes if isinstance(node, stand_ins)})
        if names:
            yield f"{heading}: {', '.join(names)}"
        for name in names[:100]:
            if name not in known and (hint := misspelling(name, known, cutoff=0.86)):
                yield f"warning: '{name}' is not a known node.{hint}"


def values_read(leaf: Node) -> str:
    """What the leaf reads from the blackboard, which the tree file does not show."""
    values = [
        f"{port.name}={reprlib.repr(entry.value)}"
        for port, entry in leaf.bt_entries.items()
        if port.direction != "output" and entry.key and entry.value is not EMPTY
    ]
    return f" ({', '.join(values)})" if values else ""


def result_text(status: Status | None) -> str:
    """What `Harness.advance` gave, as a word."""
    if status is None:
        return "ERROR"
    return "CANCELLED" if status is Status.IDLE else status.name


def block(first: int, last: int, began: float, status: Status | None, lines: list[str]) -> str:
    """The lines for ticks that were alike, from `first` to `last`."""
    ticks = f"tick {first} at" if first == last else f"ticks {first}-{last} from"
    heading = f"{ticks} {began:g} s: {result_text(status)}"
    return "\n".join([heading, *(f"  {printable(line)}" for line in lines)])


def _set_option(tree: Tree, entry: Entry) -> str:
    entry = entry.origins[0]
    owners = (name for name, board in subtrees(tree) if board.local.get(entry.key) is entry)
    return f"--set {shlex.quote('/'.join([*owners, entry.key]) + '=VALUE')}"


def _writers(tree: Tree, entry: Entry) -> Iterator[tuple[Node, str]]:
    """The nodes that have an output on this entry, with its name."""
    for node in tree.nodes:
        for port, bound in node.bt_entries.items():
            if port.direction != "input" and bound.origins[0] in entry.origins:
                yield node, port.name


def is_typed(leaf: Node) -> bool:
    """Whether its ports' types are the real ones, rather than a model's or a guess."""
    return not (isinstance(leaf, StandIn) and issubclass(leaf.bt_original, Modelled))


def unwritten_inputs(leaf: Node) -> Iterator[str]:
    """Warnings for what the real leaf would miss too, since no scripted node owes it a value."""
    if not is_typed(leaf):
        return
    tree = leaf.tree
    for port, bound in leaf.bt_entries.items():
        # Of a string with keys in it, it is one of those keys that is missing.
        named = map(leaf.blackboard.source, port.keys_filled(bound.key))
        entry = next((each for each in named if each.value is EMPTY), bound)
        if port.direction != "input" or not entry.key or entry.value is not EMPTY:
            continue
        empty = [origin for origin in entry.origins if origin.value is EMPTY]
        owed = (node for origin in empty for node, _ in _writers(tree, origin))
        if empty and not any(isinstance(node, StandIn) for node in owed):
            missing = f"{leaf.bt_label}, port '{port.name}': {entry.absence}"
            yield f"warning: {missing} (give {_set_option(tree, empty[0])})"


class MissingValues:
    """The values for lack of which a tick ended in an error. It may have another cause."""

    def __init__(self, tree: Tree, error: TickError) -> None:
        self._tree = tree
        self._entries = _entries_missed(tree.crashed, error) if tree.crashed else []

    def options(self) -> str:
        """A sentence to append to the error; empty if no value is missing."""
        options = dict.fromkeys(_set_option(self._tree, entry) for entry in self._entries)
        return f" (give {' '.join(options)})" if options else ""

    def scenario_lines(self) -> Iterator[str]:
        """How a scenario could make a scripted leaf write each value."""
        for entry in self._entries:
            for leaf, port in _writers(self._tree, entry):
                if isinstance(leaf, StandIn):
                    name = leaf.name if leaf.name.isidentifier() else json.dumps(leaf.name)
                    yield (
                        f"{leaf.bt_label} is scripted, and wrote nothing to '{entry.key}'. A "
                        f"--scenario can say: leaves: {{{name}: {{outputs: {{{port}: VALUE}}}}}}"
                    )
                    break


def _entries_missed(node: Node, error: TickError) -> list[Entry]:
    reads, writes = keys_of(node)
    sources = {key: node.blackboard.source(key) for key in sorted(reads | writes)}
    empty = {key: entry for key, entry in sources.items() if entry.value is EMPTY}
    named = [k for k, entry in empty.items() if _names(error.message, k, entry.origins[0].key)]
    if not named:
        return []
    # The node's other keys would stop the next run.
    others = reads - writes - node.blackboard.store.convert.enums.keys()
    return [entry for key, entry in empty.items() if key in named or key in others]


def _names(message: str, *keys: str) -> bool:
    return any(f"'{key}'" in message for key in keys)
