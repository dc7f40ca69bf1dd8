"""Runs a tree on scripted leaves and a manual clock, and keeps the trace."""

import io
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from typing import Any

from bt_mission.analysis.dry_run import trace
from bt_mission.analysis.dry_run.answers import ScriptedAsk
from bt_mission.analysis.dry_run.classes import ScriptedClasses
from bt_mission.analysis.dry_run.draws import Draws
from bt_mission.analysis.dry_run.effects import FaultInRules, leaves_called
from bt_mission.analysis.dry_run.judge import Judge
from bt_mission.analysis.dry_run.missing_values import Needs, unwritten_inputs, write_values
from bt_mission.analysis.dry_run.scenario import LeafScript, Scenario, ScenarioStep
from bt_mission.analysis.dry_run.scripted import (
    HALTED,
    Scripted,
    was_active,
)
from bt_mission.analysis.dry_run.timers import Timers
from bt_mission.engine.clock import ManualClock
from bt_mission.engine.errors import NOWHERE, InputError, Source, TickError, suggest
from bt_mission.engine.node import Node
from bt_mission.engine.state import restore, take_snapshot
from bt_mission.engine.status import RUNNING, SUCCESS, Status
from bt_mission.loading.factory import BaseFactory, Reading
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
        for note in (*self.tree.warnings, *trace.assumptions(self.tree, self._factory.nodes)):
            show(printable(note))
        status: Status | None = RUNNING
        block: tuple[Status | None, list[str]] = (None, [])
        first, began = 1, 0.0
        while status is RUNNING and self.ticks < max_ticks:
            now = self.clock()
            status = self._captured_tick()
            if self.ticks > 1 and (status, self.lines) != block:
                show(trace.block(first, self.ticks - 1, began, *block))
                first, began = self.ticks, now
            block = (status, self.lines)
        show(trace.block(first, self.ticks, began, *block))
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
        self.lines.append(f"{leaf.bt_label}{trace.values_read(leaf)}: {result}")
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
