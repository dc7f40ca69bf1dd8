"""Which blackboard keys a node reads and writes."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

from bt_mission.engine.node import Node
from bt_mission.engine.ports import FilledEntry
from bt_mission.engine.store import Entry
from bt_mission.nodes.attachments import ATTACHMENTS
from bt_mission.script import Program

Keys = tuple[frozenset[str], frozenset[str]]


def keys_of(node: Node) -> Keys:
    """The keys read and the keys written, as the node's own blackboard names them."""
    cls: Any = type(node)
    pairs = node.bt_attributes.items()
    try:
        reads, writes = _known_keys(cls, *pairs)
    except TypeError:  # A tree of Python objects may have a list for a value.
        reads, writes = _keys_named(cls, *pairs)
    for program in programs_of(node):
        reads, writes = reads.union(program.reads), writes.union(program.writes)
    return reads, writes


def _keys_named(cls: type[Node], *pairs: tuple[str, Any]) -> Keys:
    attributes = dict(pairs)
    reads: set[str] = set()
    writes: set[str] = set()
    for name, port in cls.bt_ports.items():
        given = attributes.get(name, port.default)
        if (key := port.key_in(given)) is not None:
            (reads if port.direction == "input" else writes).add(key)
        reads.update(port.keys_filled(given))
    # If a port is missing or malformed, that is reported elsewhere.
    with suppress(LookupError, ValueError):
        more_reads, more_writes = cls.bt_keys(attributes)
        reads, writes = reads | more_reads, writes | more_writes
    return frozenset(reads), frozenset(writes)


# The editor checks the same nodes after every edit.
_known_keys = lru_cache(maxsize=4096)(_keys_named)


def entries_read(node: Node) -> set[Entry]:
    """For a field, both the entry of its whole name and each that may hold the field."""
    sources = (node.blackboard.source(key, pin=False) for key in keys_of(node)[0])
    return {entry for source in sources for entry in source.origins}


def programs_of(node: Node) -> list[Program]:
    """The scripts in a node's ports and conditions."""
    programs = []
    for entry in node.bt_entries.values():
        if type(entry) is not FilledEntry and type(entry.value) is Program:
            programs.append(entry.value)
    for name in node.bt_attributes:
        if name in ATTACHMENTS and (program := program_in(node, name)) is not None:
            programs.append(program)
    return programs


def program_in(node: Node, attribute: str) -> Program | None:
    """The script that an attribute spells out, if it is given and valid."""
    if attribute not in node.bt_attributes:
        return None
    try:
        return Program.from_text(str(node.bt_attributes[attribute]))
    except ValueError:
        return None
