"""`bt-mission dry-run`: one run of a tree, in which a scenario makes the choices."""

import io
from collections.abc import Callable, Iterator, MutableSequence, Sequence
from contextlib import redirect_stdout
from copy import copy
from functools import partial
from typing import Any

from bt_mission.analysis import trace
from bt_mission.analysis.facts import Observer
from bt_mission.analysis.harness import Draws, Harness, Subject
from bt_mission.analysis.rules import (
    DISTURBANCES,
    FaultInRules,
    given_for,
    leaves_called,
    values_of,
)
from bt_mission.analysis.scenario import LeafScript, Scenario, ScenarioStep
from bt_mission.analysis.stand_ins import Answer, ScriptedAsk, StandIn
from bt_mission.engine.chance import Chance
from bt_mission.engine.errors import NOWHERE, InputError, MissingInput, Source, TickError
from bt_mission.engine.node import Node
from bt_mission.engine.robot import Place
from bt_mission.engine.state import restore, take_snapshot
from bt_mission.engine.status import FAILURE, RUNNING, SUCCESS, Status
from bt_mission.loading.description import Element
from bt_mission.nodes import Ask
from bt_mission.treefile.problems import printable

TICKS = 1000
PERIOD = 0.1
_SUCCEEDS = LeafScript(SUCCESS)


class DryRunner(Harness, Observer):
    """One dry run, which keeps a trace of its leaves. The clock moves by `period` each tick."""

    def __init__(
        self, subject: Subject, scenario: Scenario, period: float = PERIOD, seed: int = 0
    ) -> None:
        self.ticks = 0
        self.started: list[str] = []
        self.halted: list[str] = []
        self.called: list[str] = []
        # Each start of a scripted leaf, with the values of its inputs.
        self.starts: list[tuple[Node, dict[str, Any]]] = []
        # What happened in the last tick, a line each.
        self.lines: list[str] = []
        self._known_nodes = subject.factory.nodes
        self._scenario = scenario
        self._scripts = dict(scenario.leaves)
        self._steps: dict[int, list[ScenarioStep]] = {}
        for step in scenario.at:
            self._steps.setdefault(step.tick, []).append(step)
        self._last_answer = max((step.tick for step in scenario.at if step.answer), default=0)
        self._period = period if scenario.clock == "running" else 0.0
        self._draws = list(reversed(scenario.draws))
        self._seeded = Chance(seed)
        self._printed = io.StringIO()
        self._has_started: set[Node] = set()
        self._advice = ""
        self._is_job_waiting = False
        self._errors: list[TickError] = []
        super().__init__(
            subject,
            scenario.blackboard,
            scenario.effects,
            scenario.rules,
            is_tolerant=True,
            chance=Draws(self._draw, seed) if scenario.draws else Chance(seed),
            observer=self,
        )
        for name, script in self._scripts.items():
            self._check_script(name, script)
        self._follow_scripts()
        for node in self.tree.nodes:
            if not node.children:
                self.facts.watch(node)
        self._monitor = RuleMonitor(self, scenario)
        self.tree.bt_set_up(self.robot)

    def scripted_leaves(self, name: str, source: Source = NOWHERE) -> list[Node]:
        """The leaves of this name or type. Raises InputError if there is none, or one is real."""
        named = leaves_called(name, self.tree, source)
        if not all(isinstance(leaf, (StandIn, ScriptedAsk)) for leaf in named):
            raise InputError(f"'{name}' runs its own code; script it from the start", source)
        return named

    def script(self, name: str, script: LeafScript) -> None:
        """Give the scripted leaves of this name or type another script. Raises InputError."""
        self._check_script(name, script)
        self._scripts[name] = script
        self._follow_scripts()

    def _check_script(self, name: str, script: LeafScript) -> None:
        named = self.scripted_leaves(name, script.source)
        if script.can_run and all(leaf.bt_kind == "Condition" for leaf in named):
            raise InputError(f"'{name}' is a condition, which is never RUNNING", script.source)
        self.check_outputs(name, script.ports, script.source)

    def _follow_scripts(self) -> None:
        for leaf in self.stand_ins:
            script = given_for(leaf.name, leaf.bt_type, self._scripts) or _SUCCEEDS
            leaf.bt_expect(script.can_run, script.keeps_result)

    def replaces(self, element: Element, cls: type[Node]) -> bool:
        return cls is Ask or given_for(element.label, element.type, self._scripts) is not None

    def note_start(self, leaf: Node) -> None:
        self.starts.append((leaf, dict(_inputs(leaf))))
        if leaf not in self._has_started:
            self._has_started.add(leaf)
            self.lines += trace.unwritten_inputs(leaf)

    def answer(self, leaf: Node) -> Answer:
        script = given_for(leaf.name, leaf.bt_type, self._scripts)
        if script is None:
            is_answer_due = isinstance(leaf, Ask) and self.ticks < self._last_answer
            return RUNNING if is_answer_due else SUCCESS, {}
        status = script.next()
        return status, script.next_outputs(status)

    def answer_way_back(self, leaf: Node) -> Status:
        script = given_for(leaf.name, leaf.bt_type, self._scripts)
        return SUCCESS if script is None else script.next()

    def note_error(self, error: TickError) -> None:
        self._errors.append(error)
        missing = trace.MissingValues(self.tree, error)
        self.lines += missing.scenario_lines()
        self._advice = self._advice or missing.options()

    def _draw(self, weights: Sequence[float]) -> int:
        if not self._draws:
            return self._seeded.choices(range(len(weights)), weights)[0]
        if (number := self._draws.pop()) >= len(weights):
            problem = f"the draw {number} is not among the options 0 to {len(weights) - 1}"
            raise FaultInRules(InputError(problem, self._scenario.source))
        return number

    def tick(self) -> Status:
        """As `Tree.tick`, with the scenario's steps before it. IDLE ends a cancelled run."""
        status = self._next_tick()
        if self._errors:
            raise self._errors[0]
        return status or FAILURE

    def _next_tick(self) -> Status | None:
        """Take the scenario's steps that are due, tick once, and move the clock on."""
        self.ticks += 1
        self.called, self.lines, self._errors = [], [], []
        try:
            steps = self._steps.get(self.ticks, [])
            for step in steps:
                self._take(step)
            self._preempt_if_possible()
            if self._is_job_waiting or any(step.job_waits for step in steps):
                self.facts.seen |= self.facts.bit("preempt")
                self.tree.bt_wants_interruption = not self.ending
            status = self.advance()
            self.lines += self.robot.news()
            self.lines += self._monitor.end_tick(status)
            return status
        except FaultInRules as fault:
            raise fault.error from None
        finally:
            if self._is_job_waiting or any(step.job_waits for step in steps):
                self.tree.bt_wants_interruption = False
            self.clock.advance(round(self.clock() + self._period, 9) - self.clock())

    def _preempt_if_possible(self) -> None:
        if self._is_job_waiting and self.can_disturb("preempt"):
            self._is_job_waiting = False
            self.lines.append("preempt")
            self.disturb("preempt")

    def _disturb(self, step: ScenarioStep) -> None:
        for disturbance in filter(partial(getattr, step), DISTURBANCES):
            if disturbance == "preempt":
                self._is_job_waiting = True
                self._preempt_if_possible()
                if self._is_job_waiting and (bar := self.tree.bt_preemption_bar()):
                    self.lines.append(f"an urgent job has to wait: {bar}")
                continue
            self.lines.append(disturbance)
            self.disturb(disturbance)
            if disturbance == "restart":
                restore(self.tree, take_snapshot(self.tree))

    def _take(self, step: ScenarioStep) -> None:
        self._disturb(step)
        if step.shove:
            self.robot.shove(step.shove)
            self.lines.append(f"the robot is shoved by {step.shove:g} m")
        if step.lose_load:
            self.robot.lose_loads()
            self.lines.append("the load falls out")
        if step.expire:
            self._expire(step.expire)
        self.write(step.set)
        self.lines += [f"set {key} = {value!r}" for key, value in step.set.items()]
        if step.fire:
            why = self.tree.bt_deliver(step.fire, step.payload)
            refusal = f": nothing handles it: {why}" if why else ""
            self.lines.append(f"fire '{step.fire}'{refusal}")
        if step.answer:
            try:
                self.lines.append(f"answer '{self.tree.bt_answer(step.answer, step.node)}'")
            except ValueError as error:
                self.lines.append(f"answer '{step.answer}': {error}")

    def _expire(self, name: str) -> None:
        pending = {timer.name: timer for timer in self.timers.pending()}
        if name in pending:
            pending[name].expire()
            self.lines.append(f"{pending[name].label} is up")
        else:
            self.lines.append(f"expire '{name}': pending are {', '.join(pending) or 'no timers'}")

    def on_result(self, node: Node, status: Status, is_start: bool) -> None:
        if node.children:
            return
        self._trace(node, status.name)
        self.called.append(node.name)
        if is_start:
            self.started.append(node.name)

    def on_stop(self, node: Node) -> None:
        if not node.children:
            self._trace(node, "HALTED")
            self.lines += self.robot.news(stopped=node)
            self.halted.append(node.name)

    def on_way_back(self, step: Node, place: Place, status: Status, is_start: bool) -> None:
        self.lines.append(f"the drive back to '{place.name}', for {step.bt_label}: {status.name}")

    def on_remark(self, source: Source, text: str) -> None:
        self.lines.append(text)

    def _trace(self, leaf: Node, result: str) -> None:
        self._take_printed()
        self.lines.append(f"{leaf.bt_label}{trace.values_read(leaf)}: {result}")
        self.lines += self.robot.news()

    def report(self, max_ticks: int, show: Callable[[str], None]) -> bool:
        """Run to the end and show the trace, with ticks that are alike as one. True on SUCCESS."""
        for note in (*self.tree.warnings, *trace.assumptions(self.tree, self._known_nodes)):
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
        verdicts = list(self._monitor.verdicts())
        for line in (self._summary(status), *verdicts):
            show(printable(line))
        return status is SUCCESS and not verdicts

    def _captured_tick(self) -> Status | None:
        """Tick, with what leaves print as part of the trace. None after an error."""
        with redirect_stdout(self._printed):
            try:
                return self._next_tick()
            finally:
                self._take_printed()
                self.lines += [f"warning: {problem}" for problem in self.tree.problems]
                self.tree.problems.clear()

    def _take_printed(self) -> None:
        self.lines += self._printed.getvalue().splitlines()
        self._printed.seek(0)
        self._printed.truncate()

    def _summary(self, status: Status | None) -> str:
        after = "after 1 tick" if self.ticks == 1 else f"after {self.ticks} ticks"
        if status is RUNNING:
            return f"Still RUNNING {after}"
        failure = f": {self.tree.failure}" if self.tree.failure else ""
        return f"{trace.result_text(status)} {after}{failure}{self._advice}"


def _inputs(leaf: Node) -> Iterator[tuple[str, Any]]:
    """A leaf's inputs, read as the real leaf reads them. Those without a value are left out."""
    for port, entry in leaf.bt_entries.items():
        try:
            value = None if port.direction == "output" else port.__get__(leaf, type(leaf))
        except MissingInput:
            continue
        except ValueError:
            if trace.is_typed(leaf):
                raise
            value = entry.value
        if value is not None and (form := leaf.bt_targets().get(port.name)):
            try:
                form.read(value)
            except ValueError as error:
                raise ValueError(f"port '{port.name}' reads '{entry.key}', but {error}") from None
        if value is not None:
            # A loop empties its queue in place.
            yield port.name, copy(value) if isinstance(value, MutableSequence) else value


class RuleMonitor:
    """Follows one run, tick by tick, and finds where it breaks the rules of its scenario."""

    def __init__(self, harness: Harness, scenario: Scenario) -> None:
        self._harness, self._facts, self._scenario = harness, harness.facts, scenario
        self._facts.seen = self._facts.bit("tree", "started")
        # One run cannot break a rule that something is `possible`.
        self._rules = {name: rule for name, rule in scenario.rules.items() if not rule.possible}
        self._broken: dict[str, None] = {}
        self._disturbances: set[str] = set()
        # The rules whose `eventually` is still to come.
        self._due = {n: None for n, r in self._rules.items() if r.eventually and not r.after}

    def end_tick(self, result: Status | None) -> list[str]:
        """Test the rules, and give lines for the trace. The result is that of `advance`."""
        facts, self._facts.seen = self._facts.seen, 0
        self._disturbances |= {each for each in DISTURBANCES if facts & self._facts.bit(each)}
        for name, effects in self._scenario.effects.items():
            is_excused = not self._disturbances.isdisjoint(effects.unless)
            if facts & self._facts.bit("requires", name) and not is_excused:
                self._broken[f"{name} requires"] = None
        facts |= self._facts.at_end(result) if self._rules else 0
        lines = []
        for name, rule in self._rules.items():
            if self._disturbances & rule.excuses:
                self._due.pop(name, None)
                continue
            true = {text for text in rule.terms.values() if self._is_true(text, facts)}
            if rule.never in true:
                lines.append(f'"{rule.never}" is true')
                self._broken[name] = None
            if rule.after in true:
                self._due[name] = None
            if rule.eventually in true:
                self._due.pop(name, None)
        if result is not RUNNING:
            self._broken |= self._due
        return lines

    def _is_true(self, text: str, facts: int) -> bool | None:
        predicate = self._harness.predicates[text]
        return predicate.truth(facts, values_of(self._harness.tree, predicate.keys))

    def verdicts(self) -> Iterator[str]:
        """A line for each rule that the run has broken, or left waiting."""
        for name in self._broken:
            yield f"The rule '{name}' is broken"
        for name in self._due:
            if name not in self._broken:
                yield f"The rule '{name}' still waits for \"{self._rules[name].eventually}\""
