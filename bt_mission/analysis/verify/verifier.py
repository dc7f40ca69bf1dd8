"""From a tree and its rules to a report: the search, and a verdict for each rule."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from functools import cache

from bt_mission.analysis.harness import Subject
from bt_mission.analysis.rules import FaultInRules, Predicate, Rule, Rules
from bt_mission.analysis.verify import findings
from bt_mission.analysis.verify.graph import Graph, LivenessCheck, Run, Test, shortest
from bt_mission.analysis.verify.machine import Machine
from bt_mission.analysis.verify.report import BROKEN, HOLDS, UNKNOWN, Finding, Report, Verdict
from bt_mission.analysis.verify.search import Budget, Limits, Search
from bt_mission.analysis.verify.states import LimitReached
from bt_mission.analysis.verify.story import Story, tell
from bt_mission.engine.status import RUNNING
from bt_mission.loading.loader import collector_paused

# Watching a node adds calls, which must not make a deep tree raise an error.
_CALLS_A_WATCHED_NODE = 3


def verify(
    subject: Subject,
    rules: Rules | None,
    disturbances: Sequence[str],
    limits: Limits,
    progress: Callable[[str], None] | None = None,
) -> Report:
    """Search every run, with these `DISTURBANCES`, and decide the rules. Raises InputError."""
    depth = sys.getrecursionlimit()
    sys.setrecursionlimit(depth * _CALLS_A_WATCHED_NODE)
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere), collector_paused():
        try:
            return _report(Machine(subject, rules, disturbances), Budget(limits, progress))
        except FaultInRules as fault:
            raise fault.error from None
        finally:
            sys.setrecursionlimit(depth)


def _report(machine: Machine, budget: Budget) -> Report:
    search, limit, began = Search(machine, budget), "", time.process_time()
    try:
        search.run()
    except LimitReached as reached:
        limit = f"The search stopped after {len(search.graph.rests):,} states: {reached}."
        if "limit" in str(reached):
            causes = "; ".join(machine.states.widest()) or "the leaves' answers within one tick"
            limit += f" What made it grow: {causes}."
    cost = {"seconds": time.process_time() - began, "bytes": budget.bytes_used}
    graph = search.graph
    found = [
        Finding("load", warning.replace("warning: ", "", 1)) for warning in machine.tree.warnings
    ]
    found += findings.unstated(machine)
    chance, unseen = None, {}
    if not limit:
        found += findings.unreached_nodes(machine)
        unseen = findings.unseen_outcomes(machine)
        try:
            chance = findings.chance_of_success(graph, budget)
        except LimitReached as reached:
            found.append(Finding("chance", f"the chance of success is not known: {reached}"))
        else:
            if chance is None and any(x.chance is not None for x in machine.rules.leaves.values()):
                found.append(Finding("chance", _why_no_chance(machine, search)))
    checker = RuleChecker(machine, graph, is_complete=not limit)
    verdicts = list(checker.verdicts())
    found = [
        *findings.errors(machine, graph),
        *checker.warnings,
        *findings.warnings(machine, graph, is_complete=not limit),
        *found,
    ]
    return Report(len(graph.rests), chance, limit, verdicts, found, unseen, cost)


def _why_no_chance(machine: Machine, search: Search) -> str:
    met = set(map(id, search.graph.choices))
    lacking = {
        leaf.name: None
        for leaf, options in machine.options.items()
        if options.answers.decides and id(options.answers) in met
    }
    if lacking:
        return f"no chance of success is given, since these have no 'chance': {', '.join(lacking)}"
    return (
        "no chance of success is given, since it depends on timing, or on what comes from outside"
    )


class RuleChecker:
    """Decides each rule on the graph.

    What an incomplete graph shows to happen does happen, and what it lacks may still.
    """

    def __init__(self, machine: Machine, graph: Graph, is_complete: bool) -> None:
        self.machine, self.graph, self.is_complete = machine, graph, is_complete
        self.warnings: list[Finding] = []
        self._unbroken = HOLDS if is_complete else UNKNOWN

    def verdicts(self) -> Iterator[Verdict]:
        """One for each leaf's requirement, and then one for each rule."""
        for name, leaf in self.machine.rules.leaves.items():
            if leaf.requires:
                word, story = self._requirement(name)
                yield Verdict(f"{name} requires", word, f'"{leaf.requires}"', leaf.source, story)
        for name, rule in self.machine.rules.rules.items():
            if rule.never:
                word, story = self._never(name, rule)
            elif rule.possible:
                word, story = self._possible(rule), None
            else:
                word, story = self._eventually(name, rule)
            yield Verdict(name, word, str(rule), rule.source, story)
        for predicate in self.machine.predicates.values():
            for key in sorted(predicate.lacked):
                problem = f"\"{predicate.text}\" counts as false while '{key}' has no value"
                advice = "Give it a starting value under 'blackboard'."
                self.warnings.append(Finding("unset_key", f"{problem}. {advice}", predicate.source))

    def _test(self, predicate: Predicate) -> Test:
        states, rests, mask = self.machine.states, self.graph.rests, predicate.mask
        read = states.numbers_of(predicate.keys)
        is_true = cache(lambda facts, numbers: predicate.is_true(facts, states.values(numbers)))

        def test(vertex: int, facts: int) -> bool:
            rest = rests[vertex]
            return is_true(
                (facts | rest.facts) & mask, read.intersection(rest.state) if read else read
            )

        return test

    def _first(self, text: str) -> Run | None:
        predicate = self.machine.predicates[text]
        test = self._test(predicate)
        # What the states alone decide needs no walk, unless there is a way to be found.
        if predicate.kinds <= {"running"} and not any(test(v, 0) for v in self.graph.rests if v):
            return None
        return shortest(self.graph, predicate.mask, test)

    def _requirement(self, name: str) -> tuple[str, Story | None]:
        run = self.graph.first_with(self.machine.facts.bit("requires", name))
        if run is None:
            return self._unbroken, None
        return BROKEN, tell(self.machine, self.graph, run)

    def _never(self, name: str, rule: Rule) -> tuple[str, Story | None]:
        run = self._first(rule.never)
        if run is None:
            return self._unbroken, None
        return BROKEN, tell(self.machine, self.graph, run, f'So "{rule.never}" is true.', name)

    def _possible(self, rule: Rule) -> str:
        if self._first(rule.possible) is None and self.is_complete:
            return BROKEN
        return self._unbroken

    def _eventually(self, name: str, rule: Rule) -> tuple[str, Story | None]:
        goal, after = (
            self.machine.predicates[rule.eventually],
            self.machine.predicates.get(rule.after),
        )
        mask, disturbed = goal.mask | (after.mask if after else 0), self.machine.outside.disturbed
        asks = self._test(after) if after else None
        liveness = LivenessCheck(self.graph, mask, asks, self._test(goal), disturbed)
        if (run := liveness.counterexample()) is not None:
            since = f' after "{rule.after}"' if after else ""
            ending = f'So "{rule.eventually}" never comes{since}.'
            return BROKEN, tell(self.machine, self.graph, run, ending, name)
        if self.is_complete and (why := self._why_empty(rule)):
            self.warnings.append(
                Finding("vacuous", f"'{name}' holds only because {why}", rule.source)
            )
        return self._unbroken, None

    def _why_empty(self, rule: Rule) -> str:
        if rule.after and self._first(rule.after) is None:
            return f'"{rule.after}" never happens'
        ends = any(rest.result is not RUNNING for rest in self.graph.rests.values())
        if not ends and self._first(rule.eventually) is None:
            return "no run is fair: an action can only stay running"
        return ""
