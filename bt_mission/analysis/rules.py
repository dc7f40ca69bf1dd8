"""The rules file, and its scripts bound to a tree. A scenario may repeat rules and effects."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, TypeVar

from bt_mission.analysis.facts import FACTS, Facts
from bt_mission.config.schema import (
    Anything,
    Choice,
    Converted,
    Item,
    KeyValueError,
    ListOf,
    MapOf,
    Number,
    Record,
)
from bt_mission.config.yaml_reader import read_yaml
from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.errors import NOWHERE, ConfigError, InputError, Source, suggest
from bt_mission.engine.node import Node
from bt_mission.engine.status import Status
from bt_mission.engine.store import EMPTY, Store
from bt_mission.engine.tree import Tree
from bt_mission.loading.factory import FilePath
from bt_mission.loading.keys import keys_of
from bt_mission.script import Program, ScriptError
from bt_mission.treefile.problems import quoted


def _as_script(value: Any) -> str:
    if not isinstance(value, (str, bool)) or value == "":
        raise ValueError(f"it must be a script in quotes, not {value!r:.80}")
    return str(value).lower() if isinstance(value, bool) else value


Script = Annotated[str, Converted(Anything(), _as_script)]


@dataclass(frozen=True)
class Rule:
    """One thing that must hold of a mission."""

    never: Script = ""
    """A condition that must never hold."""
    possible: Script = ""
    """A condition that some run must reach."""
    after: Script = ""
    """With `eventually`: the condition from which the wait begins."""
    eventually: Script = ""
    """A condition that every run must come to."""
    source: Source = NOWHERE

    def __post_init__(self) -> None:
        if self.after and not self.eventually:
            raise ValueError("'after' needs 'eventually'")
        if sum(map(bool, (self.never, self.possible, self.eventually))) != 1:
            raise ValueError("a rule has exactly one of 'never', 'possible' and 'eventually'")

    @property
    def terms(self) -> dict[str, str]:
        """The conditions that it states, by their keywords."""
        keywords = ("never", "possible", "after", "eventually")
        return {keyword: text for keyword in keywords if (text := getattr(self, keyword))}

    def __str__(self) -> str:
        return ", ".join(f'{keyword} "{text}"' for keyword, text in self.terms.items())


@dataclass(frozen=True)
class Effects:
    """What a leaf requires and changes, as scripts on the root's blackboard."""

    requires: Script = ""
    """A condition that must hold whenever the leaf starts."""
    on_success: Script = ""
    """A script that runs when the leaf succeeds."""
    on_failure: Script = ""
    """A script that runs when the leaf fails."""
    on_halted: Script = ""
    """A script that runs when the leaf is halted."""
    source: Source = NOWHERE


_ANSWER = Converted(Choice(("success", "failure", "running")), lambda word: Status[word.upper()])
_VALUES = ListOf(Anything(), or_one=True, may_be_empty=False)
_PAYLOADS = Converted(ListOf(Anything(), or_one=True), lambda payloads: payloads or (None,))


@dataclass(frozen=True)
class LeafRules(Effects):
    """What a rules file says about a leaf."""

    answers: Annotated[tuple[Status, ...], ListOf(_ANSWER, or_one=True, may_be_empty=False)] = ()
    """What the leaf can answer."""
    chance: Annotated[float | None, Number(least=0, most=1)] = None
    """The probability that the leaf succeeds."""
    outputs: Annotated[dict[str, tuple[Any, ...]], MapOf(_VALUES)] = field(default_factory=dict)
    """For each output port, the values that it can get."""

    def __post_init__(self) -> None:
        if not self.answers or self.chance is None:
            return
        for answer, chance_without in ((Status.SUCCESS, 0), (Status.FAILURE, 1)):
            if answer not in self.answers and self.chance != chance_without:
                problem = f"a chance of {self.chance:g} needs the answer {answer.name.lower()}"
                raise KeyValueError("chance", problem)

    @property
    def replaces_the_leaf(self) -> bool:
        return bool(self.answers or self.outputs) or self.chance is not None


@dataclass(frozen=True)
class Rules:
    """A rules file."""

    blackboard: dict[str, Any] = field(default_factory=dict)
    """Values that the tree starts with."""
    events: Annotated[dict[str, tuple[Any, ...]], MapOf(_PAYLOADS)] = field(default_factory=dict)
    """Events that can come at any time, each with its possible payloads."""
    inputs: Annotated[dict[str, tuple[Any, ...]], MapOf(_VALUES)] = field(default_factory=dict)
    """Keys that change from outside, each with its possible values."""
    leaves: dict[str, LeafRules] = field(default_factory=dict)
    """What each leaf can answer, requires and changes, by its name or type."""
    rules: dict[str, Rule] = field(default_factory=dict)
    """What must hold, by name."""
    source: Source = NOWHERE

    def __post_init__(self) -> None:
        for name, leaf in self.leaves.items():
            if leaf.requires and f"{name} requires" in self.rules:
                raise KeyValueError("rules", f"'{name} requires' is the name of a leaf's verdict")


def read_rules(given: FilePath | Mapping[str, Any]) -> Rules:
    """Read a rules file, or what one would hold. Raises InputError."""
    if isinstance(given, Mapping):
        top = Item(given, "the rules")
    else:
        top = Item(read_yaml(given), "the rules file", Source(str(given)))
    rules: Rules = Record(Rules).read(top)
    return rules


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
        """Whether the root's blackboard has this key, or can get it."""
        return (key := key.removeprefix("@")) in self._keys or key in self._all_keys

    def is_field(self, name: str, member: str) -> bool:
        """Whether `name.member` is a field of a key. What a node does comes first."""
        is_node = name == "tree" or name in self.nodes
        if is_node and member in FACTS:
            return False
        return self.is_key(name)

    def check_key(self, key: str) -> None:
        """Note that a script reads this key. Raises ValueError if there is none."""
        self.read.add(key)
        if self.is_key(key):
            return
        if key in self.nodes or key == "tree":
            raise ValueError(f"'{key}' is a node: say what it does, as in {key}.running")
        hint = suggest(key, self._all_keys) or " Give it a starting value under 'blackboard'."
        raise ValueError(f"the root's blackboard has no key {quoted(key)}.{hint}")

    def mask(self, name: str, fact: str, is_root: bool) -> int:
        """The bits of this fact, for each node of this name. Raises ValueError."""
        if not is_root and name not in self.nodes:
            hint = suggest(name, [*self.nodes, "tree"])
            raise ValueError(f"the tree has no node {quoted(name)}.{hint}")
        if fact not in FACTS:
            hint = suggest(fact, FACTS) or f" It can be: {', '.join(FACTS)}."
            raise ValueError(f"a node cannot be {quoted(fact)}.{hint}")
        if is_root:
            return self.facts.bit("tree", fact)
        return sum(self.facts.of(node, fact) for node in self.nodes[name])


class Predicate:
    """A rule's condition, which may name what nodes do: `carry.running && held == ''`.

    Where its truth hangs on a key without a value, it is not true, and `lacked` says so.
    """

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
        if term["name"] and self._names.is_field(name, fact):
            return term[0]
        # Of the same length, so that an error's column is right.
        key = f"_{len(self._terms)}".ljust(len(term[0]), "_")
        self._terms[key] = self._names.mask(name, fact, term["name"] == "tree")
        self.mask |= self._terms[key]
        self.kinds.add(fact)
        return key

    def is_true(self, facts: int, values: Mapping[str, Any]) -> bool:
        """Whether it holds, given a tick's facts and the values of the root's keys."""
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


_MOMENTS = {"on_success": "succeeded", "on_failure": "failed", "on_halted": "halted"}


class FaultInRules(BaseException):
    """Carries an error past the nodes, which would take an Exception for their own."""

    def __init__(self, error: InputError) -> None:
        self.error = error


_Given = TypeVar("_Given")


def names_of(name: str, kind: str) -> tuple[str, str, str]:
    """What a scenario may call the leaf of this name and type, the most exact first."""
    return f"{kind} '{name}'", name, kind


def given_for(name: str, kind: str, given: Mapping[str, _Given]) -> _Given | None:
    """The entry that a file gives for the leaf of this name and type, if any."""
    return next((given[key] for key in names_of(name, kind) if key in given), None)


def leaves_called(name: str, tree: Tree, source: Source) -> list[Node]:
    """The leaves of this name or type. Raises InputError if there is none."""
    leaves = [node for node in tree.nodes if not node.children]
    named = [leaf for leaf in leaves if name in names_of(leaf.name, leaf.bt_type)]
    if not named:
        hint = suggest(name, {each for leaf in leaves for each in (leaf.name, leaf.bt_type)})
        raise InputError(f"the tree has no leaf {quoted(name)}.{hint}", source)
    return named


def give_effects(tree: Tree, facts: Facts, effects: Mapping[str, Effects]) -> Names:
    """Give the leaves their scripts and requirements, and return what rules may name.

    The fact `("requires", name)` is seen whenever a leaf starts without what it requires.
    """
    programs = {name: dict(_programs(each)) for name, each in effects.items()}
    written = {key for each in programs.values() for p in each.values() for key in p.writes}
    names = Names(tree, facts, written)
    for name, each in effects.items():
        runs = {fact: _bound(p, names, each.source) for fact, p in programs[name].items()}
        if each.requires:
            runs["started"] = _requirement(
                name, Predicate(each.requires, names, each.source), names
            )
        for leaf in leaves_called(name, tree, each.source):
            if runs and given_for(leaf.name, leaf.bt_type, effects) is each:
                for fact, run in runs.items():
                    facts.on(leaf, fact, run)
    return names


def _programs(effects: Effects) -> Iterable[tuple[str, Program]]:
    for term, fact in _MOMENTS.items():
        if text := getattr(effects, term):
            try:
                yield fact, Program.from_text(text)
            except ValueError as error:
                raise ConfigError(f"{term}: {error}", effects.source) from None


def _bound(program: Program, names: Names, source: Source) -> Callable[[], None]:
    try:
        for key in program.reads:
            names.check_key(key)
    except ValueError as error:
        raise ConfigError(f'in "{program}": {error}', source) from None
    script = program.bind(names.tree.blackboard)

    def run() -> None:
        try:
            script()
        except ScriptError as error:
            raise FaultInRules(ConfigError(str(error), source)) from None

    return run


def _requirement(name: str, predicate: Predicate, names: Names) -> Callable[[], None]:
    if predicate.kinds - {"running"}:
        problem = "'requires' can name keys, and what is running; the rest belongs in a rule"
        raise ConfigError(problem, predicate.source)
    facts, board = names.facts, names.tree.blackboard
    unmet = facts.bit("requires", name)

    def check() -> None:
        values = {key: board[key] for key in predicate.keys if key in board}
        try:
            is_met = predicate.is_true(facts.at_end(None) if predicate.mask else 0, values)
        except InputError as error:
            raise FaultInRules(error) from None
        if not is_met:
            facts.seen |= unmet
            if facts.observer is not None:
                found = ", ".join(f"{k} is {values.get(k, 'not set')!r}" for k in predicate.keys)
                remark = f"'{name}' requires \"{predicate.text}\", but {found or 'that is false'}"
                facts.observer.on_remark(NOWHERE, remark)

    return check
