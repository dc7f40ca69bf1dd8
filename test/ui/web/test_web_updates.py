"""Which changes go to a page at once, and which wait for its beat."""

import asyncio
import time

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from bt_mission.ui.web.updates import CROWD, Change, ChangeDetector, Updates

PARTS = {
    "robot": {"state": "running", "activity": "2 m to go", "battery": 0.5, "questions": ()},
    "pose": {"at": [0, 0, 0], "live": True},
}


@pytest.mark.parametrize(
    ("part", "edit", "fleet_size", "can_wait"),
    [
        ("robot", {"activity": "1 m to go", "battery": 0.4}, 2, True),
        ("robot", {"activity": "", "state": "silent"}, 25, False),
        ("robot", {"questions": ("Go?",)}, 25, False),
        ("pose", {"at": [1, 0, 0]}, CROWD, False),
        ("pose", {"at": [1, 0, 0]}, CROWD + 1, True),
        ("pose", {"live": False}, CROWD + 1, False),
    ],
)
def test_only_routine_changes_can_wait(part, edit, fleet_size, can_wait):
    detector = ChangeDetector()
    assert [change.can_wait for change in detector.of("/a", PARTS, fleet_size)] == [False, False]
    [change] = detector.of("/a", {**PARTS, part: {**PARTS[part], **edit}}, fleet_size)
    assert (change.part, change.can_wait) == (part, can_wait)


def test_a_part_that_is_no_longer_followed_is_taken_back_once():
    detector = ChangeDetector()
    detector.of("/a", {**PARTS, "route": []}, 1)
    assert detector.of("/a", PARTS, 1) == [Change("/a", "route", None)]
    assert detector.of("/a", PARTS, 1) == []


def test_what_can_wait_comes_with_the_beat_unless_its_robot_is_watched():
    async def follow():
        updates, app, began = Updates(), web.Application(), time.monotonic()
        app.add_routes([web.get("/", updates.serve)])
        updates.take([Change("/a", "queue", "0")], began)
        async with TestClient(TestServer(app)) as client, client.ws_connect("/") as socket:

            async def next_after(changes, now):
                updates.take(changes, now)
                update = await socket.receive_json(timeout=60)
                await socket.send_json({"watch": "/a"})
                return update

            assert await next_after([], began) == {}
            assert await next_after([], began) == {"/a": {"queue": 0}}
            steps = [Change(robot, "pose", "1", can_wait=True) for robot in ("/a", "/b")]
            assert await next_after(steps, began) == {"/a": {"pose": 1}}
            assert await next_after([Change("/c", "robot", "2")], began) == {"/c": {"robot": 2}}
            assert await next_after([], time.monotonic() + 1) == {"/b": {"pose": 1}}

    asyncio.run(follow())
