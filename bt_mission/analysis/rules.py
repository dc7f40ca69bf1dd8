"""The rules file, and its scripts bound to a tree. A scenario may repeat rules and effects."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, TypeVar

from bt_mission.analysis.facts import FACTS, Facts
from bt_mission.analysis.unlisted import Unlisted, concrete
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
from bt_mission.engine.robot import MOTIONS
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

DISTURBANCES = {
    "pause": ("a pause", "the mission is paused and resumed"),
    "restart": ("a restart", "the mission is killed, and resumed from its journal"),
    "preempt": ("a pre-emption", "an urgent job takes the robot away, and the mission goes on"),
    "cancel": ("a cancel", "the mission is cancelled"),
}
"""What can be done to a mission between two ticks: a file's word, a noun and a story's line."""
_SPELLINGS = {"preemption": "preempt", "pre-emption": "preempt"}
_DISTURBANCE = Converted(Choice((*DISTURBANCES, *_SPELLINGS)), lambda w: _SPELLINGS.get(w, w))
Excuses = Annotated[tuple[str, ...], ListOf(_DISTURBANCE, or_one=True)]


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
    unless: Excuses = ()
    """A run with one of these disturbances does not count."""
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

    @property
    def excuses(self) -> set[str]:
        """The disturbances whose runs do not count. A cancel may come before any goal."""
        return {*self.unless, "cancel"} if self.eventually and not self.after else {*self.unless}

    def __str__(self) -> str:
        terms = ", ".join(f'{keyword} "{text}"' for keyword, text in self.terms.items())
        return terms + as_excuses(self.unless)


def as_excuses(unless: Collection[str]) -> str:
    """The end of a rule's text."""
    return f", unless {' or '.join(unless)}" if unless else ""


@dataclass(frozen=True)
class Effects:
    """What a leaf requires and changes, as scripts on the root's blackboard."""

    requires: Script = ""
    """A condition that must hold whenever the leaf starts."""
    unless: Excuses = ()
    """In a run with one of these disturbances, `requires` need not hold."""
    on_success: Script = ""
    """A script that runs when the leaf succeeds."""
    on_failure: Script = ""
    """A script that runs when the leaf fails."""
    on_halted: Script = ""
    """A script that runs when the leaf is halted."""
    motion: Annotated[str, Choice(MOTIONS)] = ""
    """How the leaf moves the robot, if its class does not say."""
    takes: str = ""
    """The holder with which the leaf takes a load, such as gripper."""
    releases: str = ""
    """The holder whose load the leaf lets go."""
    source: Source = NOWHERE


_ANSWERS = Choice(("success", "failure", "running", "skipped"))
_ANSWER = Converted(_ANSWERS, lambda word: Status[word.upper()])
_VALUES = ListOf(Anything(), or_one=True, may_be_empty=False)
_OUTPUTS = ListOf(Anything(), or_one=True)
_PAYLOADS = Converted(_OUTPUTS, lambda payloads: payloads or (None,))


@dataclass(frozen=True)
class LeafRules(Effects):
    """What a rules file says about a leaf."""

    answers: Annotated[tuple[Status, ...], ListOf(_ANSWER, or_one=True, may_be_empty=False)] = ()
    """What the leaf can answer."""
    chance: Annotated[float | None, Number(least=0, most=1)] = None
    """The probability that the leaf succeeds."""
    outputs: Annotated[dict[str, tuple[Any, ...]], MapOf(_OUTPUTS)] = field(default_factory=dict)
    """For each port, the values that the leaf can write to it."""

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
    """The mission's inputs, and keys that change from outside, each with its possible values."""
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
    if rules == Rules(source=rules.source):
        raise top.error(f"{top.title} states nothing. Add 'rules', or verify without any")
    return rules


_TERM = re.compile(
    r"node\(\s*'(?P<any>[^']*)'\s*\)\.(?P<of_any>\w+)|'[^']*'"
    r"|(?<![\w@.])(?P<name>[^\W\d]\w*)\.(?P<of_name>[^\W\d]\w*)"
)


LOADED, PLACE = ROBOT_TERMS = ("robot.loaded", "robot.place")


def values_of(tree: Tree, keys: Iterable[str]) -> dict[str, Any]:
    """Those of these root's keys and `ROBOT_TERMS` that have a value now."""
    values: dict[str, Any] = {}
    for key in keys:
        if key == LOADED:
            values[key] = bool(tree.robot.loads)
        elif key == PLACE:
            name = tree.robot.place.name if tree.robot.place else ""
            # A stand-in spells a target so, if it does not know its value.
            if "{" not in name:
                values[key] = name
        elif (entry := tree.blackboard.find(key)) is not None and entry.value is not EMPTY:
            values[key] = entry.value
    return values


class Names:
    """The nodes and the root's keys that scripts may name. `written` are further keys."""

    def __init__(self, tree: Tree, facts: Facts, written: Collection[str]) -> None:
        self.tree, self.facts = tree, facts
        self.nodes: dict[str, list[Node]] = {}
        # The leaves' scripts, their requirements, and what each of those was in doubt for.
        self.scripts: list[Program] = []
        self.requirements: dict[str, Predicate] = {}
        self.doubts: dict[str, dict[str, None]] = {}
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
        """Raise ValueError unless a script can read this key."""
        if self.is_key(key):
            return
        if key in self.nodes or key == "tree":
            raise ValueError(f"'{key}' is a node: say what it does, as in {key}.running")
        hint = suggest(key, self._all_keys) or " Give it a starting value under 'blackboard'."
        raise ValueError(f"the root's blackboard has no key {quoted(key)}.{hint}")

    def mask(self, name: str, fact: str, is_root: bool) -> int:
        """The bits of this fact, for each node of this name. Raises ValueError."""
        if name == "robot" and name not in self.nodes:
            hint = (
                suggest(f"robot.{fact}", ROBOT_TERMS) or f" There are {' and '.join(ROBOT_TERMS)}."
            )
            raise ValueError(f"there is no {quoted(f'robot.{fact}')}.{hint}")
        if not is_root and name not in self.nodes:
            hint = suggest(name, [*self.nodes, "tree"])
            raise ValueError(f"the tree has no node {quoted(name)}.{hint}")
        if fact not in FACTS:
            hint = suggest(fact, FACTS) or f" It can be: {', '.join(FACTS)}."
            raise ValueError(f"a node cannot be {quoted(fact)}.{hint}")
        if is_root:
            return self.facts.bit("tree", fact)
        return self.facts.of_any(self.nodes[name], fact)


class Predicate:
    """A rule's condition, which may name what nodes do: `carry.running && held == ''`.

    Its truth may hang on a key without a known value. `doubts` then says what to do about that.
    """

    def __init__(self, text: str, names: Names, source: Source) -> None:
        self.text, self.source = text, source
        self.mask = 0
        self.kinds: set[str] = set()
        self._names = names
        self._terms: dict[str, int] = {}
        # Each key and term of the robot that it reads, by its name in the script.
        self._keys: dict[str, str] = {}
        try:
            program = Program(_TERM.sub(self._as_key, text))
            if ";" in re.sub("'[^']*'", "", text).rstrip("; "):
                raise ValueError("a rule is one expression; join its parts with && or ||")
            if program.writes:
                raise ValueError("a rule cannot assign; to compare, write ==")
            keys = program.reads - self._terms.keys() - self._keys.keys()
            for key in keys:
                names.check_key(key)
        except ValueError as error:
            raise ConfigError(f'in "{text}": {error}', source) from None
        convert = names.tree.blackboard.store.convert
        self._keys |= {key: key.removeprefix("@") for key in keys - convert.enums.keys()}
        self.keys = sorted(set(self._keys.values()))
        self._board = Blackboard(Store(convert=convert))
        self._truth: Callable[[], bool | None] = program.bind_partial(self._board)

    def _as_key(self, term: re.Match[str]) -> str:
        name, fact = term["name"] or term["any"], term["of_name"] or term["of_any"]
        if fact is None:
            return term[0]
        # Of the same length, so that an error's column is right.
        key = f"_{len(self._terms) + len(self._keys)}".ljust(len(term[0]), "_")
        if term[0] in ROBOT_TERMS:
            self._keys[key] = term[0]
            return key
        if term["name"] and self._names.is_field(name, fact):
            return term[0]
        self._terms[key] = self._names.mask(name, fact, term["name"] == "tree")
        self.mask |= self._terms[key]
        self.kinds.add(fact)
        return key

    def truth(self, facts: int, values: Mapping[str, Any]) -> bool | None:
        """Whether it holds, given a tick's facts and `values_of` its keys. None if in doubt."""
        entry = self._board.entry
        for key, mask in self._terms.items():
            entry(key).value = bool(facts & mask)
        for name, key in self._keys.items():
            entry(name).value = values.get(key, EMPTY)
        try:
            return self._truth()
        except (ScriptError, OverflowError) as error:
            raise ConfigError(f'in "{self.text}": {error}', self.source) from None

    def doubts(self, values: Mapping[str, Any]) -> Iterator[str]:
        """What to state, for each of its keys that has no known value among these."""
        for key in self.keys:
            if type(value := values.get(key, EMPTY)) is Unlisted:
                yield value.advice
            elif value is EMPTY and key == PLACE:
                yield "List the values of the drives' targets, under 'inputs' or in 'outputs'."
            elif value is EMPTY:
                yield f"'{key}' has no value. Give it a starting value under 'blackboard'."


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


def all_given_for(name: str, kind: str, given: Mapping[str, _Given]) -> dict[str, _Given]:
    """Each entry that a file gives for the leaf of this name and type, the most exact last."""
    return {key: given[key] for key in reversed(names_of(name, kind)) if key in given}


def rules_for(name: str, kind: str, given: Mapping[str, LeafRules]) -> LeafRules:
    """What the leaf can answer and write. The entry of its type fills in what is left out."""
    rules = LeafRules()
    for entry in all_given_for(name, kind, given).values():
        # An inherited chance must not contradict the answers.
        chance = rules.chance if entry.chance is None else entry.chance
        answers = entry.answers or rules.answers
        if answers and not {Status.SUCCESS, Status.FAILURE}.issubset(answers):
            answers, chance = (
                (entry.answers, entry.chance) if entry.chance is not None else (answers, None)
            )
        outputs = rules.outputs | entry.outputs
        rules = LeafRules(answers=answers, chance=chance, outputs=outputs, source=entry.source)
    return rules


def declarations_for(name: str, kind: str, given: Mapping[str, Effects]) -> dict[str, str]:
    """What a file says that this leaf does to the robot, as members of `Node`."""
    entries = all_given_for(name, kind, given).values()
    return {
        f"bt_{term}": value
        for term in ("motion", "takes", "releases")
        for entry in entries
        if (value := getattr(entry, term))
    }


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

    The fact `("requires", name)` is seen whenever a leaf starts without what it requires, and
    `("may require", name)` whenever that hangs on a value which is not listed.
    """
    programs = {name: dict(_programs(each)) for name, each in effects.items()}
    written = {key for each in programs.values() for p in each.values() for key in p.writes}
    names = Names(tree, facts, written)
    runs = {}
    leaves: dict[Node, None] = {}
    for name, each in effects.items():
        runs[name] = {fact: _bound(p, names, each.source) for fact, p in programs[name].items()}
        names.scripts += programs[name].values()
        if each.requires:
            names.requirements[name] = Predicate(each.requires, names, each.source)
            runs[name]["started"] = _requirement(name, names)
        leaves |= dict.fromkeys(leaves_called(name, tree, each.source))
    for leaf in leaves:
        entries = list(all_given_for(leaf.name, leaf.bt_type, effects))
        for number, name in enumerate(entries):
            for fact, run in runs[name].items():
                later = (programs[each].get(fact) for each in entries[number + 1 :])
                if not any(_overrides(other, programs[name].get(fact)) for other in later):
                    facts.on(leaf, fact, run)
    return names


def _overrides(exact: Program | None, general: Program | None) -> bool:
    """A script under a leaf's name replaces the one under its type, if it sets all of its keys."""
    return exact is not None and general is not None and exact.writes >= general.writes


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


def _requirement(name: str, names: Names) -> Callable[[], None]:
    predicate, facts = names.requirements[name], names.facts
    if predicate.kinds - {"running"}:
        problem = "'requires' can name keys, and what is running; the rest belongs in a rule"
        raise ConfigError(problem, predicate.source)

    def check() -> None:
        values = values_of(names.tree, predicate.keys)
        try:
            is_met = predicate.truth(facts.at_end(None) if predicate.mask else 0, values)
        except InputError as error:
            raise FaultInRules(error) from None
        is_unset = any(key not in values for key in predicate.keys if key != PLACE)
        if is_met is None and not is_unset:
            facts.seen |= facts.bit("may require", name)
            names.doubts.setdefault(name, {}).update(dict.fromkeys(predicate.doubts(values)))
        elif not is_met:
            facts.seen |= facts.bit("requires", name)
            if facts.observer is not None:
                shown = {key: concrete(values.get(key, "not set")) for key in predicate.keys}
                found = ", ".join(f"{key} is {value!r}" for key, value in shown.items())
                remark = f"'{name}' requires \"{predicate.text}\", but {found or 'that is false'}"
                facts.observer.on_remark(NOWHERE, remark)

    return check
