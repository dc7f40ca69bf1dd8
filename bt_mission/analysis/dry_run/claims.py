"""A rule's scripts, which may name what nodes do: `carry.running && held == ''`."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Any

from bt_mission.analysis.dry_run.facts import FACTS, Facts
from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import ConfigError, Source, suggest
from bt_mission.engine.node import Node
from bt_mission.engine.store import EMPTY, Store
from bt_mission.engine.tree import Tree
from bt_mission.loading.keys import keys_of
from bt_mission.parsing.problems import quoted
from bt_mission.script import Program, ScriptError

_TERM = re.compile(
    r"node\(\s*'(?P<any>[^']*)'\s*\)\.(?P<of_any>\w+)|'[^']*'"
    r"|(?<![\w@.])(?P<name>[^\W\d]\w*)\.(?P<of_name>[^\W\d]\w*)"
)


class Names:
    """The nodes and the root's keys that scripts may name. `written` are further keys."""

    def __init__(self, tree: Tree, facts: Facts, written: Collection[str]) -> None:
        self.tree, self.facts = tree, facts
        self.nodes: dict[str, list[Node]] = {}
        self.read: set[str] = set()
        for node in tree.nodes:
            for name in {node.name, node.bt_type}:
                self.nodes.setdefault(name, []).append(node)
        self._keys = {*tree.blackboard.local, *(key.removeprefix("@") for key in written)}
        self._keys |= tree.blackboard.store.convert.enums.keys()

    @cached_property
    def _all_keys(self) -> set[str]:
        """With those that are made only when a node writes them."""
        homes = (n.blackboard.bt_home(key) for n in self.tree.nodes for key in keys_of(n)[1])
        return self._keys | {key for board, key in homes if board is self.tree.blackboard}

    def is_key(self, key: str) -> bool:
        return (key := key.removeprefix("@")) in self._keys or key in self._all_keys

    def check_key(self, key: str) -> None:
        self.read.add(key)
        if self.is_key(key):
            return
        if key in self.nodes or key == "tree":
            raise ValueError(f"'{key}' is a node: say what it does, as in {key}.running")
        hint = suggest(key, self._all_keys) or " Give it a starting value under 'blackboard'."
        raise ValueError(f"the root's blackboard has no key {quoted(key)}.{hint}")

    def mask(self, name: str, fact: str, is_root: bool) -> int:
        if not is_root and name not in self.nodes:
            hint = suggest(name, [*self.nodes, "tree"])
            raise ValueError(f"the tree has no node {quoted(name)}.{hint}")
        if fact not in FACTS:
            hint = suggest(fact, FACTS) or f" It can be: {', '.join(FACTS)}."
            raise ValueError(f"a node cannot be {quoted(fact)}.{hint}")
        if is_root:
            return self.facts.bit("tree", fact)
        return sum(self.facts.watch(node).bits[fact] for node in self.nodes[name])


class Claim:
    """Where its truth hangs on a key without a value, it is not true, and `lacked` says so."""

    def __init__(self, text: str, names: Names, source: Source) -> None:
        self.text, self.source = text, source
        self.mask = 0
        self.kinds: set[str] = set()
        self.lacked: set[str] = set()
        self._names = names
        self._terms: dict[str, int] = {}
        try:
            program = Program(_TERM.sub(self._as_key, text))
            if ";" in re.sub("'[^']*'", "", text).rstrip("; "):
                raise ValueError("a rule is one expression; join its parts with && or ||")
            if program.writes:
                raise ValueError("a rule cannot assign; to compare, write ==")
            for key in program.reads - self._terms.keys():
                names.check_key(key)
        except ValueError as error:
            raise ConfigError(f'in "{text}": {error}', source) from None
        convert = names.tree.blackboard.store.convert
        keys = program.reads - self._terms.keys() - convert.enums.keys()
        self.keys = sorted({key.removeprefix("@") for key in keys})
        self._board = Blackboard(Store(convert=convert))
        self._truth: Callable[[], bool | None] = program.bind_partial(self._board)

    def _as_key(self, term: re.Match[str]) -> str:
        name, fact = term["name"] or term["any"], term["of_name"] or term["of_any"]
        if fact is None:
            return term[0]
        is_node = term["name"] is None or name == "tree" or name in self._names.nodes
        if not (is_node and fact in FACTS) and term["name"] and self._names.is_key(name):
            return term[0]
        # Of the same length, so that an error's column is right.
        key = f"_{len(self._terms)}".ljust(len(term[0]), "_")
        self._terms[key] = self._names.mask(name, fact, term["name"] == "tree")
        self.mask |= self._terms[key]
        self.kinds.add(fact)
        return key

    def is_true(self, facts: int, values: Mapping[str, Any]) -> bool:
        entry = self._board.entry
        for key, mask in self._terms.items():
            entry(key).value = bool(facts & mask)
        for key in self.keys:
            entry(key).value = values.get(key, EMPTY)
        try:
            truth = self._truth()
        except (ScriptError, OverflowError) as error:
            raise ConfigError(f'in "{self.text}": {error}', self.source) from None
        if truth is None:
            self.lacked |= {key for key in self.keys if key not in values}
        return bool(truth)
