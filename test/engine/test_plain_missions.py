"""Random plain missions under random interruptions. The floor judges where each step ran."""

import random
from collections import Counter

from bt_mission import Status
from support.floor import PLACES, Floor
from support.plain_missions import Mission, judge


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


def test_no_step_runs_away_from_its_place_and_no_load_is_let_go_elsewhere():
    seen = Counter()
    for seed in range(300):
        run(seed, seen)
    for kind in ("battery", "event", "restart", "urgent job", "cancel", Status.SUCCESS):
        assert seen[kind] > 20, seen
    assert seen[Status.FAILURE] > 2, seen
