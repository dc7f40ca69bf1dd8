"""Random plain missions as jobs, under real pre-emptions, cancels, pauses and restarts."""

import random
import re
from collections import Counter
from contextlib import suppress

import pytest

from bt_mission.engine.errors import InputError
from bt_mission.protocol.jobs import HoldKind
from bt_mission.protocol.requests import RefusedError
from support.plain_missions import Mission, judge

pytestmark = pytest.mark.dds

DISTURBANCES = ["job", "job", "urgent job", "urgent job", "battery", "alarm", "event"]
DISTURBANCES += ["cancel", "pause", "kill", "signal"]
IDLE = '<Sequence><Charge/><WaitForEvent event="never"/></Sequence>'


class Shift:
    """One seed's jobs, and an operator who answers questions and holds."""

    def __init__(self, serve, seed, seen):
        self.seed, self.seen, self.chance = seed, seen, random.Random(seed)
        self.floor = serve(idle=self.chance.choice(["", IDLE]), max_crashes=999)
        # By job: the names of its steps, and what the floor saw it do.
        self.steps, self.done = {}, {}
        # The job that took the load, and those that were handed one.
        self.carrier, self.heirs = None, set()

    def submit(self, urgent=0):
        mission, job_id = Mission(self.chance), f"job{len(self.steps)}"
        body = mission.body
        if self.chance.random() < 0.3 and body.count("<Grasp") == body.count("<Release"):
            body = f"<Finally>{body}<PutBack/></Finally>"
        self.floor.subtrees[body] = mission.subtrees
        self.steps[job_id] = re.findall(r'<(?:Work|Say|Grasp) name="(.*?)"', body)
        self.done[job_id] = []
        self.floor.submit(job_id, body, urgent)

    def disturb(self):
        floor, kind = self.floor, self.chance.choice(DISTURBANCES)
        if "job" in kind:
            self.submit(len(self.steps) if "urgent" in kind else 0)
        elif kind == "battery":
            floor.is_charged = False
        elif kind in ("kill", "signal"):
            floor.restart(by_signal=kind == "signal")
        elif kind == "pause":
            floor.scheduler.pause()
        elif kind == "cancel":
            begun = [job.id for job in floor.queue.store.opened()]
            with suppress(InputError, RefusedError):
                floor.cancel(self.chance.choice(begun or list(self.steps)))
        elif floor.active and kind == "alarm":
            floor.active.tree.blackboard["alarm"] = True
        elif floor.active:
            floor.active.tree.fire("call")
        self.seen[kind] += 1

    def tick(self):
        floor = self.floor
        mission, known, was_holding = floor.active, len(floor.log), floor.is_holding
        floor.tick()
        if mission is not None and mission.job:
            self.done[mission.job] += floor.log[known:]
        if floor.is_holding and not was_holding:
            self.carrier = mission.job
        if was_holding and floor.active and floor.active.job != self.carrier:
            assert floor.job(self.carrier).state == "succeeded" or not floor.is_holding, self.seed
            self.heirs.add(floor.active.job)
        if floor.is_holding:
            assert floor.queue.robot.loads, self.seed
        for node in floor.active.tree.running if floor.active else ():
            if node.name.startswith(("Ask for", "Sleep for")) and node.bt_is_active():
                is_stopped = node.bt_mark.name == "SUSPENDED"
                assert node.name.endswith(f" for {floor.at}") or is_stopped, self.seed

    def operate(self):
        floor = self.floor
        if floor.active and floor.active.tree.bt_questions() and self.chance.random() < 0.4:
            with suppress(RefusedError):
                floor.active.answer("yes", None, "")
        if (kind := floor.queue.hold_kind) and self.chance.random() < 0.3:
            if kind is HoldKind.LOAD and floor.is_holding:
                floor.is_holding = False
                floor.log.append("taken by hand")
            self.seen[kind] += 1
            floor.resume()

    def run(self):
        floor = self.floor
        self.submit()
        for tick in range(3000):
            self.tick()
            self.operate()
            if tick < 120 and self.chance.random() < 0.15:
                self.disturb()
            if tick >= 120 and not floor.queue.store.page(0, 0, 1) and not floor.queue.unfinished():
                break
        else:
            raise AssertionError(f"the jobs of seed {self.seed} do not end")
        judge(floor.log, self.seed, self.seen)
        self.seen["pre-emption"] += sum("pre-empted" in line for line in floor.said)
        for job_id, steps in self.steps.items():
            job = floor.job(job_id)
            self.seen[job.state] += 1
            # The floor's drives know no poses, so none leads to where another job took its load.
            is_excused = job_id in self.heirs and "no leaf can drive back" in job.reason
            assert job.state != "failed" or is_excused, (self.seed, job.reason)
            if job.state == "succeeded":
                done = {line.partition(" at ")[0] for line in self.done[job_id]}
                assert done >= {step.lower() for step in steps}, self.seed


def test_no_job_works_away_from_its_place_or_lets_anothers_load_go(serve):
    seen = Counter()
    for seed in range(40):
        Shift(serve, seed, seen).run()
    for kind in ("pre-emption", "kill", "signal", "succeeded", "cancelled", HoldKind.LOAD):
        assert seen[kind] > 10, seen
