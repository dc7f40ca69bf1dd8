"""Decides rules on a search's graph.

A rule is broken only by a run without a guess, and holds only if no guess could break it either.
"""

from collections.abc import Callable, Iterator
from functools import cache

from bt_mission.analysis.rules import DISTURBANCES, Predicate, Rule, as_excuses
from bt_mission.analysis.verify.graph import Graph, LivenessCheck, Rest, Run, Test, shortest
from bt_mission.analysis.verify.machine import Machine
from bt_mission.analysis.verify.report import BROKEN, HOLDS, UNKNOWN, Finding, Verdict
from bt_mission.analysis.verify.story import Story, tell
from bt_mission.engine.status import RUNNING

Find = Callable[[int], Run | None]
"""Looks for a run, on the edges that have none of these facts."""
_Decision = tuple[str, Story | None, tuple[str, ...]]


def real_story(
    machine: Machine, graph: Graph, find: Find, avoid: int = 0, ending: str = "", rule: str = ""
) -> Story | None:
    """The story of a run that needs no guess, and no disturbance that it can do without."""
    avoid |= machine.values.guessed
    if (run := find(avoid)) is None:
        return None
    if run.facts & machine.outside.disturbed:
        for disturbance in map(machine.facts.bit, reversed(DISTURBANCES)):
            calmer = find(avoid | disturbance) if run.facts & disturbance else run
            if calmer is not None:
                run, avoid = calmer, avoid | disturbance
    return tell(machine, graph, run, ending, rule)


def advice_for(machine: Machine, run: Run | None) -> tuple[str, ...]:
    """What to list, so that this run would need no guess."""
    facts = run.facts if run else 0
    return tuple(advice for bit, advice in machine.values.advice.items() if facts & bit)


class RuleChecker:
    """Gives each rule its verdict.

    What an incomplete graph shows to happen does happen, and what it lacks may still.
    """

    def __init__(self, machine: Machine, graph: Graph, is_complete: bool) -> None:
        self.machine, self.graph, self.is_complete = machine, graph, is_complete
        self.warnings: list[Finding] = []
        self._rests = set(graph.rests.values()) - {graph.rests[0]}
        self._truth = cache(self._evaluate)

    def verdicts(self) -> Iterator[Verdict]:
        """One for each leaf's requirement, and then one for each rule."""
        for name, leaf in self.machine.rules.leaves.items():
            if leaf.requires:
                decision = self._requirement(name, self._facts_of(leaf.unless))
                says = f'"{leaf.requires}"{as_excuses(leaf.unless)}'
                yield Verdict(f"{name} requires", says, leaf.source, *decision)
        for name, rule in self.machine.rules.rules.items():
            avoid = self._facts_of(rule.excuses)
            if rule.never:
                decision = self._never(name, rule, avoid)
            elif rule.possible:
                decision = self._possible(rule, avoid)
            else:
                decision = self._eventually(name, rule, avoid)
            yield Verdict(name, str(rule), rule.source, *decision)

    def _facts_of(self, disturbances: set[str] | tuple[str, ...]) -> int:
        return sum(map(self.machine.facts.bit, set(disturbances)))

    def _evaluate(self, predicate: Predicate, rest: Rest, facts: int) -> bool | None:
        return predicate.truth((facts | rest.facts) & predicate.mask, rest.values)

    def _test(self, predicate: Predicate, in_doubt: bool) -> Test:
        rests, mask, truth = self.graph.rests, predicate.mask, self._truth

        def test(vertex: int, facts: int) -> bool:
            result = truth(predicate, rests[vertex], facts & mask)
            return in_doubt if result is None else result

        return test

    def _ends_of_ticks(self, *predicates: Predicate) -> Iterator[tuple[Rest, int]]:
        """What these may see at the end of a tick, as far as the outline tells. That is quick."""
        mask, keys = 0, set[str]()
        for predicate in predicates:
            mask, keys = mask | predicate.mask, keys.union(predicate.keys)
        unlike = {(r.facts & mask, *(id(r.values.get(k)) for k in keys)): r for r in self._rests}
        for facts in self.graph.facts_of_ticks(mask):
            yield from ((rest, facts) for rest in unlike.values())

    def _first(self, text: str, avoid: int, in_doubt: bool = False) -> Run | None:
        """The shortest run on which a condition comes true."""
        predicate = self.machine.predicates[text]
        truths = (self._truth(predicate, *end) for end in self._ends_of_ticks(predicate))
        if not any(truth or (in_doubt and truth is None) for truth in truths):
            return None
        return shortest(self.graph, predicate.mask, self._test(predicate, in_doubt), avoid)

    def _comes_true(self, text: str, avoid: int) -> bool:
        """As `_first`, but what a state alone decides needs no walk to that state."""
        predicate = self.machine.predicates[text]
        if self.is_complete and not (avoid | predicate.mask) & self.graph.all_facts:
            return any(self._truth(predicate, *end) for end in self._ends_of_ticks(predicate))
        return self._first(text, avoid) is not None

    def _doubts(self, rule: Rule, run: Run) -> tuple[str, ...]:
        """What to state, so that this run would break the rule for certain or not at all."""
        doubts = dict.fromkeys(advice_for(self.machine, run))
        facts = 0
        for vertex, on_edge, _ in (*run.edges, *(run.loop or ())):
            facts |= on_edge
            if (rest := self.graph.rests.get(vertex)) is None:
                continue
            for predicate in map(self.machine.predicates.__getitem__, rule.terms.values()):
                if self._evaluate(predicate, rest, facts) is None:
                    doubts |= dict.fromkeys(predicate.doubts(rest.values))
            facts = 0
        return tuple(doubts)

    def _unbroken(self, avoid: int, word: str = HOLDS) -> _Decision:
        """The verdict where no run has been found, unless some could not be followed."""
        if stuck := self.graph.first_with(self.machine.facts.bit("stuck"), avoid):
            return UNKNOWN, None, advice_for(self.machine, stuck)
        return word if self.is_complete else UNKNOWN, None, ()

    def _requirement(self, name: str, avoid: int) -> _Decision:
        machine, graph = self.machine, self.graph
        unmet, in_doubt = (machine.facts.bit(kind, name) for kind in ("requires", "may require"))
        if story := real_story(machine, graph, lambda also: graph.first_with(unmet, also), avoid):
            return BROKEN, story, ()
        if run := graph.first_with(unmet | in_doubt, avoid):
            return UNKNOWN, None, (*advice_for(machine, run), *machine.names.doubts.get(name, ()))
        return self._unbroken(avoid)

    def _never(self, name: str, rule: Rule, avoid: int) -> _Decision:
        def find(avoid: int) -> Run | None:
            return self._first(rule.never, avoid)

        if (run := self._first(rule.never, avoid, in_doubt=True)) is None:
            return self._unbroken(avoid)
        ending = f'So "{rule.never}" is true.'
        if story := real_story(self.machine, self.graph, find, avoid, ending, name):
            return BROKEN, story, ()
        return UNKNOWN, None, self._doubts(rule, run)

    def _possible(self, rule: Rule, avoid: int) -> _Decision:
        if self._comes_true(rule.possible, avoid | self.machine.values.guessed):
            return HOLDS if self.is_complete else UNKNOWN, None, ()
        if run := self._first(rule.possible, avoid, in_doubt=True):
            return UNKNOWN, None, self._doubts(rule, run)
        return self._unbroken(avoid, BROKEN)

    def _eventually(self, name: str, rule: Rule, avoid: int) -> _Decision:
        def find(avoid: int) -> Run | None:
            return self._left_waiting(rule, avoid, in_doubt=False)

        if (run := self._left_waiting(rule, avoid, in_doubt=True)) is None:
            decision = self._unbroken(avoid)
            if decision[0] == HOLDS and (why := self._why_empty(rule, avoid)):
                message = f"'{name}' holds only because {why}"
                self.warnings.append(Finding("vacuous", message, rule.source))
            return decision
        since = f' after "{rule.after}"' if rule.after else ""
        ending = f'So "{rule.eventually}" never comes{since}.'
        if story := real_story(self.machine, self.graph, find, avoid, ending, name):
            return BROKEN, story, ()
        return UNKNOWN, None, self._doubts(rule, run)

    def _left_waiting(self, rule: Rule, avoid: int, in_doubt: bool) -> Run | None:
        """A fair run without the rule's goal. `in_doubt` takes each doubt for the worse."""
        predicates = self.machine.predicates
        goal, after = predicates[rule.eventually], predicates.get(rule.after)
        if after is not None and not any(
            self._truth(after, *end) is not False and not self._truth(goal, *end)
            for end in self._ends_of_ticks(after, goal)
        ):
            return None
        mask, unquiet = goal.mask | (after.mask if after else 0), self.machine.outside.unquiet
        asks = self._test(after, in_doubt) if after else None
        arrives = self._test(goal, not in_doubt)
        return LivenessCheck(self.graph, mask, asks, arrives, unquiet, avoid).counterexample()

    def _why_empty(self, rule: Rule, avoid: int) -> str:
        if rule.after and self._first(rule.after, avoid, in_doubt=True) is None:
            return f'"{rule.after}" never happens'
        ends = {vertex for vertex, rest in self.graph.rests.items() if rest.result is not RUNNING}
        if not self._first(rule.eventually, avoid) and not self.graph.first_to(ends, avoid):
            return "no run is fair: an action can only stay running"
        return ""
