"""A slow verifier that shares no code with the real one: each history runs on a new tree."""

from itertools import count

from bt_mission import Action, Condition, Factory, Status
from bt_mission.engine.clock import ManualClock

_FACTS = {Status.SUCCESS: "succeeded", Status.FAILURE: "failed"}


class TooLarge(Exception):
    pass


class _Open(BaseException):
    """The history has no choice for this point; `args[0]` options are open."""


class BruteForce:
    """`ticks[state]` holds (facts, next state) for each tick; the state after the last is None."""

    def __init__(self, xml, answers, has_event, most_runs=700):
        self._xml, self._answers, self._has_event = xml, answers, has_event
        self._factory = self._make_factory()
        self.ticks, histories, runs = {}, {"start": ()}, count()
        pending = ["start"]
        for state in pending:
            self.ticks[state], ways = set(), [()]
            while ways:
                if next(runs) > most_runs:
                    raise TooLarge
                picks = ways.pop()
                try:
                    facts, after = self._replay((*histories[state], picks))
                except _Open as choice:
                    ways += [(*picks, n) for n in range(choice.args[0])]
                    continue
                self.ticks[state].add((facts, after))
                if after is not None and after not in histories:
                    histories[after] = (*histories[state], picks)
                    pending.append(after)

    def _pick(self, options):
        if (number := next(self._picks, None)) is None:
            raise _Open(len(options))
        return options[number]

    def _answer(self, leaf):
        status = Status[self._pick(self._answers[leaf.name]).upper()]
        if status is not Status.RUNNING:
            self._active.discard(leaf.name)
            self._facts.add(f"{leaf.name}.{_FACTS[status]}")
        return status

    def _make_factory(self):
        oracle = self

        class Act(Action):
            def on_start(self):
                oracle._facts.add(f"{self.name}.started")
                oracle._active.add(self.name)
                return oracle._answer(self)

            def on_running(self):
                return oracle._answer(self)

            def on_halted(self):
                oracle._facts.add(f"{self.name}.halted")
                oracle._active.remove(self.name)

        class Holds(Condition):
            def check(self):
                oracle._facts.add(f"{self.name}.started")
                return oracle._answer(self)

        factory = Factory()
        factory.register("Act", Act)
        factory.register("Holds", Holds)
        return factory

    def _replay(self, history):
        tree = self._factory.create_tree_from_text(self._xml, clock=ManualClock())
        self._active = set()
        for picks in history:
            self._picks, self._facts = iter(picks), set()
            if self._has_event and self._pick((False, True)) and tree.fire("bell"):
                self._facts.add("event")
            status = tree.tick()
        facts = self._facts | {f"{name}.running" for name in self._active}
        if status is not Status.RUNNING:
            return frozenset({*facts, f"tree.{_FACTS.get(status)}"}), None
        fields = (
            (node.bt_state, *(getattr(node, f) for f in (*node.bt_progress, *node.bt_deadlines)))
            for node in tree.nodes
        )
        return frozenset(facts), (tuple(fields), frozenset(self._active))

    def ever(self, *facts):
        return any(seen.issuperset(facts) for each in self.ticks.values() for seen, _ in each)

    def leads_to(self, after, goal):
        """Whether `goal` comes on every fair run, from the start or from each tick with `after`."""
        waiting = {
            s: [(f, to) for f, to in each if goal not in f] for s, each in self.ticks.items()
        }
        due = {to for each in waiting.values() for facts, to in each if after in facts}
        due = _closure(due if after else {"start"}, waiting)
        if None in due:
            return False
        # The greatest set from which each action can be kept from staying, again and again.
        while True:
            quiet = {s: [e for e in waiting[s] if e[1] in due and "event" not in e[0]] for s in due}
            kept = {
                state
                for state in due
                if all(
                    any(_lets_go(leaf, f) for s in _closure({state}, quiet) for f, _ in quiet[s])
                    for leaf in self._answers
                )
            }
            if kept == due:
                return not due
            due = kept


def _lets_go(leaf, facts):
    ended = any(f"{leaf}.{fact}" in facts for fact in ("succeeded", "failed", "halted"))
    return ended or f"{leaf}.running" not in facts


def _closure(states, edges):
    found = list(states)
    for state in found:
        found += {to for _, to in edges.get(state, ())}.difference(found)
    return set(found)
