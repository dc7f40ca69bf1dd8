"""The lines of a dry run's trace."""

import reprlib
from collections.abc import Collection, Iterator

from bt_mission.analysis.dry_run.answers import ScriptedAsk
from bt_mission.analysis.dry_run.scripted import AsFallback, AsSequence, PassThrough, Scripted
from bt_mission.engine.node import Node
from bt_mission.engine.status import Status
from bt_mission.engine.store import EMPTY
from bt_mission.engine.tree import Tree
from bt_mission.loading.hints import misspelling
from bt_mission.parsing.problems import printable

_HEADINGS = {
    "Scripted": (Scripted, ScriptedAsk),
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


def block(first: int, last: int, began: float, status: Status | None, lines: list[str]) -> str:
    """Ticks that were alike, from `first` to `last`."""
    ticks = f"tick {first} at" if first == last else f"ticks {first}-{last} from"
    heading = f"{ticks} {began:g} s: {status.name if status else 'ERROR'}"
    return "\n".join([heading, *(f"  {printable(line)}" for line in lines)])
