"""A Navigation2 map as the world: how it is read, its places, and the ways through it."""

import json
import math
import random

import numpy as np
import pytest
from PIL import Image

from bt_mission.cli.launch_arguments import simulator_options
from bt_mission.engine.errors import InputError
from bt_mission.protocol.faults import Block
from bt_mission.sim.body import MAX_GAP, Velocity
from bt_mission.sim.geometry import Pose
from bt_mission.sim.occupancy import FREE, OCCUPIED, UNKNOWN, rectangles
from bt_mission.sim.tasks import TaskError
from bt_mission.sim.world_file import read_world
from support.driving import Bench
from support.maps import office, write_map

EAST = Pose(3.0, 1.0)


@pytest.mark.parametrize(
    ("keys", "shades", "meanings"),
    [
        ({}, [0, 100, 205, 254], [OCCUPIED, UNKNOWN, UNKNOWN, FREE]),
        ({"free_thresh": 0.25}, [0, 100, 205, 254], [OCCUPIED, UNKNOWN, FREE, FREE]),
        ({"negate": 1}, [255, 100, 0], [OCCUPIED, UNKNOWN, FREE]),
        ({"negate": True, "mode": "Trinary", "other": 1}, [255, 0], [OCCUPIED, FREE]),
        ({"mode": "scale"}, [0, 100, 254], [OCCUPIED, FREE, FREE]),
        ({"mode": "raw"}, [100, 255, 99, 0], [OCCUPIED, UNKNOWN, FREE, FREE]),
    ],
)
def test_shades_mean_what_they_do_to_the_map_server(tmp_path, keys, shades, meanings):
    pixels = np.full((40, 40), shades[-1], np.uint8)
    pixels[0, : len(shades)] = shades
    cells = read_world(write_map(tmp_path, pixels, **keys)).map.cells
    assert cells[-1, : len(shades)].tolist() == meanings


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "LA", "P", "1", "16 bits", "text"])
def test_every_kind_of_image_gives_the_same_walls(tmp_path, mode):
    pixels = office()
    path = write_map(tmp_path, pixels, image="office.png")
    expected = read_world(path).map.cells
    if mode == "16 bits":
        Image.fromarray(pixels.astype(np.uint16) * 257).save(tmp_path / "office.png")
    elif mode == "text":
        numbers = " ".join(map(str, pixels.ravel()))
        (tmp_path / "office.png").write_text(f"P2\n# by an editor\n120 80\n255\n{numbers}\n")
    else:
        Image.fromarray(pixels).convert(mode, dither=Image.NONE).save(tmp_path / "office.png")
    assert np.array_equal(read_world(path).map.cells, expected)


def test_a_transparent_pixel_is_unknown(tmp_path):
    pixels = np.full((40, 40, 4), 255, np.uint8)
    pixels[0, 0] = 0
    world = read_world(write_map(tmp_path, pixels, image="office.png", mode="scale"))
    assert world.map.cells[-1, :2].tolist() == [UNKNOWN, FREE]


@pytest.mark.parametrize("resolution", [0.01, 0.03, 0.05, 0.07, 0.1])
def test_a_pixel_lies_where_the_origin_and_the_resolution_say(tmp_path, resolution):
    count = round(4.2 / resolution)
    pixels = np.full((count, count), 254, np.uint8)
    pixels[count // 3, count // 6] = 0
    grid = read_world(write_map(tmp_path, pixels, resolution=resolution)).map
    assert grid.bounds == pytest.approx((-2, -2, 2.2, 2.2), abs=0.001)
    (wall, *_) = grid.walls_near((0, 0), 3)
    assert math.dist(wall.a, (-1.3, 0.8)) < 0.11


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"image": "ofice.pgm"}, r"office.yaml:1: there is no image .* Did you mean 'office.pgm'"),
        ({"image": "office.yaml"}, "is no PGM, PNG"),
        ({"image": "cut.pgm"}, "cannot be used"),
        ({"image": "wide.pgm"}, "6000 by 6000 pixels .* may have 25,000,000"),
        ({"image": "huge.pgm"}, "may have 25,000,000"),
        ({"resolution": 5}, "cover 62,500 m²"),
        ({"resolution": None}, "the map needs 'resolution'"),
        ({"origin": [0, 0, 1.57]}, "office.yaml:3: the origin's yaw is 1.57"),
        ({"mode": "trinery"}, "Did you mean 'trinary'"),
        ({"free_thresh": 0.7}, "must be below 'occupied_thresh'"),
        ({"negate": 1}, "no free floor with room for the robot"),
    ],
)
def test_an_unusable_map_is_refused_with_its_cause(tmp_path, keys, message):
    path = write_map(tmp_path, office())
    for name, size in {"cut": 100, "wide": 6000, "huge": 100_000}.items():
        (tmp_path / f"{name}.pgm").write_text(f"P5\n{size} {size}\n255\n")
    with pytest.raises(InputError, match=message):
        read_world(write_map(path.parent, None, **keys))


def test_places_come_from_the_configuration(tmp_path):
    path, config = write_map(tmp_path, office()), tmp_path / "robot.yaml"
    assert math.hypot(*read_world(path).start.point) < 0.05
    places = {"dock": [-1, 1, 3], "lab": "3;1", "wall": [1, 1], "far": [9, 9], "drop_off": [0, -1]}
    config.write_text(json.dumps({"places": places | {"arm": {"x": 0, "y": 0, "frame": "tool"}}}))
    world = read_world(path, config)
    assert (world.start, world.dock, world.drop_off) == ((-1, 1, 3), (-1, 1, 3), (0, -1, 0))
    assert world.places == {"lab": EAST}
    causes = ["would touch a wall", "outside the walls", "not in the frame 'map'"]
    assert all(cause in text for cause, text in zip(causes, world.left_out, strict=True))
    assert f"--config={config}" in simulator_options({"world": str(path), "config": str(config)})
    config.write_text("places: {dock: [1, 1]}")
    with pytest.raises(InputError, match=r"robot\.yaml:1: at 'dock' .* would touch a wall"):
        read_world(path, config)


def test_a_world_file_adds_objects_and_its_own_places_go_first(tmp_path):
    write_map(tmp_path, office())
    (tmp_path / "robot.yaml").write_text("places: {dock: [-1, 1, 3], drop_off: [-1, -1, 3]}")
    text = "map: office.yaml\nplaces_from: robot.yaml\ndock: [0, 1, 0]\nobjects: {box: [3, 1, 0]}"
    (tmp_path / "world.yaml").write_text(text)
    bench = Bench(world=read_world(tmp_path / "world.yaml"))
    assert bench.body.pose == bench.world.dock == (0, 1, 0)
    bench.pick("box")
    bench.go(bench.world.drop_off)
    bench.grip(MAX_GAP)
    counts = bench.referee.counts()
    assert (counts["delivered"], counts["wall_contacts"]) == (1, 0)
    (tmp_path / "world.yaml").write_text(text.replace("[3, 1", "[1.02, 1"))
    with pytest.raises(InputError, match="'box' lies in a wall"):
        read_world(tmp_path / "world.yaml")


def test_a_door_of_the_stated_width_is_passed_and_a_narrower_one_is_named(tmp_path):
    bench = Bench(delay=4, world=read_world(write_map(tmp_path, office(door=0.65))))
    bench.go(EAST)
    assert bench.referee.counts()["wall_contacts"] == 0
    bench.faults.inject(Block(at="1;-1", size=0.2))
    with pytest.raises(TaskError, match="an obstacle blocks the way"):
        bench.go(bench.world.start)
    bench = Bench(world=read_world(write_map(tmp_path, office(door=0.55))))
    with pytest.raises(TaskError, match=r"the robot needs a way 0\.65 m wide$"):
        bench.go(EAST)
    bench.body.drive(Velocity(0.5, 0.0))
    bench.wait(5)
    assert bench.body.pose.x == pytest.approx(0.81, abs=0.01)


def test_unknown_floor_is_crossed_only_if_there_is_no_other_way(tmp_path):
    pixels = office()
    pixels[5:35, 60:62] = 205
    grid = read_world(write_map(tmp_path, pixels)).map
    assert min(y for _, y in grid.path((0, 1), EAST.point, [])) < -0.5
    pixels[35:, 60:62] = 0
    grid = read_world(write_map(tmp_path, pixels)).map
    assert grid.path((0, 1), EAST.point, []) == [(0, 1), EAST.point]


@pytest.mark.parametrize("delay", [0, 4])
def test_the_robot_touches_nothing_among_clutter(tmp_path, delay):
    pixels, chance, reached = office(), random.Random(delay), 0
    for _ in range(12):
        pixels[chance.randrange(80), chance.randrange(120)] = 0
    bench = Bench(delay=delay, world=read_world(write_map(tmp_path, pixels)))
    for _ in range(30):
        bench.body.battery = 1.0
        goal = Pose(chance.uniform(-1.6, 3.6), chance.uniform(-1.6, 1.6), chance.uniform(-3, 3))
        try:
            bench.go(goal)
        except TaskError as error:
            assert error.code in (206, 208)
        reached += math.dist(bench.body.pose.point, goal.point) < 0.02
    assert reached >= 12
    assert bench.referee.counts()["wall_contacts"] == 0


def test_rectangles_cover_each_cell_once():
    mask = np.random.default_rng(1).random((30, 30)) < 0.7
    covered = np.zeros(mask.shape, int)
    for bottom, left, top, right in rectangles(mask):
        covered[bottom:top, left:right] += 1
    assert np.array_equal(covered, mask)
    assert rectangles(np.ones((3, 4), bool)).tolist() == [[0, 0, 3, 4]]
