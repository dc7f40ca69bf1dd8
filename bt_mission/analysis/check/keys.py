"""Finds keys that are read or published, and that nothing writes."""

import re
from collections.abc import Collection, Iterable, Sequence

from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import suggest
from bt_mission.engine.node import Node
from bt_mission.engine.origins import is_shipped
from bt_mission.engine.ports import KEY_NAME
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.loading.builder import Unusable
from bt_mission.loading.keys import Keys, keys_of
from bt_mission.loading.rules import misspelling
from bt_mission.script import Program
from bt_mission.treefile.problems import Problems, quoted

# How many keys are searched for the one that was meant.
MOST_NAMES = 200


class KeyUsage:
    """Which keys a tree reads, and which it writes."""

    def __init__(self, nodes: Sequence[Node], blackboard: Blackboard, problems: Problems) -> None:
        self._nodes = nodes
        self._blackboard = blackboard
        self._problems = problems
        self._reads: list[tuple[Node, str, Entry]] = []
        self._written: set[Entry] = set()
        # Whether some node may write keys that the file does not name, as a plugin's code can.
        self.has_hidden_writers = _has_hidden_writers(nodes)
        enums = blackboard.store.convert.enums
        for node in nodes:
            reads, writes = _keys_of(node)
            if not (reads or writes):
                continue
            for key in sorted(reads):
                if key not in enums:
                    self._reads.append((node, key, node.blackboard.source(key)))
            self._written.update(map(node.blackboard.entry, writes))

    def is_written(self, entry: Entry) -> bool:
        """Whether a node of the tree writes this entry."""
        return entry in self._written

    def written_names(self) -> set[str]:
        """The keys that get a value in any of the tree's blackboards."""
        names = {entry.key for entry in self._written}
        for board in self._blackboard.store.boards[1:]:
            names.update(board.remapping)
            names.update(key for key, entry in board.local.items() if entry.value is not EMPTY)
        return names

    def how_to_mean(self, key: str) -> str:
        """Advice for a key that a plugin's code does write, although it looks misspelt."""
        if not self.has_hidden_writers:
            return ""
        return f' If a leaf\'s code writes it, name it in an output port: "{{{key}}}".'

    def report_unwritten(self, provided: Collection[str]) -> None:
        """Report each key that is read, and that neither a node nor `provided` gives a value."""
        filled = self._written | set(map(self._blackboard.entry, provided))
        names = _names_of(filled)
        for node, key, source in self._reads:
            if any(each in filled or each.value is not EMPTY for each in source.origins):
                continue
            # Of a field, it is the key that holds it which is missing.
            entry, key = source.origins[-1], key.partition(".")[0] or key
            filled.add(entry)
            # The loader has reported spaces inside the braces.
            if key == key.strip() and self._problems.takes_slips:
                self._report_unwritten(node, key, entry, names)

    def report_unpublished(self, consumed: Collection[str], provided: Collection[str]) -> None:
        """Report each key that the configuration publishes, and that has no writer.

        One configuration serves many trees, so only a near miss is a slip.
        """
        source = self._nodes[0].bt_source
        others = [name for name in _names_of(self._written) if name not in consumed]
        for key in sorted(consumed):
            if key in provided or self._blackboard.entry(key) in self._written:
                continue
            message = f"the config publishes the key {quoted(key)}, which nothing writes."
            if key in self.written_names():
                self._problems.slip(source, message + _passing_hint(key))
            elif hint := misspelling(key, others):
                advice = " If that is another key, give it a name that is less alike."
                self._problems.slip(source, message + hint + advice)
            else:
                self._problems.warning(source, message)

    def _report_unwritten(self, node: Node, key: str, entry: Entry, names: list[str]) -> None:
        message = f"{node.bt_label} reads the key {quoted(key)}, which nothing writes."
        name, is_top = entry.key, self._blackboard.local.get(entry.key) is entry
        others = [each for each in names if each != name]
        is_not_passed = not is_top and name in names
        if is_not_passed:
            fix = _passing_hint(name)
        elif is_top:
            fix = suggest(name, others) or (
                " Write it in the tree, bridge it, make it an input_port of the tree's model, "
                f"or give --set {name}=VALUE."
            )
        else:
            fix = suggest(name, others) or _passing_hint(name)
        message += fix + _quoting_hint(node, key)
        if not self.has_hidden_writers or is_not_passed or misspelling(name, others):
            self._problems.slip(node.bt_source, message + self.how_to_mean(key))
        else:
            self._problems.warning(node.bt_source, message)


def _keys_of(node: Node) -> Keys:
    reads, writes = keys_of(node)
    if isinstance(node, Unusable):
        # It may write any key that it names.
        named = (str(text).strip("{}") for text in node.bt_attributes.values())
        writes |= {text for text in named if re.fullmatch(KEY_NAME, text)}
    for name, port in node.bt_ports.items():
        # No shipped node gives such a port, as a loop's queue is, its first value.
        if port.direction == "inout" and is_shipped(type(node)):
            key = port.key_in(node.bt_attributes.get(name))
            if key is not None:
                reads, writes = reads | {key}, writes - {key}
    return reads, writes


def _has_hidden_writers(nodes: Sequence[Node]) -> bool:
    classes = set(map(type, nodes))
    return not all(map(is_shipped, classes)) or any(map(_may_write_any_key, nodes))


def _may_write_any_key(node: Node) -> bool:
    if isinstance(node, Unusable) or node.bt_writes_any_key():
        return True
    return any(port.type is Program and entry.key for port, entry in node.bt_entries.items())


def _names_of(entries: Iterable[Entry]) -> list[str]:
    return sorted({entry.key for entry in entries})[:MOST_NAMES]


def _passing_hint(key: str) -> str:
    return f' A subtree has its own keys: add {key}="{{{key}}}" to the SubTree.'


def _quoting_hint(node: Node, key: str) -> str:
    """For `answer == yes`, where a string was meant."""
    compared = re.compile(rf"[=!]=\s*{re.escape(key)}(?![\w.])")
    if any(compared.search(str(given)) for given in node.bt_attributes.values()):
        return f" If you mean the string, put it in quotes: '{key}'."
    return ""
