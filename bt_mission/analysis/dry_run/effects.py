"""Gives leaves the scripts and requirements of a rules file."""

from collections.abc import Callable, Iterable, Mapping

from bt_mission.analysis.dry_run.claims import Claim, Names
from bt_mission.analysis.dry_run.facts import Facts
from bt_mission.analysis.dry_run.rules import Effects
from bt_mission.analysis.dry_run.scenario import given_for, names_of
from bt_mission.engine.errors import ConfigError, InputError, Source, suggest
from bt_mission.engine.node import Node
from bt_mission.engine.tree import Tree
from bt_mission.parsing.problems import quoted
from bt_mission.script import Program, ScriptError

_MOMENTS = {"on_success": "succeeded", "on_failure": "failed", "on_halted": "halted"}


class FaultInRules(BaseException):
    """Carries an error past the nodes, which would take an Exception for their own."""

    def __init__(self, error: InputError) -> None:
        self.error = error


def leaves_called(name: str, tree: Tree, source: Source) -> list[Node]:
    leaves = [node for node in tree.nodes if not node.children]
    named = [leaf for leaf in leaves if name in names_of(leaf.name, leaf.bt_type)]
    if not named:
        hint = suggest(name, {each for leaf in leaves for each in (leaf.name, leaf.bt_type)})
        raise InputError(f"the tree has no leaf {quoted(name)}.{hint}", source)
    return named


def give_effects(tree: Tree, facts: Facts, effects: Mapping[str, Effects]) -> Names:
    """The fact `("requires", name)` is seen whenever a leaf starts without what it requires."""
    programs = {name: dict(_programs(each)) for name, each in effects.items()}
    written = {key for each in programs.values() for p in each.values() for key in p.writes}
    names = Names(tree, facts, written)
    for name, each in effects.items():
        runs = {fact: _bound(p, names, each.source) for fact, p in programs[name].items()}
        if each.requires:
            runs["started"] = _requirement(name, Claim(each.requires, names, each.source), names)
        for leaf in leaves_called(name, tree, each.source):
            if runs and given_for(leaf.name, leaf.bt_type, effects) is each:
                facts.watch(leaf).effects = runs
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


def _requirement(name: str, claim: Claim, names: Names) -> Callable[[], None]:
    if claim.kinds - {"running"}:
        problem = "'requires' can name keys, and what is running; the rest belongs in a rule"
        raise ConfigError(problem, claim.source)
    facts, board = names.facts, names.tree.blackboard
    unmet = facts.bit("requires", name)

    def check() -> None:
        values = {key: board[key] for key in claim.keys if key in board}
        try:
            is_met = claim.is_true(facts.at_end(None) if claim.mask else 0, values)
        except InputError as error:
            raise FaultInRules(error) from None
        if not is_met:
            facts.seen |= unmet
            if facts.tell is not None:
                found = ", ".join(f"{k} is {values.get(k, 'not set')!r}" for k in claim.keys)
                facts.tell(
                    names.tree.root,
                    f"'{name}' requires \"{claim.text}\", but {found or 'that is false'}",
                )

    return check
