"""What `check` can say about a literal target, given the configuration's places."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from bt_mission.engine.errors import suggest
from bt_mission.engine.node import Surroundings
from bt_mission.ros.messages.poses import Pose2D
from bt_mission.skills.places import Places
from bt_mission.treefile.problems import quoted

# A full turn, as people round it.
_MOST_RADIANS = 6.3


def name_doubts(name: str, around: Surroundings) -> Iterator[str]:
    places = around.settings.get(Places)
    if places is None or name.removeprefix("@") in around.written_keys():
        return
    if name in places:
        yield from _yaw_doubts(places[name].yaw, f"the yaw of the place {quoted(name)}")
        return
    listing = f" The places are: {', '.join(list(places)[:20])}." if places else ""
    hint = suggest(name, [*places, *around.written_keys()]) or listing or " Add it to 'places'."
    yield f"{quoted(name)} is neither a configured place nor a key that is written.{hint}"


def pose_doubts(target: Any) -> Iterator[str]:
    with suppress(ValueError):  # What is no pose is an error, and reported as such.
        yield from _yaw_doubts(Pose2D.of(target).yaw, "the yaw")


def _yaw_doubts(yaw: float, title: str) -> Iterator[str]:
    if abs(yaw) > _MOST_RADIANS:
        yield in_degrees(yaw, title)


def in_degrees(angle: float, title: str) -> str:
    radians = f"{math.radians(angle):.3g}"
    return f"{title} is {angle:g}, which looks like degrees. In radians that is {radians}."
