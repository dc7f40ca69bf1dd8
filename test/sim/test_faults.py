"""What each fault does to the built-in robot, and the account of it, without ROS."""

import math

import pytest

from bt_mission.engine.errors import InputError
from bt_mission.protocol.faults import Block, Clear, Drop, Sag, Shove, describe_faults, read_fault
from bt_mission.share import share_path
from bt_mission.sim.body import MAX_GAP
from bt_mission.sim.faults import RandomFaults
from bt_mission.sim.geometry import Pose
from bt_mission.sim.navigation import Tour
from bt_mission.sim.tasks import Straight, TaskError
from bt_mission.sim.world_file import load_worlds
from support.driving import Bench

(HOSPITAL,) = load_worlds(path=share_path("config/hospital/world.yaml"))
LAB = HOSPITAL.places["lab"]


def under_way(bench, goal, seconds=3):
    """The rest of a drive that has begun."""
    bench.tour = Tour(bench.body, bench.world, [goal])
    steps, end = bench.tour.run(), bench.body.time + seconds
    bench.run(steps, until=lambda: bench.body.time >= end)
    return steps


def story(bench):
    return [(each["event"], each.get("place")) for each in bench.referee.state()["events"]]


def test_a_blocked_corridor_ends_the_drive_until_the_obstacle_passes():
    bench = Bench(world=HOSPITAL)
    steps = under_way(bench, HOSPITAL.places["theatre"])
    bench.faults.inject(Block(seconds=20))
    with pytest.raises(TaskError, match=r"no path .* an obstacle blocks the way"):
        bench.run(steps)
    assert [each["kind"] for each in bench.faults.state()] == ["block"]
    bench.wait(20)
    bench.go(HOSPITAL.places["theatre"])
    assert story(bench) == [("fault", None), ("passed", None)]
    assert bench.referee.counts()["wall_contacts"] == 0


def test_the_robot_goes_round_an_obstacle_where_there_is_room():
    bench, goal = Bench(), Pose(3.0, 1.6)
    steps = under_way(bench, goal, seconds=1)
    bench.faults.inject(Block(size=0.2))
    bench.run(steps)
    assert math.dist(bench.body.pose.point, goal.point) < 0.02
    assert bench.referee.counts()["wall_contacts"] == 0


def test_an_obstacle_takes_a_place_and_stops_a_straight_drive():
    bench = Bench(world=HOSPITAL)
    bench.faults.inject(Block(at="lab"))
    bench.faults.inject(Block())
    with pytest.raises(TaskError, match="no room for the robot at the goal"):
        bench.go(LAB)
    with pytest.raises(TaskError, match="an obstacle is in the way"):
        bench.run(Straight(bench.body, HOSPITAL, 2.0, 0.0).run())
    assert bench.faults.inject(Clear()) == "Faults that have passed: 2."
    bench.go(LAB)


def test_the_account_tells_a_drop_from_a_release():
    bench = Bench(world=HOSPITAL)
    bench.pick("linen")
    steps = under_way(bench, LAB, seconds=8)
    bench.faults.inject(Drop())
    bench.run(steps)
    assert (bench.body.holding, bench.body.gap) == (None, 0.0)
    bench.grip(MAX_GAP)
    bench.faults.inject(Clear())
    assert bench.body.objects["linen"] == pytest.approx(HOSPITAL.objects["linen"], abs=0.02)
    bench.pick("linen")
    bench.go(LAB)
    bench.grip(MAX_GAP)
    events = bench.referee.state()["events"]
    assert [each["event"] for each in events] == [
        *("taken", "fault", "dropped", "moved", "passed", "taken", "released")
    ]
    assert events[2]["fault"] == events[4]["fault"] == events[1]["number"]
    assert (events[0]["place"], events[-1]["place"]) == ("laundry", "lab")
    assert events[-1]["distance"] == pytest.approx(0.15, abs=0.01)


def test_a_load_that_the_robot_has_fetched_again_is_not_put_back():
    bench = Bench()
    bench.pick("red")
    bench.go(Pose(0.0, 0.0))
    bench.faults.inject(Drop())
    bench.grip(MAX_GAP)
    bench.pick("red")
    bench.faults.inject(Clear())
    assert (bench.body.holding, bench.faults.state()) == ("red", [])


def test_a_shoved_robot_keeps_its_load_and_plans_anew():
    bench = Bench(world=HOSPITAL)
    bench.pick("linen")
    steps = under_way(bench, LAB)
    bench.faults.inject(Shove(to="ward_b"))
    bench.run(steps)
    assert math.dist(bench.body.objects["linen"].point, LAB.point) < 0.2
    bench.faults.inject(Shove(distance=0.8))
    assert math.dist(bench.body.pose.point, LAB.point) == pytest.approx(0.8, abs=0.01)
    assert bench.referee.counts()["wall_contacts"] == 0


def test_a_cube_in_a_door_is_named_and_no_obstacle_is_put_behind_a_wall():
    bench = Bench(world=HOSPITAL)
    bench.body.move_object("linen", Pose(3.6, -0.8))
    with pytest.raises(TaskError, match="an object lies in the way"):
        bench.go(LAB)
    bench.faults.inject(Shove(to="lab"))
    with pytest.raises(InputError, match="no free floor ahead"):
        bench.faults.inject(Block())


def test_a_sag_passes():
    bench = Bench()
    assert bench.faults.inject(Sag(0.1, 5)) == "The battery has sagged from 52% to 10%."
    bench.wait(4)
    assert bench.body.battery == pytest.approx(0.1, abs=0.001)
    bench.wait(2)
    assert bench.body.battery == pytest.approx(0.52, abs=0.001)


@pytest.mark.parametrize(
    ("kind", "parameters", "message"),
    [
        ("drop", {}, "holds nothing"),
        ("block", {"at": "labb"}, "no place 'labb'. Did you mean 'lab'"),
        ("block", {"at": "1.3;0"}, "robot is too near"),
        ("block", {"at": "4;-2.2"}, "would stand on 'blood'"),
        ("block", {"at": "40;0"}, "outside the world"),
        ("block", {"at": "nan;0"}, "not finite"),
        ("block", {"seconds": 0}, "more than 0"),
        ("shove", {"to": "2.4;2"}, "no room for the robot"),
        ("shove", {"distance": 20}, "no room for the robot 20 m aside"),
        ("sag", {"level": 0.9}, "is at 52%"),
        ("sag", {"level": 20}, "from 0 to 1"),
        ("kill", {"server": "nav"}, "one of navigation, gripper"),
        ("flood", {}, "one of block, drop"),
    ],
)
def test_an_impossible_fault_is_refused_and_changes_nothing(kind, parameters, message):
    bench = Bench(world=HOSPITAL)
    before = bench.referee.state()
    with pytest.raises(InputError, match=message):
        bench.faults.inject(read_fault(kind, parameters))
    assert (bench.referee.state(), bench.body.obstacles) == (before, ())


def test_every_parameter_is_described_for_a_menu():
    kinds = {kind["name"]: kind for kind in describe_faults()}
    assert list(kinds["freeze"]["parameters"]) == ["server", "seconds"]
    assert kinds["sag"]["parameters"]["level"]["default"] == 0.2
    for kind in kinds.values():
        assert all(parameter["description"] for parameter in kind["parameters"].values())


def test_a_seed_repeats_its_faults_and_the_account_stays_short():
    def faults_of(seed):
        bench, at_random = Bench(world=HOSPITAL), RandomFaults(seed, 10)
        while not bench.faults.has_outage:
            bench.wait(1)
            at_random.advance(1, bench.faults)
        return bench.referee.state()["events"]

    assert faults_of("1") == faults_of("1") != faults_of("2")
    bench = Bench()
    for _ in range(150):
        bench.faults.inject(Shove(to="dock"))
    state = bench.referee.state()
    assert [each["number"] for each in state["events"]] == list(range(51, 151))
    assert state["event_counts"] == {"fault": 150}
