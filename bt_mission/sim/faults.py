"""Faults of a simulated robot: what each does, how it passes, and the random ones."""

import math
import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any, Protocol

from bt_mission.engine.errors import InputError, suggest
from bt_mission.messages.poses import Pose2D
from bt_mission.protocol.faults import Block, Clear, Drop, Fault, Freeze, Kill, Outage, Sag, Shove
from bt_mission.sim.body import CUBE_SIZE, MAX_GAP, REACH, TURNING_RADIUS, Body, touches
from bt_mission.sim.geometry import Capsule, Point, Pose
from bt_mission.sim.navigation import TURNING_ROOM, Planner
from bt_mission.sim.referee import Referee
from bt_mission.sim.world import World

# From the robot's middle to a new obstacle: at least enough to brake and turn, and as a rule.
_BRAKING_ROOM, _BLOCK_AHEAD = TURNING_ROOM + 0.2, 0.9
# Where a load may fall, from the robot's middle: clear of the robot even if that turns.
_FALLS = ((0.0, 0.32), (0.0, -0.32), (-0.32, 0.0))
_SHOVE_ANGLES = [
    side * step * math.pi / 8 for step in (4, 5, 3, 6, 2, 7, 1, 8, 0) for side in (1, -1)
]
_PROBE_STEP = 0.05


class Process(Protocol):
    """Servers that die or hang together."""

    def freeze(self) -> None: ...

    def kill(self) -> None: ...

    def restore(self) -> None: ...


@dataclass
class _Lasting:
    """A fault that has yet to pass. `undo` says whether it could, and else is called again."""

    number: int
    fault: Block | Drop | Sag | Outage
    text: str
    undo: Callable[[], bool]
    is_mended: Callable[[], bool]
    due: float


class Faults:
    """Gives one robot its faults, and lets them pass. `route` gives the way that it is on."""

    def __init__(
        self,
        body: Body,
        world: World,
        referee: Referee,
        processes: Mapping[str, Process],
        route: Callable[[], Sequence[Pose]],
        log: Callable[[str], object],
    ) -> None:
        self._body = body
        self._world = world
        self._referee = referee
        self._processes = processes
        self._route = route
        self._log = log
        self._lasting: list[_Lasting] = []

    @property
    def has_outage(self) -> bool:
        return any(isinstance(each.fault, Outage) for each in self._lasting)

    def state(self) -> list[dict[str, Any]]:
        """The faults that still last, for `sim/state`."""
        return [
            {"number": each.number, "kind": _kind(each.fault), "text": each.text}
            for each in self._lasting
        ]

    def inject(self, fault: Fault) -> str:
        """Let it happen now, and say what did. Raises InputError if it cannot."""
        match fault:
            case Block():
                return self._block(fault)
            case Drop():
                return self._drop(fault)
            case Shove():
                return self._shove(fault)
            case Sag():
                return self._sag(fault)
            case Outage():
                return self._take_down(fault)
            case Clear():
                return self._clear()

    def update(self) -> None:
        """Let those pass whose time is over. Raises InputError if Gazebo does not obey."""
        for each in list(self._lasting):
            if each.is_mended() or (self._now(each.fault) >= each.due and each.undo()):
                self._lasting.remove(each)
                self._referee.note("passed", fault=each.number)
                self._log(f"The fault '{_kind(each.fault)}' has passed.")

    def _clear(self) -> str:
        count = len(self._lasting)
        for each in self._lasting:
            each.due = -math.inf
        self.update()
        text = f"Faults that have passed: {count - len(self._lasting)}."
        if self._lasting:
            text += " The dropped load is put back once the robot has left its place."
        return text

    def _block(self, fault: Block) -> str:
        body, radius = self._body, fault.size / 2
        point = self._pose_of(fault.at).point if fault.at else self._ahead(_BLOCK_AHEAD + radius)
        obstacle = Capsule(point, point, radius)
        if obstacle.distance(body.pose.point) < _BRAKING_ROOM:
            raise InputError(f"the robot is too near {_words(point)} for an obstacle there")
        for name, cube in body.objects.items():
            if obstacle.distance(cube.point) < CUBE_SIZE:
                raise InputError(f"an obstacle at {_words(point)} would stand on '{name}'")
        if obstacle in body.obstacles:
            raise InputError(f"there is an obstacle at {_words(point)} already")
        body.add_obstacle(obstacle)

        def undo() -> bool:
            body.remove_obstacle(obstacle)
            return True

        text = f"An obstacle stands at {_words(point)}."
        self._last(self._note(fault, text, at=_rounded(point)), fault, text, undo)
        return text

    def _drop(self, fault: Drop) -> str:
        body, referee = self._body, self._referee
        referee.observe()
        name = referee.load
        if name is None:
            raise InputError("the robot holds nothing")
        origin, planner = referee.taken_from[name], self._planner()
        point = max(map(body.pose.to_world, _FALLS), key=lambda to: self._least_room(planner, to))
        body.move_object(name, Pose(*point, body.pose.yaw))
        text = f"'{name}' has fallen to the floor at {_words(point)}."
        number = self._note(fault, text)
        referee.note_dropped(name, point, number)

        def undo() -> bool:
            grasp = self._planner(without=name).free_spot(origin.ahead(-REACH))
            spot = grasp.ahead(REACH)
            is_covered = any(each.distance(spot.point) < CUBE_SIZE for each in body.obstacles)
            if is_covered or math.dist(spot.point, body.pose.point) < TURNING_RADIUS + CUBE_SIZE:
                return False
            body.move_object(name, spot)
            referee.note_moved(name, spot.point)
            return True

        self._last(number, fault, text, undo, lambda: referee.taken_from.get(name) is not origin)
        return text

    def _shove(self, fault: Shove) -> str:
        body = self._body
        pose = self._pose_of(fault.to) if fault.to else self._aside(fault.distance)
        cubes = (cube for name, cube in body.objects.items() if name != body.holding)
        solids = [*body.obstacles, *(Capsule(c.point, c.point, CUBE_SIZE / 2) for c in cubes)]
        if not self._world.fits(pose) or any(touches(pose, MAX_GAP, each) for each in solids):
            raise InputError(f"there is no room for the robot at {_words(pose.point)}")
        text = f"The robot was shoved from {_words(body.pose.point)} to {_words(pose.point)}."
        body.move_robot(pose)
        self._note(fault, text, to=_rounded(pose))
        return text

    def _sag(self, fault: Sag) -> str:
        body, before = self._body, self._body.battery
        if fault.level >= before:
            raise InputError(
                f"the battery is at {before:.0%}, so it cannot sag to {fault.level:.0%}"
            )
        body.set_battery(fault.level)

        def undo() -> bool:
            body.set_battery(before)
            return True

        text = f"The battery has sagged from {before:.0%} to {fault.level:.0%}."
        self._last(self._note(fault, text), fault, text, undo, lambda: body.battery >= before)
        return text

    def _take_down(self, fault: Outage) -> str:
        for each in self._lasting:
            if isinstance(each.fault, Outage) and each.fault.server == fault.server:
                raise InputError(f"the {fault.server} server is down already. Clear that first")
        process = self._processes[fault.server]
        if isinstance(fault, Kill):
            process.kill()
            text = f"The {fault.server} server has died."
        else:
            process.freeze()
            text = f"The {fault.server} server has frozen."

        def undo() -> bool:
            process.restore()
            return True

        self._last(self._note(fault, text), fault, text, undo)
        return text

    def _note(self, fault: Fault, text: str, **resolved: Any) -> int:
        self._log(f"Fault: {text}")
        return self._referee.note("fault", kind=_kind(fault), **asdict(fault) | resolved, text=text)

    def _last(
        self,
        number: int,
        fault: Block | Drop | Sag | Outage,
        text: str,
        undo: Callable[[], bool],
        is_mended: Callable[[], bool] = lambda: False,
    ) -> None:
        due = self._now(fault) + (fault.seconds or math.inf)
        self._lasting.append(_Lasting(number, fault, text, undo, is_mended, due))

    def _now(self, fault: Fault) -> float:
        return time.monotonic() if isinstance(fault, Outage) else self._body.time

    def _pose_of(self, text: str) -> Pose:
        places = self._world.named_places
        if text in places:
            return places[text]
        if ";" not in text:
            hint = suggest(text, places) or f" Give x;y, or one of: {', '.join(places)}."
            raise InputError(f"the simulator knows no place {text!r}.{hint}")
        try:
            given = Pose2D.of(text)
        except ValueError as error:
            raise InputError(str(error)) from None
        pose = Pose(given.x, given.y, given.yaw)
        if not self._world.contains(pose):
            raise InputError(f"{_words(pose.point)} lies outside the world")
        return pose

    def _ahead(self, distance: float) -> Point:
        """The first point of the robot's way that is so far from it, or else the way's end."""
        pose = self._body.pose
        way = [each.point for each in self._route()]
        if not way:
            way = [pose.point, pose.ahead(distance).point]
            if self._least_room(self._planner(), way[-1]) < _PROBE_STEP:
                raise InputError("there is no free floor ahead of the robot. Say where to block")
        points = (point for a, b in pairwise(way) for point in _between(a, b))
        return next((each for each in points if math.dist(each, pose.point) >= distance), way[-1])

    def _aside(self, distance: float) -> Pose:
        pose, planner = self._body.pose, self._planner()
        for angle in _SHOVE_ANGLES:
            point = pose.to_world((distance * math.cos(angle), distance * math.sin(angle)))
            has_room = self._world.contains(Pose(*point)) and planner.room(point) >= TURNING_ROOM
            if has_room and self._least_room(planner, point) > _PROBE_STEP:
                return Pose(*point, pose.yaw)
        raise InputError(f"there is no room for the robot {distance:g} m aside")

    def _least_room(self, planner: Planner, to: Point) -> float:
        """How near a solid comes to the straight way from the robot to a point."""
        return min(map(planner.room, _between(self._body.pose.point, to)))

    def _planner(self, without: str = "") -> Planner:
        body = self._body
        cubes = [cube for name, cube in body.objects.items() if name not in (body.holding, without)]
        return Planner(self._world, cubes, MAX_GAP, body.obstacles)


class RandomFaults:
    """Faults at random, about one in each `interval` of simulated seconds of work. All pass."""

    def __init__(self, seed: str, interval: float) -> None:
        self._chance = random.Random(seed)
        self._interval = interval
        self._left = self._pause()

    def advance(self, seconds: float, faults: Faults) -> None:
        """Count so many seconds of work, and inject the fault that is due."""
        # An outage lasts real seconds. At a high speed, other faults would pile up during it.
        if faults.has_outage:
            return
        self._left -= seconds
        if self._left > 0:
            return
        self._left = self._pause()
        for fault in self._candidates():
            with suppress(InputError):
                faults.inject(fault)
                return

    def _pause(self) -> float:
        return self._interval * self._chance.uniform(0.2, 1.8)

    def _candidates(self) -> list[Fault]:
        """One of each kind, shuffled. Not each is possible at any time."""
        chance = self._chance

        def between(least: float, most: float) -> float:
            return round(chance.uniform(least, most), 2)

        outage = Kill if chance.random() < 0.5 else Freeze
        faults: list[Fault] = [
            Block(size=between(0.4, 1.2), seconds=between(10, 60)),
            Drop(seconds=between(10, 60)),
            Shove(distance=between(0.6, 1.5)),
            Sag(level=between(0.18, 0.28), seconds=between(30, 90)),
            outage("navigation" if chance.random() < 0.7 else "gripper", between(1, 6)),
        ]
        chance.shuffle(faults)
        return faults


def _between(a: Point, b: Point) -> Iterator[Point]:
    steps = max(1, math.ceil(math.dist(a, b) / _PROBE_STEP))
    for step in range(1, steps + 1):
        yield a[0] + (b[0] - a[0]) * step / steps, a[1] + (b[1] - a[1]) * step / steps


def _kind(fault: Fault) -> str:
    return type(fault).__name__.lower()


def _rounded(numbers: Sequence[float]) -> list[float]:
    return [round(number, 3) for number in numbers]


def _words(point: Point) -> str:
    return f"({point[0]:.2f}, {point[1]:.2f})"
