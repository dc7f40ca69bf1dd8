"""Holds what a robot says of a job against what the simulator saw it do."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from bt_mission.engine.robot import MOVED_METRES
from bt_mission.sim.body import REACH

POSTS = ("post_1", "post_2", "post_3")
FALSE_SUCCESS, WRONG_PLACE, RUN_TWICE = (
    "false successes",
    "loads let go in the wrong place",
    "twice",
)
SHOVED = "shoved"
_AT_THE_PLACE = MOVED_METRES + REACH


@dataclass
class Order:
    """A job, and all that the simulator saw of its item. No other open job has that item."""

    id: str
    # An object's name, or "round".
    item: str
    to: str = ""
    # What the ward says when it is asked; empty if nobody is there.
    answer: str = ""
    was_accepted: bool = False
    cancel_at: float = math.inf
    state: str = ""
    reason: str = ""
    # What happened to its item, and the shoves of its robot.
    events: list[dict] = field(default_factory=list)
    # The posts at which its robot has stopped, in order.
    visits: list[str] = field(default_factory=list)


def faults_of(order: Order, places: Mapping[str, list[float]], reaction: float) -> Iterator[str]:
    """What went wrong in a job that has ended.

    No robot can keep a load if it is shoved within `reaction` seconds before its fingers open.
    That is SHOVED, provided that the job does not succeed.
    """
    if order.item == "round":
        reached = 0
        for post in order.visits:
            reached += post == POSTS[reached % len(POSTS)]
        times_done = reached // len(POSTS)
    else:
        times_done, origin, shoved_at = 0, None, -math.inf
        for event in order.events:
            if event["event"] == "fault":
                shoved_at = event["time"]
                continue
            is_at_ward = _is_near(event["at"], places[order.to])
            if event["event"] == "taken":
                origin = event["at"]
            elif event["event"] == "dropped" and event["fault"] is not None:
                # Someone has taken it from the robot. At the ward, that is a delivery.
                times_done += is_at_ward and order.state == "succeeded"
            elif event["event"] != "moved":
                if is_at_ward and order.was_accepted:
                    times_done += 1
                elif origin is None or not _is_near(event["at"], origin):
                    was_shoved = event["time"] - shoved_at <= reaction
                    yield SHOVED if was_shoved and order.state != "succeeded" else WRONG_PLACE
    if order.state == "succeeded" and not times_done:
        yield FALSE_SUCCESS
    if times_done > 1:
        yield RUN_TWICE


def _is_near(point: list[float], place: list[float]) -> bool:
    return math.dist(point[:2], place[:2]) <= _AT_THE_PLACE
