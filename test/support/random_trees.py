"""Random trees of every built-in node, and leaves that keep account of what happens to them."""

import random
from collections import Counter, deque
from xml.sax.saxutils import quoteattr

import numpy

from bt_mission import Action, Condition, Control, Decorator, Input, Status
from bt_mission.nodes.registry import BTCPP_NODES, EXTRA_NODES, FORMAT_3_NODES, JSON_NODES
from support.odd_values import ODD_VALUES
from support.trees import Bench

_CONDITIONS = ["t > 3", "t < 6", "(t & 1) == 0", "(t & 3) != 0", "(n & 1) == 0", "true"]
_RESULTS = ["SUCCESS", "FAILURE", "SKIPPED"]
_ANY = (1, 3)
_ONE = (1, 1)
_NONE = (0, 0)
_COUNTS = [0, 1, 2, 3, -1]
_EVENTS = ["a", "b"]

# Each node's least and most children here, and the values to draw for its ports.
SHAPES = {
    **{
        name: (_ANY, {})
        for name in [
            "Sequence",
            "AsyncSequence",
            "SequenceWithMemory",
            "ReactiveSequence",
            "Fallback",
            "AsyncFallback",
            "ReactiveFallback",
            "RandomChoice",
            "RandomSequence",
            "RandomFallback",
            "PipelineSequence",
            "SelectorMonitor",
            "SuspendingSequence",
        ]
    },
    **{
        name: (_ONE, {})
        for name in ("Inverter", "ForceSuccess", "ForceFailure", "KeepRunningUntilFailure")
    },
    "Uninterruptible": (_ONE, {}),
    "Attempt": (_ONE, {"reason": ["{reason}"]}),
    "Parallel": ((2, 3), {"success_count": [1, 2, -1], "failure_count": [1, 2]}),
    "ParallelAll": ((2, 3), {"max_failures": [1, 2]}),
    "IfThenElse": ((2, 3), {}),
    "WhileDoElse": ((2, 3), {}),
    "WithPrecondition": ((2, 2), {}),
    "Switch2": ((3, 3), {"variable": ["{t}", "{n}"], "case_1": [1, 3], "case_2": [2, 4]}),
    "TryCatch": ((2, 3), {"catch_on_halt": ["true", "false"]}),
    "RecoveryNode": ((2, 2), {"number_of_retries": [0, 2]}),
    "RoundRobin": (_ANY, {"wrap_around": ["true", "false"]}),
    "HighestScore": ((2, 2), {"scores": ["t & 3; n & 3"], "reactive": ["true", "false"]}),
    "Finally": ((2, 2), {"timeout": [0, 2, 5]}),
    "OnEvent": (
        (2, 2),
        {
            "event": _EVENTS,
            "mode": ["return", "transfer"],
            "once": [0, 1],
            "backlog": [0, 1],
            "payload": ["{payload}"],
        },
    ),
    "StateMachine": (
        (2, 2),
        {
            "transitions": [
                "c0 -> c1 on SUCCESS; c1 -> c0 on FAILURE do (n += 1)",
                "c0 -> c1 on a; * -> c0 if (t > 8); c1 -> FAILURE on b; c1 -> SUCCESS on SUCCESS",
            ]
        },
    ),
    "Repeat": (_ONE, {"num_cycles": _COUNTS}),
    "RetryUntilSuccessful": (_ONE, {"num_attempts": _COUNTS}),
    "Loop": (_ONE, {"count": _COUNTS}),
    "RunOnce": (_ONE, {"then_skip": ["true", "false"]}),
    "Precondition": (_ONE, {"if": _CONDITIONS, "else": [*_RESULTS, "RUNNING"]}),
    "LoopInt": (_ONE, {"queue": ["", "1;2", "{list}"], "if_empty": _RESULTS, "value": ["{v}"]}),
    "ForEach": (_ONE, {"items": ["x;y;z", "{list}", "{odds}"], "item": ["{item}"]}),
    "SkipUnlessUpdated": (_ONE, {"entry": ["n"]}),
    "WaitValueUpdate": (_ONE, {"entry": ["n"]}),
    "Timeout": (_ONE, {"msec": [0, 2000]}),
    "Delay": (_ONE, {"delay_msec": [0, 2000]}),
    "Cooldown": (_ONE, {"seconds": [3]}),
    "RateController": (_ONE, {"hz": [0.5]}),
    **{
        f"Switch{n}": (
            (n + 1, n + 1),
            {"variable": ["{t}"], **{f"case_{i}": [i, i + n] for i in range(1, n + 1)}},
        )
        for n in (3, 4, 5, 6)
    },
    "LoopBool": (_ONE, {"queue": ["true;false"], "value": ["{flag}"]}),
    "LoopDouble": (_ONE, {"queue": ["{array}", "{queue}"], "value": ["{real}"]}),
    "LoopString": (_ONE, {"queue": ["a;b", "{words}"], "value": ["{word}"]}),
    "SubTree": (_ONE, {"_autoremap": ["true"], "note": ["Ward 3: bed 12", 7]}),
    "SequenceStar": (_ANY, {}),
    "Parallel3": ((2, 3), {"success_threshold": [1, 2]}),
    "Repeat3": (_ONE, {"num_cycles": [2, 3]}),
    "Retry3": (_ONE, {"num_attempts": [2, 3]}),
    **{
        f"BlackboardCheck{kind}": (_ONE, {"value_A": ["{n}", 1], "value_B": [0, 1]})
        for kind in ("Int", "Double", "String", "Bool")
    },
    "Start": (_ONE, {}),
    "Filter": ((1, 2), {}),
    "ConditionalCall": ((1, 2), {}),
    "InTurn": (_ANY, {}),
    "Patience": (_ONE, {}),
    "At": ((1, 2), {"target": [1, 2, 3]}),
    "IsHolding": (_NONE, {}),
    "SetBlackboard": (_NONE, {"output_key": ["copy", "item"], "value": ["{odd}", "a: b"]}),
    "SetExpiring": (
        _NONE,
        {"output_key": ["news"], "value": ["{odd}"], "lifetime": [2.5], "fallback": ["old"]},
    ),
    "UnsetBlackboard": (_NONE, {"key": ["copy", "item", "news", "v"]}),
    "AlwaysSuccess": (_NONE, {}),
    "AlwaysFailure": (_NONE, {}),
    "Sleep": (_NONE, {"msec": [2000]}),
    "Wait": (_NONE, {"wait_duration": [3]}),
    "FireEvent": (_NONE, {"event": _EVENTS, "payload": ["{odd}"]}),
    "WaitForEvent": (_NONE, {"event": _EVENTS, "payload": ["{payload}"]}),
    "Ask": (_NONE, {"question": ["Is it {t}?"], "answer": ["{answer}"], "timeout": [2, 9]}),
    "Script": (_NONE, {"code": ["n += 1"]}),
    "ScriptCondition": (_NONE, {"code": _CONDITIONS}),
    "WasEntryUpdated": (_NONE, {"entry": ["n"]}),
}
_BRANCHES = [name for name, (children, _) in SHAPES.items() if children != _NONE]
_LEAVES = [name for name in SHAPES if name not in _BRANCHES] + ["Act"] * 14 + ["Holds"] * 5
_LEAVES += ["Drive"] * 3 + ["Grasp", "Release"]
_ATTACHMENTS = {
    **dict.fromkeys(("_guard", "_failureIf", "_successIf", "_skipIf", "_while"), _CONDITIONS),
    **{name: ["n += 1"] for name in ("_onSuccess", "_onFailure", "_post", "_onHalted")},
}


BUILT_IN = {
    cls
    for table in (BTCPP_NODES, EXTRA_NODES, FORMAT_3_NODES, JSON_NODES)
    for cls in table.values()
}
# Those that format 4 does not have are registered under their classes' names.
_OTHER_DIALECTS = BUILT_IN - {*BTCPP_NODES.values(), *EXTRA_NODES.values()}


class InTurn(Control):
    """A user's Sequence, which changes a list in place."""

    progress_fields = ("done",)
    done = []

    def on_tick(self):
        while len(self.done) < len(self.children):
            status = self.tick_child(len(self.done))
            if status in (Status.RUNNING, Status.FAILURE):
                return status
            self.done.append(status)
        return Status.SUCCESS

    def on_reset(self):
        self.done.clear()


class Patience(Decorator):
    """A user's Timeout."""

    deadline_fields = ("until",)
    until = None

    def on_tick(self):
        if self.until is None:
            self.until = self.tree.now() + 2.5
        return self.fail("too slow") if self.tree.now() > self.until else self.tick_child()

    def on_reset(self):
        self.until = None


def random_xml(chance, subtrees, depth=4, name="root", kind=None):
    kind = kind or chance.choice(_BRANCHES if chance.random() < depth / 3 else _LEAVES)
    children, ports = SHAPES.get(kind, (_NONE, {"salt": range(10**6)}))
    drawn = ports | {key: texts for key, texts in _ATTACHMENTS.items() if chance.random() < 0.025}
    attributes = "".join(f" {key}={quoteattr(str(chance.choice(v)))}" for key, v in drawn.items())
    only = "WithPrecondition" if kind == "SelectorMonitor" else None
    inside = "".join(
        random_xml(chance, subtrees, depth - 1, f"c{index}", only)
        for index in range(chance.randint(*children))
    )
    if kind == "SubTree":
        subtrees.append(f'</BehaviorTree><BehaviorTree ID="S{len(subtrees)}">{inside}')
        return f'<SubTree ID="S{len(subtrees) - 1}" name="{name}"{attributes}/>'
    return f'<{kind} name="{name}"{attributes}>{inside}</{kind}>'


class RandomRun:
    """One random tree. A leaf's answer depends on the step alone, not on whether it restarted.

    `active` holds the actions that have started, and have neither ended nor been halted.
    """

    def __init__(self, seed, root=None, depth=4):
        self.step = 0
        self.answers = []
        self.active = set()
        self.started = []
        self._asked = Counter()
        self.seed, subtrees = seed, []
        self.xml = random_xml(random.Random(seed), subtrees, depth, kind=root) + "".join(subtrees)
        self.rebuild()

    def rebuild(self, fresh=True):
        """Without `fresh`, the tree has neither the first values nor the seed."""
        run = self

        class Act(Action):
            salt = Input(int)

            def on_start(self):
                assert self not in run.active, "started twice"
                run.active.add(self)
                run.started.append(self)
                return self.on_running()

            def on_running(self):
                assert self in run.active, "ticked without a start"
                status = run.answer(
                    self, [Status.RUNNING] * 3 + [Status.SUCCESS] * 2 + [Status.FAILURE]
                )
                if status is not Status.RUNNING:
                    run.active.remove(self)
                return status

            def on_halted(self):
                assert self in run.active, "halted although it was not running"
                run.active.remove(self)

        class Holds(Condition):
            salt = Input(int)

            def check(self):
                return run.answer(self, [True, True, False])

        class Drive(Act):
            bt_motion = "to_pose"

        class ApproachObject(Drive):
            salt = Input(int, alias="target")

        class Grasp(Act):
            bt_takes = "gripper"

        class Release(Act):
            bt_releases = "gripper"

        leaves = Act, Holds, Drive, ApproachObject, Grasp, Release
        odds = random.Random(self.seed).sample(ODD_VALUES, 3)
        values = {"t": 0, "n": 0, "list": [4, 5], "odd": odds[0], "odds": tuple(odds)}
        values |= {"array": numpy.array([0.5, 2]), "queue": deque([1, 2, 3], 5), "words": ["ü"]}
        nodes = {cls.__name__: cls for cls in (*_OTHER_DIALECTS, InTurn, Patience, *leaves)}
        self.bench = Bench(self.xml, values=values if fresh else {}, seed=int(fresh), **nodes)
        self.active.clear()
        self.tree = self.bench.tree

    def answer(self, leaf, choices):
        self._asked[leaf.bt_index] += 1
        key = f"{leaf.salt} {self.step} {self._asked[leaf.bt_index]}"
        answer = random.Random(key).choice(choices)
        self.answers.append((self.step, leaf.bt_index, answer))
        return answer

    def take(self, move):
        """Make one move: "tick", "halt", "suspend", "answer", or an event's name."""
        self.step += 1
        self._asked.clear()
        if move in ("halt", "suspend"):
            return getattr(self.tree, move)()
        if move == "answer":
            return [self.tree.bt_answer("no", each.node) for each in self.tree.bt_questions()]
        if move != "tick":
            return self.tree.fire(move, ODD_VALUES[(self.seed + self.step) % len(ODD_VALUES)])
        self.tree.blackboard["t"] = self.step
        self.tree.bt_wants_interruption = self.step % 5 == 0
        status = self.tree.tick()
        self.bench.clock.advance(1)
        return status


def random_moves(seed, extra=("halt",)):
    moves = ["tick"] * 10 + [*_EVENTS, "answer", *extra]
    return random.Random(f"moves {seed}").choices(moves, k=25)
