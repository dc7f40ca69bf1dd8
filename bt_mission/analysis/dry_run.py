"""`bt-mission dry-run`: one run of a tree, in which a scenario makes the choices."""

import io
import json
import reprlib
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from typing import Any

from bt_mission.analysis.facts import FACTS, Facts
from bt_mission.analysis.harness import Draws, Timers
from bt_mission.analysis.rules import Claim, FaultInRules, give_effects, leaves_called
from bt_mission.analysis.scenario import LeafScript, Scenario, ScenarioStep
from bt_mission.analysis.stand_ins import (
    HALTED,
    AsFallback,
    AsSequence,
    PassThrough,
    Scripted,
    ScriptedAsk,
    ScriptedClasses,
    is_typed,
    was_active,
)
from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.clock import ManualClock
from bt_mission.engine.errors import NOWHERE, InputError, Source, TickError, suggest
from bt_mission.engine.node import Node
from bt_mission.engine.state import restore, take_snapshot
from bt_mission.engine.status import RUNNING, SUCCESS, Status
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.tree import Tree
from bt_mission.loading.factory import BaseFactory, Reading
from bt_mission.loading.hints import misspelling
from bt_mission.loading.keys import keys_of
from bt_mission.loading.mission_ports import declared_defaults
from bt_mission.loading.substitutes import ModelSubstitute
from bt_mission.loading.tolerance import Assumptions, ForeignNodes
from bt_mission.parsing.description import Description, NodeModel
from bt_mission.parsing.problems import Problems, printable, quoted

TICKS = 1000
PERIOD = 0.1


class DryRunner:
    """One dry run. The clock moves on by `period` after each tick."""

    def __init__(
        self,
        factory: BaseFactory,
        read: Reading,
        scenario: Scenario,
        models: Mapping[str, NodeModel],
        period: float = PERIOD,
        seed: int = 0,
        main_tree: str = "",
    ) -> None:
        self.clock = ManualClock()
        self.ticks = 0
        self.started: list[str] = []
        self.halted: list[str] = []
        self.called: list[str] = []
        # Each start of a scripted leaf, with the values of its inputs.
        self.starts: list[tuple[Node, dict[str, Any]]] = []
        # What happened in the last tick, a line each.
        self.lines: list[str] = []
        self._factory = factory
        self._scenario = scenario
        self._steps: dict[int, list[ScenarioStep]] = {}
        for step in scenario.at:
            self._steps.setdefault(step.tick, []).append(step)
        self._period = period if scenario.clock == "running" else 0.0
        self._draws = list(reversed(scenario.draws))
        self._printed = io.StringIO()
        self._has_started: set[Node] = set()
        self._needs = ""

        def stand_ins(description: Description, problems: Problems) -> ScriptedClasses:
            modelled = ModelSubstitute(factory, models, description, problems)
            hooks: dict[str, Callable[..., Any]] = {
                "bt_record": self._record,
                "bt_note_inputs": self._note_inputs,
                "bt_answer_is_due": self._answer_is_due,
            }
            return ScriptedClasses(ForeignNodes(modelled, problems), scenario.leaves, hooks)

        self.tree = factory.bt_create(read, main_tree, self.clock, seed, stand_ins, Assumptions())
        for name, script in scenario.leaves.items():
            self.check_script(name, script)
        write_values(self.tree, declared_defaults(self.tree) | scenario.blackboard)
        self._judge = Judge(self.tree, scenario, lambda line: self.lines.append(line))
        if scenario.draws:
            self._chance, self.tree.random = self.tree.random, Draws(self._draw, seed)
        self.tree.setup()

    def scripted_leaves(self, name: str, source: Source = NOWHERE) -> list[Node]:
        """Those of this name or type. Raises InputError if there is none, or one is real."""
        named = leaves_called(name, self.tree, source)
        if not all(isinstance(leaf, (Scripted, ScriptedAsk)) for leaf in named):
            raise InputError(f"'{name}' runs its own code; script it from the start", source)
        return named

    def check_script(self, name: str, script: LeafScript) -> None:
        """Refuse a script that would have no effect, or an impossible one."""
        named = self.scripted_leaves(name, script.source)
        if script.can_run and all(leaf.bt_kind == "Condition" for leaf in named):
            raise InputError(f"'{name}' is a condition, which is never RUNNING", script.source)
        outputs = {
            p.name for leaf in named for p in leaf.bt_ports.values() if p.direction != "input"
        }
        for port in script.ports - outputs:
            message = f"'{name}' has no output {quoted(port)}.{suggest(port, outputs)}"
            raise InputError(message, script.source)

    def tick(self) -> Status:
        self.ticks += 1
        self.called, self.lines = [], []
        try:
            return self._judged_tick()
        except FaultInRules as fault:
            raise fault.error from None
        finally:
            self.clock.advance(round(self.clock() + self._period, 9) - self.clock())

    def _judged_tick(self) -> Status:
        try:
            for step in self._steps.get(self.ticks, ()):
                self._take(step)
            status = self.tree.tick()
        except TickError:
            self._judge.end_tick(None)
            raise
        self._judge.end_tick(status)
        return status

    def _draw(self, weights: Sequence[float]) -> int:
        if not self._draws:
            return self._chance.choices(range(len(weights)), weights)[0]
        if (number := self._draws.pop()) >= len(weights):
            problem = f"the draw {number} is not among the options 0 to {len(weights) - 1}"
            raise FaultInRules(InputError(problem, self._scenario.source))
        return number

    def _expire(self, name: str) -> None:
        pending = {timer.name: timer for timer in Timers(self.tree).pending()}
        if name in pending:
            pending[name].expire()
            self.lines.append(f"{pending[name].label} is up")
        else:
            self.lines.append(f"expire '{name}': pending are {', '.join(pending) or 'no timers'}")

    def _take(self, step: ScenarioStep) -> None:
        if step.pause:
            self.lines.append("pause")
            self.tree.suspend()
        if step.restart:
            self.lines.append("restart")
            self._judge.facts.crash()
            restore(self.tree, take_snapshot(self.tree))
        if step.expire:
            self._expire(step.expire)
        write_values(self.tree, step.set)
        self.lines += [f"set {key} = {value!r}" for key, value in step.set.items()]
        if step.fire:
            why = self.tree.bt_deliver(step.fire, step.payload)
            self.lines.append(f"fire '{step.fire}'{why and f': nothing handles it: {why}'}")
        if step.answer:
            try:
                self.lines.append(f"answer '{self.tree.bt_answer(step.answer, step.node)}'")
            except ValueError as error:
                self.lines.append(f"answer '{step.answer}': {error}")

    def _answer_is_due(self) -> bool:
        return any(step.answer and step.tick > self.ticks for step in self._scenario.at)

    def report(self, max_ticks: int, show: Callable[[str], None]) -> bool:
        """Run to the end and show the trace, with ticks that are alike as one. True on SUCCESS."""
        for note in (*self.tree.warnings, *assumptions(self.tree, self._factory.nodes)):
            show(printable(note))
        status: Status | None = RUNNING
        block: tuple[Status | None, list[str]] = (None, [])
        first, began = 1, 0.0
        while status is RUNNING and self.ticks < max_ticks:
            now = self.clock()
            status = self._captured_tick()
            if self.ticks > 1 and (status, self.lines) != block:
                show(_block(first, self.ticks - 1, began, *block))
                first, began = self.ticks, now
            block = (status, self.lines)
        show(_block(first, self.ticks, began, *block))
        verdicts = list(self._judge.verdicts())
        for line in (self._verdict(status), *verdicts):
            show(printable(line))
        return status is SUCCESS and not verdicts

    def _captured_tick(self) -> Status | None:
        """Tick, with what leaves print as part of the trace. None if a node raised an error."""
        with redirect_stdout(self._printed):
            try:
                return self.tick()
            except TickError as error:
                needs = Needs(self.tree, error)
                self.lines += needs.scenario_lines()
                self._needs = needs.options()
                return None
            finally:
                self._take_printed()
                self.lines += [f"warning: {problem}" for problem in self.tree.problems]
                self.tree.problems.clear()

    def _take_printed(self) -> None:
        self.lines += self._printed.getvalue().splitlines()
        self._printed.seek(0)
        self._printed.truncate()

    def _record(self, leaf: Node, result: str) -> None:
        self._take_printed()
        self.lines.append(f"{leaf.bt_label}{values_read(leaf)}: {result}")
        if result == HALTED:
            self.halted.append(leaf.name)
            return
        self.called.append(leaf.name)
        if not was_active(leaf):
            self.started.append(leaf.name)

    def _note_inputs(self, leaf: Node, values: dict[str, Any]) -> None:
        self.starts.append((leaf, values))
        if leaf not in self._has_started:
            self._has_started.add(leaf)
            self.lines += unwritten_inputs(leaf)

    def _verdict(self, status: Status | None) -> str:
        after = f"after {self.ticks} tick{'s' * (self.ticks != 1)}"
        if status is RUNNING:
            return f"Still RUNNING {after}"
        failure = f": {self.tree.failure}" if self.tree.failure else ""
        return f"{status.name if status else 'ERROR'} {after}{failure}{self._needs}"


class Judge:
    def __init__(self, tree: Tree, scenario: Scenario, say: Callable[[str], None]) -> None:
        self.facts = Facts(tree)
        self.facts.seen = self.facts.bit("tree", "started")
        self.facts.tell = self._hear
        self._tree, self._scenario, self._say = tree, scenario, say
        self._broken: dict[str, None] = {}
        names = give_effects(tree, self.facts, scenario.effects)
        self._claims = {
            text: Claim(text, names, rule.source)
            for rule in scenario.rules.values()
            for text in (rule.never, rule.after, rule.eventually)
            if text
        }
        # The rules whose `eventually` is still to come.
        self._due = {n: None for n, r in scenario.rules.items() if r.eventually and not r.after}

    def _hear(self, _: Node, fact: str) -> None:
        if fact not in FACTS:
            self._say(fact)

    def end_tick(self, result: Status | None) -> None:
        facts, self.facts.seen = self.facts.seen, 0
        for name, effects in self._scenario.effects.items():
            if effects.requires and facts & self.facts.bit("requires", name):
                self._broken[f"{name} requires"] = None
        if not self._claims:
            return
        facts |= self.facts.at_end(result)
        values = dict(self._tree.blackboard)
        true = {text for text, claim in self._claims.items() if claim.is_true(facts, values)}
        for name, rule in self._scenario.rules.items():
            if rule.never in true:
                self._say(f'"{rule.never}" is true')
                self._broken[name] = None
            if rule.after in true:
                self._due[name] = None
            if rule.eventually in true:
                self._due.pop(name, None)
        if result is not RUNNING:
            self._broken |= self._due

    def verdicts(self) -> Iterator[str]:
        for name in self._broken:
            yield f"The rule '{name}' is broken"
        for name in (name for name in self._due if name not in self._broken):
            yield f"The rule '{name}' still waits for \"{self._scenario.rules[name].eventually}\""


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


def _block(first: int, last: int, began: float, status: Status | None, lines: list[str]) -> str:
    """Ticks that were alike, from `first` to `last`."""
    ticks = f"tick {first} at" if first == last else f"ticks {first}-{last} from"
    heading = f"{ticks} {began:g} s: {status.name if status else 'ERROR'}"
    return "\n".join([heading, *(f"  {printable(line)}" for line in lines)])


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
