"""The hospital example on the built-in robot, judged by the simulator's own state."""

import math
import signal

import pytest

from bt_mission.client import Client, Refused
from bt_mission.config.yaml_reader import read_yaml
from bt_mission.share import share_path
from support.simulated import sim_client
from support.tree_files import command

HOSPITAL = share_path("config/hospital")
CONFIG = ("--config", HOSPITAL / "robot.yaml")
WORLD = read_yaml(HOSPITAL / "world.yaml")
PLACES = read_yaml(HOSPITAL / "robot.yaml")["places"]


def is_near(pose, other, metres=0.2):
    return math.dist(pose[:2], other[:2]) < metres


class Hospital:
    def __init__(self, spawn, state, sim):
        self._spawn, self._state, self.sim = spawn, state, sim

    def serve(self):
        options = ("--state", self._state, *CONFIG, "--ros-args", "-p", "use_sim_time:=true")
        self.server = self._spawn("bt-mission", "serve", HOSPITAL / "missions", *options)
        self.server.wait_for_line("Ready for jobs")

    def simulate(self, speed):
        world = ("--world", HOSPITAL / "world.yaml")
        return self._spawn("bt-mission", "sim", *world, "--speed", speed)

    def stop(self, number):
        self.server.send_signal(number)
        self.server.wait()

    def deliver(self, item, to, patience=1e6, **options):
        inputs = {"item": item, "to": to, "patience": patience}
        return self.client.submit("Deliver", inputs, **options).id

    def job(self, job, predicate=lambda job: job.finished):
        self.sim.wait(lambda: predicate(self.client.job(job)))
        return self.client.job(job)

    def asks(self, job, item, place):
        assert self.job(job, lambda job: job.questions or job.finished).questions
        state = self.sim.state_after(0)
        assert state["holding"] == item and is_near(state["pose"], PLACES[place], 0.5)

    def has_put_back(self, item):
        state = self.sim.state_after(0)
        assert state["holding"] is None and is_near(state["objects"][item], WORLD["objects"][item])

    def rests_with(self, **moved):
        state = self.sim.state(lambda s: is_near(s["pose"], PLACES["dock"]) and s["battery"] > 0.9)
        for item, shelf in WORLD["objects"].items():
            assert is_near(state["objects"][item], PLACES.get(moved.get(item), shelf), 0.5), item
        assert (state["holding"], state["wall_contacts"]) == (None, 0)


@pytest.fixture
def hospital(spawn, tmp_path):
    with sim_client() as sim:
        hospital = Hospital(spawn, tmp_path, sim)
        hospital.serve()
        with Client("/", timeout=60) as hospital.client:
            yield hospital


def test_the_files_pass_check_and_agree_on_the_places():
    out = command("check", *map(str, (*sorted(HOSPITAL.glob("missions/*")), *CONFIG))).out
    assert out == "Checked 2 files: 0 errors, 0 warnings\n"
    assert read_yaml(HOSPITAL / "robot.yaml")["places"] == PLACES
    assert len((HOSPITAL / "missions/deliver.xml").read_text().splitlines()) <= 30


@pytest.mark.timeout(400)
def test_deliveries_survive_an_urgent_job_a_recharge_and_restarts(hospital):
    sim, client = hospital.sim, hospital.client
    # Submitted before the robot is there, or it would fill its battery while idle.
    routine = hospital.deliver("medicine", "ward_a")
    hospital.simulate(speed=8)
    sim.state(lambda state: state["speed"] > 0)
    urgent = hospital.deliver("blood", "theatre", priority=5, preempt=True)
    sim.state(lambda state: state["holding"] == "blood")
    hospital.stop(signal.SIGTERM)
    hospital.serve()
    hospital.asks(urgent, "blood", "theatre")
    assert client.job(routine).state == "suspended"
    client.answer(urgent, "yes")

    # With its gripper full, the robot lets even an urgent job wait.
    sim.state(lambda state: state["holding"] == "medicine")
    waiting = hospital.deliver("linen", "ward_b", priority=5, preempt=True)
    hospital.asks(routine, "medicine", "ward_a")
    hospital.stop(signal.SIGKILL)
    hospital.serve()
    hospital.asks(routine, "medicine", "ward_a")
    assert client.job(waiting).state == "queued"
    client.answer(routine, "yes")
    hospital.asks(waiting, "linen", "ward_b")
    assert sim.state()["recharges"] >= 1
    client.answer(waiting, "yes")

    assert [hospital.job(job).state for job in (urgent, routine, waiting)] == ["succeeded"] * 3
    hospital.rests_with(blood="theatre", medicine="ward_a", linen="ward_b")


@pytest.mark.timeout(400)
def test_an_item_that_is_not_handed_over_goes_back(hospital):
    sim, client = hospital.sim, hospital.client
    for item, to, meant in [("linen", "ward_aa", "ward_a"), ("linnen", "ward_a", "linen")]:
        with pytest.raises(Refused, match=f"Did you mean '{meant}'"):
            hospital.deliver(item, to)
    refused = hospital.deliver("linen", "ward_a")
    hospital.simulate(speed=20)
    hospital.asks(refused, "linen", "ward_a")

    # Moved away while nothing serves, the robot drives back before it asks again.
    hospital.stop(signal.SIGTERM)
    sim.outcome(sim.navigate(*PLACES["ward_b"]))
    hospital.serve()
    sim.state(lambda state: is_near(state["pose"], PLACES["ward_a"], 0.5))
    hospital.asks(refused, "linen", "ward_a")
    client.answer(refused, "no")
    assert "the item is accepted" in hospital.job(refused).reason
    hospital.has_put_back("linen")

    unanswered = hospital.job(hospital.deliver("linen", "ward_a", patience=1))
    assert unanswered.state == "failed" and "answer" in unanswered.reason
    hospital.rests_with()

    # A signal in the middle of the way back only puts that off.
    cancelled = hospital.deliver("linen", "ward_b")
    hospital.asks(cancelled, "linen", "ward_b")
    client.cancel(cancelled)
    sim.state(lambda state: state["speed"] > 0)
    hospital.stop(signal.SIGTERM)
    hospital.serve()
    hospital.rests_with()


@pytest.mark.timeout(400)
def test_an_item_that_cannot_go_back_is_kept_and_holds_the_queue(hospital):
    sim, client = hospital.sim, hospital.client
    refused, behind = hospital.deliver("linen", "pharmacy"), hospital.deliver("blood", "ward_a")
    hospital.simulate(speed=10)
    hospital.asks(refused, "linen", "pharmacy")
    client.answer(refused, "no")
    sim.state(lambda state: state["speed"] > 0)
    # Another client takes the base, so the drive back fails.
    sim.outcome(sim.navigate(*PLACES["pharmacy"]))
    assert "a load from 'linen'" in hospital.job(refused).reason
    state = sim.state_after(30)
    assert state["holding"] == "linen" and is_near(state["pose"], PLACES["pharmacy"])
    assert client.job(behind).state == "queued"


@pytest.mark.timeout(400)
def test_the_right_item_is_fetched_after_a_failed_drive_and_among_several(hospital):
    hospital.simulate(speed=30)
    # The drive to this one fails.
    assert "outside the room" in hospital.job(hospital.deliver("linen", "20;0;0")).reason
    hospital.has_put_back("linen")

    orders = [("medicine", "ward_a"), ("blood", "ward_a"), ("linen", "ward_a")]
    for item, to in [*orders, ("medicine", "theatre")]:
        job = hospital.deliver(item, to)
        hospital.asks(job, item, to)
        hospital.client.answer(job, "yes")
        assert hospital.job(job).state == "succeeded"
    hospital.rests_with(medicine="theatre", blood="ward_a", linen="ward_a")


@pytest.mark.timeout(400)
def test_a_job_whose_item_is_gone_after_a_restart_fails_without_asking(hospital):
    job = hospital.deliver("linen", "ward_a")
    simulator = hospital.simulate(speed=20)
    hospital.asks(job, "linen", "ward_a")
    hospital.stop(signal.SIGTERM)
    simulator.stop()
    hospital.serve()
    hospital.simulate(speed=20)
    assert "the robot has lost a load from 'linen'" in hospital.job(job).reason
    hospital.rests_with()
