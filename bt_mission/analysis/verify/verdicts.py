"""Decides each rule on the graph."""

from collections.abc import Iterator
from functools import cache, cached_property, reduce
from operator import or_

from bt_mission.analysis.rules import Claim, Rule
from bt_mission.analysis.verify.graph import Graph, Run, Test, Waiting, shortest
from bt_mission.analysis.verify.machine import Machine
from bt_mission.analysis.verify.report import BROKEN, HOLDS, UNKNOWN, Finding, Verdict
from bt_mission.analysis.verify.story import Story, Teller
from bt_mission.engine.status import RUNNING


class Court:
    """What an incomplete graph shows to happen does happen; what it lacks may still."""

    def __init__(self, machine: Machine, graph: Graph, is_complete: bool) -> None:
        self.machine, self.graph, self.is_complete = machine, graph, is_complete
        self.warnings: list[Finding] = []
        self._unbroken = HOLDS if is_complete else UNKNOWN

    @cached_property
    def _all_facts(self) -> int:
        return reduce(or_, {edge[1] for edges in self.graph.edges for edge in edges}, 0)

    def story(self, run: Run, ending: str = "", rule: str = "") -> Story:
        return Teller(self.machine, self.graph).tell(run, ending, rule)

    def first_with(self, fact: int) -> Run | None:
        if not fact & self._all_facts:
            return None
        return shortest(self.graph, fact, lambda _, facts: bool(facts))

    def verdicts(self) -> Iterator[Verdict]:
        for name, leaf in self.machine.rules.leaves.items():
            if leaf.requires:
                run = self.first_with(self.machine.facts.bit("requires", name))
                word, story = BROKEN if run else self._unbroken, run and self.story(run)
                yield Verdict(f"{name} requires", word, f'"{leaf.requires}"', leaf.source, story)
        for name, rule in self.machine.rules.rules.items():
            word, story = (
                self._eventually(name, rule) if rule.eventually else self._ever(name, rule)
            )
            yield Verdict(name, word, str(rule), rule.source, story)
        for claim in self.machine.claims.values():
            for key in sorted(claim.lacked):
                problem = f"\"{claim.text}\" counts as false while '{key}' has no value"
                advice = "Give it a starting value under 'blackboard'."
                self.warnings.append(Finding("unset_key", f"{problem}. {advice}", claim.source))

    def _test(self, claim: Claim) -> Test:
        states, rests, mask = self.machine.states, self.graph.rests, claim.mask
        read = states.numbers_of(claim.keys)
        is_true = cache(lambda facts, numbers: claim.is_true(facts, states.values(numbers)))

        def test(vertex: int, facts: int) -> bool:
            rest = rests[vertex]
            return is_true((facts | rest.facts) & mask, read and read.intersection(rest.state))

        return test

    def _first(self, text: str) -> Run | None:
        claim = self.machine.claims[text]
        test = self._test(claim)
        # What the states alone decide needs no walk, unless there is a way to be found.
        if claim.kinds <= {"running"} and not any(test(v, 0) for v in self.graph.rests if v):
            return None
        return shortest(self.graph, claim.mask, test)

    def _ever(self, name: str, rule: Rule) -> tuple[str, Story | None]:
        run = self._first(rule.never or rule.possible)
        if rule.possible:
            return BROKEN if self.is_complete and run is None else self._unbroken, None
        if run is None:
            return self._unbroken, None
        return BROKEN, self.story(run, f'So "{rule.never}" is true.', name)

    def _eventually(self, name: str, rule: Rule) -> tuple[str, Story | None]:
        goal, after = self.machine.claims[rule.eventually], self.machine.claims.get(rule.after)
        mask, disturbed = goal.mask | (after.mask if after else 0), self.machine.outside.disturbed
        asks = self._test(after) if after else None
        waiting = Waiting(self.graph, mask, asks, self._test(goal), disturbed)
        if (run := waiting.counterexample()) is not None:
            since = f' after "{rule.after}"' if after else ""
            return BROKEN, self.story(run, f'So "{rule.eventually}" never comes{since}.', name)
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
