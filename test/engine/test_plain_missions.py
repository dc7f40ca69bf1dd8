"""Random plain missions under random interruptions. The floor judges where each step ran."""

import random
from collections import Counter

from bt_mission import Status
from support.floor import PLACES, Floor

GUARDS = [
    "<Fallback><Charged/><Charge/></Fallback>",
    '<Fallback><ScriptCondition code="!@alarm"/>'
    '<Sequence><Drive target="exit"/><Say/><Script code="@alarm := false"/></Sequence></Fallback>',
]
HANDLERS = ['<Drive target="exit"/>', '<Sequence><Drive target="dock"/><Say/></Sequence>', "<Say/>"]
STEPS = ['Sleep msec="2000"', 'Ask question="Well?"', "Work", "Say"]


class Mission:
    """Each step's name says where it belongs: at the target of the drive before it."""

    def __init__(self, chance):
        self.chance = chance
        self.subtrees = ""
        parts, is_loaded = [], False
        for _ in range(chance.randint(1, 4)):
            place = chance.choice("abcd")
            steps = chance.choices(STEPS, k=chance.randint(0, 2))
            if chance.random() < 0.7:
                steps.insert(chance.randint(0, len(steps)), "Release" if is_loaded else "Grasp")
                is_loaded = not is_loaded
            steps = [f'<{step} name="{step.split()[0]} for {place}"/>' for step in steps]
            if steps and chance.random() < 0.25:
                parts.append(f'<At target="{place}">{self.nested(steps)}</At>')
            else:
                parts += [f'<Drive target="{place}"/>', *steps]
        self.body = self.nested(parts)
        if chance.random() < 0.3 and not is_loaded:
            self.body = self.wrapped(f'<ForEach items="1;2">{self.body}</ForEach>')

    def nested(self, parts):
        if len(parts) > 1:
            cut = self.chance.randint(1, len(parts) - 1)
            kind = self.chance.choice(["Sequence", "SequenceWithMemory", "AsyncSequence"])
            parts = [f"<{kind}>{self.nested(parts[:cut])}{self.nested(parts[cut:])}</{kind}>"]
        return self.wrapped(parts[0])

    def wrapped(self, part):
        guard, handler = self.chance.choice(GUARDS), self.chance.choice(HANDLERS)
        kind = self.chance.randrange(12)
        if kind == 0:
            name = f"T{len(self.subtrees)}"
            self.subtrees += f'<BehaviorTree ID="{name}">{part}</BehaviorTree>'
            return f'<SubTree ID="{name}"/>'
        wrappings = {
            1: f"<SuspendingSequence>{guard}{part}</SuspendingSequence>",
            2: f"<ReactiveSequence>{guard}{part}</ReactiveSequence>",
            3: f'<OnEvent event="call">{part}{handler}</OnEvent>',
            4: '<StateMachine transitions="work -> Charge on call; Charge -> work on SUCCESS;'
            'work -> SUCCESS on SUCCESS">'
            f'<Sequence name="work">{part}</Sequence><Charge/></StateMachine>',
        }
        return wrappings.get(kind, part)


def disturb(floor, chance, seen):
    tree = floor.tree
    kind = chance.choice(["battery", "alarm", "event", "pause", "restart", "urgent job", "shove"])
    if kind == "battery":
        floor.is_charged = False
    elif kind == "alarm":
        tree.blackboard["alarm"] = True
    elif kind == "event":
        tree.fire("call")
    elif kind == "pause":
        tree.suspend()
    elif kind == "restart":
        floor.restart()
    elif kind == "urgent job":
        if tree.bt_preemption_bar():
            return
        assert not floor.is_holding
        tree.suspend()
        tree.robot.leave()
        floor.x = chance.choice(list(PLACES.values()))
        floor.restart()
    elif chance.random() < 0.3:
        tree.suspend()
        floor.x += chance.choice([-1, 1])
        seen["shoved"] = True
    seen[kind] += 1


def run(seed, seen):
    chance = random.Random(seed)
    mission = Mission(chance)
    floor = Floor(mission.body, mission.subtrees)
    floor.tree.blackboard["alarm"] = seen["shoved"] = False
    cancel_at = chance.randrange(200)
    for tick in range(3000):
        status = floor.tick()
        for node in floor.tree.running:
            if " for " in node.name and node.bt_is_active():
                is_put_back = node.bt_releases and floor.tree.robot.loads
                is_empty = node.bt_releases and not floor.is_holding
                assert node.name.endswith(f" for {floor.at}") or is_put_back or is_empty, seed
        if floor.is_holding:
            assert floor.tree.robot.loads, seed
        if status is not Status.RUNNING:
            break
        if tick == cancel_at:
            floor.tree.halt()
            assert floor.tree.clean_up()
            seen["cancel"] += 1
            break
        if floor.tree.bt_questions() and chance.random() < 0.5:
            floor.tree.bt_answer("yes")
        if tick < 150 and chance.random() < 0.12:
            disturb(floor, chance, seen)
    else:
        raise AssertionError(f"the mission of seed {seed} does not end")
    if status is Status.FAILURE:
        assert seen["shoved"] and "was moved from" in floor.tree.failure.reason, seed
    judge(floor.log, seed, seen)
    seen[status] += 1


def judge(log, seed, seen):
    taken_at = None
    for line in log:
        if " for " in line:
            step, _, place, _, at = line.split()
            if step == "grasp":
                taken_at = taken_at or at
            if step == "release" and at != place:
                # Work that starts over puts its load back where it was taken.
                assert at == taken_at, seed
                seen["put back"] += 1
            else:
                assert at == place, seed
            if step == "release":
                taken_at = None


def test_no_step_runs_away_from_its_place_and_no_load_is_let_go_elsewhere():
    seen = Counter()
    for seed in range(600):
        run(seed, seen)
    for kind in ("battery", "event", "restart", "urgent job", "cancel", Status.SUCCESS):
        assert seen[kind] > 50, seen
    assert seen[Status.FAILURE] > 5, seen
