"""From a tree and its rules to a report."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout

from bt_mission.analysis.rules import FaultInRules
from bt_mission.analysis.verify import findings
from bt_mission.analysis.verify.findings import chance_of_success
from bt_mission.analysis.verify.machine import Machine, Subject
from bt_mission.analysis.verify.report import Finding, Report
from bt_mission.analysis.verify.search import Budget, Limits, Search
from bt_mission.analysis.verify.states import LimitReached
from bt_mission.analysis.verify.verdicts import Court
from bt_mission.loading.loader import collector_paused

# Watching a node adds calls, which must not make a deep tree raise an error.
_CALLS_A_WATCHED_NODE = 3


def verify(
    subject: Subject, limits: Limits, progress: Callable[[str], None] | None = None
) -> Report:
    """Raises InputError."""
    depth = sys.getrecursionlimit()
    sys.setrecursionlimit(depth * _CALLS_A_WATCHED_NODE)
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere), collector_paused():
        try:
            return _report(Machine(subject), Budget(limits, progress), subject.rules is not None)
        except FaultInRules as fault:
            raise fault.error from None
        finally:
            sys.setrecursionlimit(depth)


def _report(machine: Machine, budget: Budget, has_rules: bool) -> Report:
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
    found += findings.unstated(machine, has_rules)
    chance, unseen = None, {}
    if not limit:
        found += findings.unreached_nodes(machine)
        unseen = findings.unseen_outcomes(machine)
        try:
            chance = chance_of_success(graph, budget)
        except LimitReached as reached:
            found.append(Finding("chance", f"the chance of success is not known: {reached}"))
        else:
            if chance is None and any(x.chance is not None for x in machine.rules.leaves.values()):
                found.append(Finding("chance", _why_no_chance(machine, search)))
    court = Court(machine, graph, is_complete=not limit)
    verdicts = list(court.verdicts())
    found = [*findings.errors(court), *court.warnings, *findings.warnings(court), *found]
    return Report(len(graph.rests), chance, limit, verdicts, found, unseen, cost)


def _why_no_chance(machine: Machine, search: Search) -> str:
    met = set(map(id, search.graph.choices))
    lacking = {
        x.name: None for x in machine.stand_ins if x.bt_choice.decides and id(x.bt_choice) in met
    }
    if lacking:
        return f"no chance of success is given, since these have no 'chance': {', '.join(lacking)}"
    return (
        "no chance of success is given, since it depends on timing, or on what comes from outside"
    )
