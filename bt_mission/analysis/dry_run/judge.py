"""Says where a dry run breaks the rules of its scenario."""

from collections.abc import Callable, Iterator

from bt_mission.analysis.dry_run.claims import Claim
from bt_mission.analysis.dry_run.effects import give_effects
from bt_mission.analysis.dry_run.facts import FACTS, Facts
from bt_mission.analysis.dry_run.scenario import Scenario
from bt_mission.engine.node import Node
from bt_mission.engine.status import RUNNING, Status
from bt_mission.engine.tree import Tree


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
