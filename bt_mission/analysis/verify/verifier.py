"""From a tree and its rules to a report: the search, and a verdict for each rule."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import replace

from bt_mission.analysis.harness import Subject
from bt_mission.analysis.rules import DISTURBANCES, FaultInRules, Rules
from bt_mission.analysis.verify import findings
from bt_mission.analysis.verify.cells import LimitReached
from bt_mission.analysis.verify.chance import chance_of_success, why_no_chance
from bt_mission.analysis.verify.graph import Graph
from bt_mission.analysis.verify.machine import Machine
from bt_mission.analysis.verify.report import Finding, Report
from bt_mission.analysis.verify.search import Budget, Limits, Search
from bt_mission.analysis.verify.verdicts import RuleChecker
from bt_mission.loading.loader import collector_paused

# Watching a node adds calls, which must not make a deep tree raise an error.
_CALLS_A_WATCHED_NODE = 3
_OUT_OF_MEMORY = "it reached the limit of the machine's memory"


def disturbances_for(undisturbed: bool, pauses: bool, restarts: bool) -> list[str]:
    """The `DISTURBANCES` that the command's options ask for."""
    asked = {"pause": pauses, "restart": restarts}
    return [name for name in DISTURBANCES if not undisturbed or asked.get(name)]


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
    search, cause, began = Search(machine, budget), "", time.process_time()
    try:
        search.run()
    except LimitReached as reached:
        cause = str(reached)
    except MemoryError:
        cause = _OUT_OF_MEMORY
    cost = {"seconds": time.process_time() - began, "bytes": budget.bytes_used}
    graph, states = search.graph, len(search.graph.rests)
    del search
    if cause != _OUT_OF_MEMORY:
        with suppress(MemoryError):
            return _judged(machine, graph, budget, _limit(machine, states, cause), cost)
    # To judge what was found needs memory too.
    graph.clear()
    report = _judged(machine, graph, budget, _limit(machine, states, _OUT_OF_MEMORY), cost)
    return replace(report, states=states)


def _limit(machine: Machine, states: int, cause: str) -> str:
    if not cause:
        return ""
    limit = f"The search stopped after {states:,} states: {cause}."
    if "limit" not in cause:
        return limit
    causes = "; ".join(machine.states.widest()) or "the ways in which its leaves' answers combine"
    return f"{limit} What made it grow: {causes}."


def _judged(
    machine: Machine, graph: Graph, budget: Budget, limit: str, cost: dict[str, float]
) -> Report:
    checker = RuleChecker(machine, graph, is_complete=not limit)
    verdicts = list(checker.verdicts())
    # What a run does after the search has lost it is not known.
    is_complete = not limit and not graph.all_facts & machine.facts.bit("stuck")
    found = [
        *findings.errors(machine, graph),
        *checker.warnings,
        *findings.warnings(machine, graph, is_complete),
        *(Finding("load", each.replace("warning: ", "", 1)) for each in machine.tree.warnings),
        *findings.unstated(machine),
    ]
    chance, unseen = None, {}
    if is_complete:
        found += findings.unreached_nodes(machine)
        unseen = findings.unseen_outcomes(machine)
        try:
            chance = chance_of_success(graph, machine.outside.disturbed, budget)
        except LimitReached as reached:
            found.append(Finding("chance", f"the chance of success is not known: {reached}"))
        else:
            if chance is None and any(x.chance is not None for x in machine.rules.leaves.values()):
                found.append(Finding("chance", why_no_chance(machine, graph)))
    return Report(len(graph.rests), chance, limit, verdicts, found, unseen, cost)
