"""Random trees run as jobs, with real leaves. No run breaks a rule that `verify` says holds.

The leaves themselves note what happens to them, so nothing here relies on the prover's harness.
"""

import os
import random
import re
from collections import Counter
from contextlib import suppress

import pytest

from bt_mission import Action, Condition, InOut, Input, Output, Status
from bt_mission.engine.errors import InputError
from bt_mission.protocol.requests import RefusedError
from bt_mission.testing import verify
from support import random_trees
from support.trees import document

pytestmark = pytest.mark.dds

SEEDS = range(int(os.environ.get("VERIFY_SEEDS", "30")))
RUNS = 6
VALUES = {"n": 0, "list": [4, 5], "odd": 1.5, "odds": ["p", "q"], "array": [0.5], "words": ["w"]}
VALUES |= {"queue": [1.0]}
EVENTS = {"a": [1, 2], "b": ["x"]}
INPUTS = ['type="int" min="3" max="4"', 'type="int" choices="2;7"', 'type="int" default="4"']
LEAVES = ("Act", "Holds", "Skips", "Drive", "Grasp", "Release")
WORLD = ["robot.loaded", "!robot.loaded", "robot.place == ''", "n == 1", "t > 3", "!tree.running"]
# What each of the test's moves is to a rule.
MOVES = {"pause": {"pause"}, "kill": {"restart"}, "signal": {"pause", "restart"}}
MOVES |= {"urgent job": {"preempt"}, "cancel": {"cancel"}}


class Witness:
    """Gives the leaves their answers, and keeps what was true at the end of each tick."""

    def begin(self, chance):
        self.chance = chance
        self.ticks, self.facts, self.active, self.disturbances = [], set(), set(), set()
        self.is_over = False

    def note(self, leaf, fact):
        # A drive back is a copy of its leaf, and no node of the tree.
        if leaf is leaf.tree.nodes[leaf.bt_index]:
            self.facts.add(f"{leaf.bt_type}.{fact}")
            (self.active.add if fact == "started" else self.active.discard)(leaf)

    def answer(self, leaf, answers):
        status = self.chance.choice(answers)
        if status is not Status.RUNNING:
            self.note(leaf, {"SUCCESS": "succeeded", "FAILURE": "failed"}.get(status.name, ""))
        return status

    def follow(self, tree):
        def watched(call, goes_on):
            def watch():
                result = None
                try:
                    result = call()
                finally:
                    self.end_tick(tree, goes_on(result) or bool(tree.cleanups))
                return result

            return watch

        tree.tick = watched(tree.tick, lambda status: status is Status.RUNNING)
        tree.clean_up = watched(tree.clean_up, lambda _: False)

    def end_tick(self, tree, goes_on):
        is_cancelled_unstarted = not self.ticks and "cancel" in self.disturbances
        if self.is_over or is_cancelled_unstarted:
            return
        robot, values = tree.robot, tree.blackboard
        truths = robot.loads, not robot.loads, not robot.place, values["n"] == 1, values["t"] > 3
        true = {term for term, truth in zip(WORLD, (*truths, not goes_on), strict=True) if truth}
        true |= {f"{leaf.bt_type}.running" for leaf in self.active}
        self.ticks.append((true | self.facts, set(self.disturbances)))
        self.facts, self.is_over = set(), not goes_on

    def breaks(self, rule):
        excuses, is_due = set(rule.get("unless", ())), False
        for true, disturbances in self.ticks:
            if excuses & disturbances:
                return False
            if "never" in rule and true.issuperset(rule["never"].split(" && ")):
                return True
            is_due = (is_due or rule.get("after") in true) and rule.get("eventually") not in true
        return is_due and self.is_over


def plugin(witness):
    usual = [Status.RUNNING] * 6 + [Status.SUCCESS] * 5 + [Status.FAILURE]

    class Leaf(Action):
        salt = Input(int)

        def on_start(self):
            witness.note(self, "started")
            return self.on_running()

        def on_running(self):
            return witness.answer(self, usual)

        def on_halted(self):
            witness.note(self, "halted")

    class Act(Leaf):
        code = Output(int, default=None)
        count = InOut(int, default=None)

        def on_running(self):
            status = super().on_running()
            if status is Status.SUCCESS or witness.chance.random() < 0.5:
                self.code = self.count = witness.chance.choice([0, 1])
            return status

    class Holds(Condition):
        salt = Input(int)

        def check(self):
            witness.note(self, "started")
            return witness.answer(self, usual[8:])

    class Skips(Leaf):
        def on_running(self):
            return witness.answer(self, [*usual, Status.SKIPPED])

    class Drive(Leaf):
        bt_motion = "to_pose"

    class ApproachObject(Drive):
        salt = Input(int, alias="target")

    class Grasp(Leaf):
        bt_takes = "gripper"

    class Release(Leaf):
        bt_releases = "gripper"

    parents = (*random_trees._OTHER_DIALECTS, random_trees.InTurn, random_trees.Patience)
    leaves = Act, Holds, Skips, Drive, ApproachObject, Grasp, Release
    return {cls.__name__: cls for cls in (*parents, *leaves)}


def random_case(chance):
    """A tree's body, the rest of its file, and a rules file."""
    subtrees = []
    body = random_trees.random_xml(chance, subtrees, 3, kind=chance.choice(random_trees._BRANCHES))
    before = chance.choice(["", '<Drive salt="1"/>', '<Drive salt="1"/><Grasp salt="1"/>'])
    after = chance.choice(['<Act salt="1"/>', '<Release salt="1"/>', '<Drive salt="2"/>'])
    top = chance.choice(["Sequence", "Finally"])
    body = f"<{top}><Sequence>{before}{body}</Sequence>{after}</{top}>" + "".join(subtrees)
    acts = ["<Act "] * 3 + ['<Act code="{n}" ', '<Act count="{n}" ']
    body = re.sub("<Act ", lambda _: chance.choice(acts), body.replace("n += 1", "n := 1 - n"))
    body = re.sub(r'<Act ([^>]*)(salt="\d*1\d")></Act>', r"<Skips \2/>", body)
    model = f'<SubTree ID="Main"><input_port name="t" {chance.choice(INPUTS)}/></SubTree>'
    types = [name for name in LEAVES if f"<{name} " in body]
    goals = [f"{name}.{fact}" for name in types for fact in ("started", "halted", "running")]
    terms = [*goals, *(f"{name}.{fact}" for name in types for fact in ("succeeded", "failed"))]
    rules = [{"never": " && ".join(chance.sample(terms + WORLD, 2))} for _ in range(30)]
    rules += [
        {"after": chance.choice(goals), "eventually": chance.choice(goals + WORLD)}
        for _ in range(6)
    ]
    for rule in rules[::3]:
        rule["unless"] = chance.sample(["pause", "restart", "preempt", "cancel"], 2)
    stated = {
        "blackboard": VALUES,
        "events": EVENTS,
        "rules": {f"r{n}": r for n, r in enumerate(rules)},
    }
    if "Act" in types and chance.random() < 0.5:
        stated["leaves"] = {"Act": {"outputs": {"code": [0, 1], "count": [0, 1]}}}
    return body, f"<TreeNodesModel>{model}</TreeNodesModel>", stated


def move(floor, witness, seen):
    kind = witness.chance.choice([*MOVES, *EVENTS, *EVENTS, "answer", "answer"])
    mission = floor.active if floor.active and floor.active.job == "job" else None
    if kind == "cancel" and "cancel" in witness.disturbances:
        return
    with suppress(InputError, RefusedError):
        if kind == "pause":
            floor.scheduler.pause()
        elif kind in ("kill", "signal"):
            floor.restart(by_signal=kind == "signal")
            witness.active.clear()
        elif kind == "urgent job":
            floor.submit(f"urgent{seen[kind]}", "<Nudge/>", urgent=1, **VALUES)
        elif kind == "cancel":
            floor.cancel("job")
        elif mission and kind == "answer":
            mission.answer(witness.chance.choice(["yes", "no"]), None, "")
        elif mission and mission.state == "running":
            mission.tree.fire(kind, witness.chance.choice(EVENTS[kind]))
        witness.disturbances |= MOVES.get(kind, set())
        seen[kind] += 1


def run_as_job(floor, witness, body, model, seen):
    create = floor.create

    def create_and_follow(files, inputs, kept):
        tree, values = create(files, inputs, kept)
        if files["mission"] == body:
            witness.follow(tree)
        return tree, values

    floor.create, floor.subtrees[body] = create_and_follow, model
    t = witness.chance.choice([2, 7] if "choices" in model else [3, 4])
    floor.submit("job", body, t=t, **VALUES)
    for _ in range(40):
        floor.tick()
        if floor.job("job").ended is not None:
            break
        if floor.queue.hold_kind:
            floor.resume()
        elif witness.chance.random() < 0.5:
            move(floor, witness, seen)
    seen[floor.job("job").state] += 1


def test_no_run_breaks_a_rule_that_holds(serve):
    witness, seen = Witness(), Counter()
    leaves = plugin(witness)
    for seed in SEEDS:
        body, model, stated = random_case(random.Random(seed))
        text = document(body).replace("</root>", f"{model}</root>")
        report = verify(text, stated, factory=serve(leaves).factory, max_states=1000)
        seen.update(report.rules.values())
        for run in range(RUNS * report.complete):
            witness.begin(random.Random(f"{seed} {run}"))
            run_as_job(serve(leaves, max_crashes=999), witness, body, model, seen)
            broken = [name for name, rule in stated["rules"].items() if witness.breaks(rule)]
            proved = [stated["rules"][name] for name in broken if report.rules[name] == "holds"]
            assert not proved, (seed, run, body, witness.ticks)
            seen["broken by a run"] += len(broken)
    for kind in (*MOVES, "succeeded", "failed", "cancelled", "holds", "unknown", "broken by a run"):
        assert seen[kind] > 10, seen
