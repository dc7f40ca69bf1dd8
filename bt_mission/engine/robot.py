"""What a tree knows of its robot: where it is, and what it holds.

Leaves declare how they change the two, and `engine/step.py` keeps them up to date.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

Pose = tuple[float, float, float, str]
"""x, y, yaw and frame."""

MOVED_METRES = 0.5
"""A robot that is further than this from where it stopped has been moved."""

# What a leaf's `bt_motion` can be.
TO_POSE, ERRAND, RELATIVE, STAYS = "to_pose", "errand", "relative", "none"
# The robot moves after the leaf has ended, as for a published velocity. So it gives no place.
UNTRACKED = "untracked"
MOTIONS = (TO_POSE, ERRAND, RELATIVE, UNTRACKED, STAYS)

# What a place's `doubt` can be. Its drive has set off and not arrived:
UNREACHED = "unreached"
# The same, and a state that holds the drive has succeeded all the same:
PASSED_OVER = "passed over"
# The robot may not have stood still yet, so it can end some way off:
BRAKING = "braking"

DRIVING_BACK = "driving back to"

# So that what a run has left fits a message, with the load at its end.
_MOST_PROBLEMS, _MAX_PROBLEM = 3, 500

# Two goals that differ by less are one place.
_SAME_METRES = 0.05
_SAME_RADIANS = 0.1


def distance(first: Pose, second: Pose) -> float:
    """Metres between two poses. Infinite if their frames differ."""
    return math.dist(first[:2], second[:2]) if first[3] == second[3] else math.inf


def pose_text(pose: Pose) -> str:
    return f"({pose[0]:.2f}, {pose[1]:.2f})"


class Place(NamedTuple):
    """Where a motion ended."""

    name: str
    # The leaf that drove there, by its position in document order.
    leaf: int = -1
    pose: Pose | None = None
    # Of a drive that names no pose: its type and inputs as the codec's text, to run it again.
    inputs: str = ""
    # Empty if the robot has stood there.
    doubt: str = ""

    @classmethod
    def of(cls, stored: Any) -> Place | None:
        """The place that was stored as JSON."""
        if stored is None:
            return None
        place = cls(*stored)
        return place._replace(pose=_pose(place.pose))

    def is_same(self, other: Place | None) -> bool:
        """Whether a robot that is at one of the two is at the other."""
        if other is None:
            return False
        if self.pose and other.pose:
            turn = abs(math.remainder(self.pose[2] - other.pose[2], math.tau))
            return distance(self.pose, other.pose) < _SAME_METRES and turn < _SAME_RADIANS
        if self.inputs:
            return self.inputs == other.inputs
        return self == other


def reached(place: Place | None) -> Place | None:
    """The place, or None if it only stands for a drive that has not arrived."""
    return None if place is None or place.doubt in (UNREACHED, PASSED_OVER) else place


class Load(NamedTuple):
    """What the robot has taken, and not yet let go."""

    # What holds it, such as "gripper" or "lift".
    holder: str
    origin: Place | None = None
    # The leaf that took it, or the largest branch around that leaf which has succeeded since.
    taker: int = -1
    # False until the grasp has succeeded.
    is_certain: bool = False
    # The work that took it was broken off, and has started again from its top.
    is_left_over: bool = False
    # Where it was found to be gone, in words; empty while it is held.
    lost: str = ""
    lost_at: Place | None = None
    is_loss_reported: bool = False

    @classmethod
    def of(cls, stored: Any) -> Load:
        """The load that was stored as JSON."""
        load = cls(*stored)
        return load._replace(origin=Place.of(load.origin), lost_at=Place.of(load.lost_at))

    @property
    def is_handed_over(self) -> bool:
        """Whether an earlier run took it."""
        return self.taker < 0

    def handed_over(self) -> Load:
        """The load as another tree can know it."""
        origin = self.origin and Place(self.origin.name, pose=self.origin.pose)
        return Load(self.holder, origin, is_certain=self.is_certain)

    def __str__(self) -> str:
        origin = f" from '{self.origin.name}'" if self.origin else ""
        holder = "" if self.holder == "gripper" else f" on its {self.holder}"
        return f"a load{origin}{holder}"


def loads_text(loads: Sequence[Load]) -> str:
    """Such as "a load from 'pharmacy'". Empty for none."""
    return " and ".join(map(str, loads))


def what_is_left(failed_cleanups: Sequence[str], loads: Sequence[Load]) -> str:
    """What a run has left for a person to deal with, in words. Empty if nothing."""
    parts = [problem[:_MAX_PROBLEM] for problem in failed_cleanups[:_MOST_PROBLEMS]]
    if loads:
        verb = "still carries" if all(load.is_certain for load in loads) else "may still carry"
        parts.append(f"the robot {verb} {loads_text(loads)}")
    return "; ".join(parts)


class BranchState(NamedTuple):
    """A branch's part of a snapshot."""

    node: int
    phase: str
    start: Place | None
    place: Place | None


class RobotState(NamedTuple):
    """The robot's part of a snapshot. Nodes are positions in document order."""

    place: Place | None = None
    stopped_at: Pose | None = None
    loads: tuple[Load, ...] = ()
    last_motion: int | None = None
    missed_by: int | None = None
    branches: tuple[BranchState, ...] = ()
    # Each step that waits for the robot, and whether it had started.
    waiting: tuple[tuple[int, bool], ...] = ()

    @classmethod
    def of(cls, stored: Any) -> RobotState:
        """The state that was stored as JSON."""
        state = cls(*stored)
        return state._replace(
            place=Place.of(state.place),
            stopped_at=_pose(state.stopped_at),
            loads=tuple(map(Load.of, state.loads)),
            branches=tuple(
                BranchState(node, phase, Place.of(start), Place.of(place))
                for node, phase, start, place in state.branches
            ),
            waiting=tuple((node, had_started) for node, had_started in state.waiting),
        )


def _pose(stored: Any) -> Pose | None:
    return None if stored is None else (stored[0], stored[1], stored[2], stored[3])


class Robot:
    """Where a tree's robot is, and what it holds."""

    def __init__(self) -> None:
        # None before the first motion, during one, and after one that did not arrive.
        self.place: Place | None = None
        # Its measured pose on arriving, which differs from the goal by the planner's tolerance.
        self.stopped_at: Pose | None = None
        # The leaf that moved it last; None if this run has not moved it.
        self.last_motion: int | None = None
        # The step that has failed because the robot was not at its place, or the branch around it.
        self.missed_by: int | None = None
        # By holder. A lost load stays until it is released or replaced, so that the release fails.
        self.taken: dict[str, Load] = {}
        # In words, where it has released its last load. It is only told, so no snapshot has it.
        self.set_down = ""

    @property
    def loads(self) -> list[Load]:
        """What it holds now, or may hold after a halted grasp."""
        return [load for load in self.taken.values() if not load.lost]

    def take_over(self, loads: Iterable[Load]) -> None:
        """Hold what another run has left. What this one knows of a holder, as a loss, stands."""
        for load in loads:
            self.taken.setdefault(load.holder, load.handed_over())

    def let_go(self, holder: str) -> None:
        """Note that a holder is empty."""
        self.taken.pop(holder, None)

    def release(self, holder: str) -> None:
        """Note that a holder has been opened, and has put down what it still had."""
        load = self.taken.pop(holder, None)
        if load is None or not load.is_certain or load.lost or self.place is None:
            return
        if self.place.is_same(load.origin):
            self.set_down = "the load was put back"
        else:
            self.set_down = f"the load was put down at '{self.place.name}'"

    def leave(self) -> None:
        """Note that the robot is no longer where it was, as when another job gets it."""
        self.place = self.stopped_at = None

    def arrive(self, place: Place, measured: Pose | None) -> None:
        self.place, self.stopped_at, self.missed_by = place, measured, None

    def is_moved(self, measured: Pose | None) -> bool:
        """Whether a robot with this pose is no longer at the place where it stopped."""
        if self.place is None or measured is None or self.place.doubt:
            return False
        if self.stopped_at is None or self.stopped_at[3] != measured[3]:
            self.stopped_at = measured
        # The pose on arriving may have been an old one, so the goal counts too.
        known = filter(None, (self.stopped_at, self.place.pose))
        return all(distance(pose, measured) > MOVED_METRES for pose in known)
