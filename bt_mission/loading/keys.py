"""Which blackboard keys a node reads and writes."""

from collections.abc import Iterator

from bt_mission.engine.node import Node
from bt_mission.engine.store import Entry
from bt_mission.nodes.attachments import ATTACHMENTS
from bt_mission.script import Program


def keys_of(node: Node) -> tuple[set[str], set[str]]:
    """The keys read and the keys written, as the node's own blackboard names them."""
    reads: set[str] = set()
    writes: set[str] = set()
    for name, port in node.bt_ports.items():
        given = node.bt_attributes.get(name, port.default)
        if (key := port.key_in(given)) is not None:
            (reads if port.direction == "input" else writes).add(key)
        reads.update(port.keys_filled(given))
    for program in programs_of(node):
        reads.update(program.reads)
        writes.update(program.writes)
    try:
        more_reads, more_writes = node.bt_keys(node.bt_attributes)
    except (LookupError, ValueError):
        # A port is missing or malformed, which is reported elsewhere.
        return reads, writes
    return reads | more_reads, writes | more_writes


def entries_read(node: Node) -> set[Entry]:
    """For a field, both the entry of its whole name and each that may hold the field."""
    sources = (node.blackboard.source(key, pin=False) for key in keys_of(node)[0])
    return {entry for source in sources for entry in source.origins}


def programs_of(node: Node) -> Iterator[Program]:
    """The scripts in a node's ports and conditions."""
    for entry in node.bt_entries.values():
        if isinstance(entry.value, Program):
            yield entry.value
    for name in node.bt_attributes:
        if name in ATTACHMENTS and (program := program_in(node, name)) is not None:
            yield program


def program_in(node: Node, attribute: str) -> Program | None:
    """The script that an attribute spells out, if it is given and valid."""
    if attribute not in node.bt_attributes:
        return None
    try:
        return Program.from_text(str(node.bt_attributes[attribute]))
    except ValueError:
        return None
