"""Small trees with scripted leaves and a manual clock."""

import itertools

from bt_mission import Action, Condition, Factory, Input, ManualClock, Status
from bt_mission.engine.store import Host

STATUS = {"R": Status.RUNNING, "S": Status.SUCCESS, "F": Status.FAILURE}
LETTER = {**{status: letter for letter, status in STATUS.items()}, Status.SKIPPED: "-"}


def document(body, version=4):
    root = f'<root BTCPP_format="{version}" main_tree_to_execute="Main">'
    return f'{root}<BehaviorTree ID="Main">{body}</BehaviorTree></root>'


def scripted_action(name, letters, calls):
    """Each call takes the next of `letters`, round and round, and is noted in `calls`."""
    answers = itertools.cycle(letters)

    class ScriptedAction(Action):
        def on_start(self):
            calls.append(f"{name}:start")
            return STATUS[next(answers)]

        def on_running(self):
            calls.append(f"{name}:running")
            return STATUS[next(answers)]

        def on_halted(self):
            calls.append(f"{name}:halt")

    return ScriptedAction


def scripted_condition(name, letters, calls):
    answers = itertools.cycle(letters)

    class ScriptedCondition(Condition):
        def check(self):
            calls.append(f"{name}:check")
            return next(answers) == "S"

    return ScriptedCondition


class Bench(Host):
    """A tree whose leaves are given as `Drive="RRS"` (letters) or as classes and functions.

    The leaf `<Note value="{key}"/>` puts what it reads among the calls.
    """

    def __init__(self, body, *, version=4, seed=0, values=(), **leaves):
        calls = self.calls = []

        class Note(Action):
            value = Input(object)

            def on_start(self):
                calls.append(self.value)
                return Status.SUCCESS

        factory = Factory()
        factory.register("Note", Note)
        for name, leaf in leaves.items():
            factory.register(
                name, scripted_action(name, leaf, calls) if isinstance(leaf, str) else leaf
            )
        self.clock = ManualClock()
        self.tree = factory.create_tree_from_text(
            document(body, version), clock=self.clock, seed=seed
        )
        self.blackboard = self.tree.blackboard
        self.blackboard.update(values)
        self.wakes = 0
        self.tree.blackboard.store.host = self

    def wake(self):
        self.wakes += 1

    def tick(self, after=0.0):
        """One tick, `after` seconds from now, as its result's letter and then the calls."""
        self.clock.advance(after)
        return " ".join([LETTER[self.tree.tick()], *map(str, self.take_calls())])

    def ticks(self, count):
        return [self.tick() for _ in range(count)]

    def results(self, count):
        return "".join(line[0] for line in self.ticks(count))

    def take_calls(self):
        calls = list(self.calls)
        self.calls.clear()
        return calls

    def halt(self):
        self.tree.halt()
        return self.take_calls()

    @property
    def why(self):
        return str(self.tree.failure).removeprefix("<text>:1: ")
