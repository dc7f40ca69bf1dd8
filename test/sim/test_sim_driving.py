"""The built-in physics under the planner and controllers, without ROS."""

import math
import random
from dataclasses import replace

import pytest

from bt_mission.config.yaml_reader import read_yaml
from bt_mission.engine.errors import ConfigError
from bt_mission.share import share_path
from bt_mission.sim.body import CUBE_SIZE, LIFT_HEIGHT, MAX_GAP, REACH, Velocity
from bt_mission.sim.geometry import Capsule, Pose, wrap
from bt_mission.sim.navigation import Drive
from bt_mission.sim.tasks import TaskError
from bt_mission.sim.world import World
from bt_mission.sim.world_file import load_worlds, read_world
from support.driving import Bench


@pytest.mark.parametrize("delay", [0, 4])
@pytest.mark.parametrize("seed", [None, *range(8)])
def test_delivers_every_cube_and_disturbs_nothing(seed, delay):
    bench = Bench(seed, delay)
    for name in bench.world.objects:
        others = {n: cube for n, cube in bench.body.objects.items() if n != name}
        assert bench.pick(name).stalled
        assert (bench.body.holding, bench.body.gap) == (name, CUBE_SIZE)
        assert bench.body.lift == pytest.approx(LIFT_HEIGHT, abs=0.003)
        bench.go(bench.world.drop_off)
        assert bench.grip(MAX_GAP).reached
        assert others.items() <= bench.body.objects.items()
    counts = bench.referee.counts()
    assert (counts["delivered"], counts["wall_contacts"]) == (3, 0)


@pytest.mark.parametrize("delay", [0, 4])
def test_each_of_many_cubes_at_one_place_can_be_fetched_again(delay):
    world, chance = load_worlds()[0], random.Random(2)
    cubes = {f"cube{number}": Pose(3.0, 0.25 * number - 1.5) for number in range(12)}
    bench = Bench(delay=delay, world=replace(world, objects=cubes))
    for places in (dict.fromkeys(cubes, Pose(-0.5, -0.5, math.pi)), cubes):
        for name in chance.sample(list(cubes), len(cubes)):
            bench.body.battery = 1.0
            others = {n: cube for n, cube in bench.body.objects.items() if n != name}
            bench.pick(name)
            assert bench.body.holding == name
            bench.go(places[name].ahead(-REACH))
            bench.grip(MAX_GAP)
            assert others.items() <= bench.body.objects.items()
    assert all(math.dist(bench.body.objects[n].point, cubes[n].point) < 0.05 for n in cubes)


def test_a_cube_behind_another_is_refused_rather_than_mistaken():
    bench = Bench()
    bench.body.move_object("red", bench.body.objects["green"].ahead(-0.08))
    with pytest.raises(TaskError, match="an object blocks the way"):
        bench.pick("green")


def test_random_goals_are_reached_or_refused_without_touching_anything():
    bench, chance, reached = Bench(), random.Random(1), 0
    for _ in range(60):
        bench.body.battery = 1.0
        goal = Pose(chance.uniform(-1.5, 3.5), chance.uniform(-2, 2), chance.uniform(-3, 3))
        try:
            bench.go(goal)
        except TaskError as error:
            assert error.code in (206, 208)
            continue
        reached += math.dist(bench.body.pose.point, goal.point) < 0.02
        assert abs(wrap(bench.body.pose.yaw - goal.yaw)) < 0.05
    assert reached > 35
    assert bench.referee.counts()["wall_contacts"] == 0
    assert bench.body.objects == bench.world.objects


@pytest.mark.parametrize(("goal", "code"), [((9, 0), 204), ((1.4, 0), 206), ((2.5, 1.4), 208)])
def test_impossible_goal_is_refused_before_moving(goal, code):
    world = load_worlds()[0]
    walls = (*world.walls, Capsule((1.4, -2), (1.4, 2), 0.03))
    bench = Bench(world=World(walls, world.start, world.dock))
    with pytest.raises(TaskError) as caught:
        bench.go(Pose(*goal))
    assert (caught.value.code, bench.body.pose) == (code, world.start)


def test_goes_round_a_cube_that_is_put_in_its_way():
    bench, cube = Bench(), Pose(0.0, 0.9)
    drive = Drive(bench.body, bench.world, Pose(0.0, 1.6))
    steps = drive.run()
    bench.run(steps, until=lambda: bench.body.pose.y > 0.1)
    bench.body.move_object("red", cube)
    bench.run(steps)
    assert drive.distance_remaining < 0.02
    assert bench.body.objects["red"] == cube


def test_closing_beside_a_cube_holds_nothing():
    bench = Bench()
    bench.body.move_object("red", Pose(REACH, 0.08))
    assert bench.grip(0.0).reached
    assert bench.body.holding is None


def test_a_wall_stops_the_robot_and_counts_once():
    bench = Bench()
    bench.body.drive(Velocity(0.5, 0.0))
    bench.run(range(200))
    assert 1.1 < bench.body.pose.x < 1.2
    assert bench.referee.counts()["wall_contacts"] == 1
    bench.go(bench.world.start)
    assert bench.referee.counts()["wall_contacts"] == 1


def test_a_loose_cube_is_pushed():
    bench = Bench()
    bench.body.move_object("red", Pose(0.3, 0.0))
    bench.body.drive(Velocity(0.2, 0.0))
    bench.run(range(80))
    assert bench.body.objects["red"].x > bench.body.pose.x > 0.7


def test_an_empty_battery_ends_the_drive():
    bench = Bench()
    bench.body.battery = 0.01
    with pytest.raises(TaskError, match="battery is empty"):
        bench.go(bench.world.dock)


def test_a_seed_repeats_its_layout():
    assert load_worlds(seed=3) == load_worlds(seed=3) != load_worlds(seed=4)


def test_the_missions_config_matches_the_world():
    config, (world,) = read_yaml(share_path("config/mission.yaml")), load_worlds()
    assert config["navigation"]["stand_off"] == REACH
    topics = {entry["key"]: entry["topic"] for entry in config["bridge"]["from_topics"]}
    assert topics.pop("object") == f"objects/{next(iter(world.objects))}/pose"
    assert topics == {name: f"objects/{name}/pose" for name in world.objects}
    assert f'items="{";".join(world.objects)}"' in share_path("config/mission.xml").read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("start:", "stat:", r"world.yaml:\d+: unknown key 'stat' .* Did you mean 'start'\?"),
        ("[2.9, 0.0, 0.0]", "[2.9, far, 0]", ":10: y in 'green' must be a number, not 'far'"),
        ("[2.9, 0.0, 0.0]", "[2.9, 0]", r":10: .* must be the numbers \[x, y, yaw\]"),
        ("green:", "green one:", ":10: 'green one' cannot be part of a topic's name"),
        ("places_from:", "# places_from:", "the world needs 'dock'"),
    ],
)
def test_a_damaged_world_is_named(tmp_path, old, new, message):
    path = tmp_path / "world.yaml"
    path.write_text(share_path("config/world.yaml").read_text().replace(old, new))
    with pytest.raises(ConfigError, match=message):
        read_world(path)
