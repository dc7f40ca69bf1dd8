"""Moves a body's fingers. The lift follows: down before a release, up after a grasp."""

from collections.abc import Callable, Iterator

from bt_mission.sim.body import LIFT_HEIGHT, MAX_GAP, Body

_TOLERANCE = 0.003
_STALL_TIME, _STALL_DISTANCE = 0.4, 0.001


class Grip:
    """One gripper goal: it ends when the fingers are `gap` apart or have stalled."""

    def __init__(self, body: Body, gap: float) -> None:
        self._body = body
        self._gap = gap
        self._fingers_are_moving = False
        self.stalled = False

    @property
    def reached(self) -> bool:
        return abs(self._body.gap - self._gap) <= _TOLERANCE

    def run(self) -> Iterator[None]:
        body = self._body
        if not body.holding or self._gap > body.gap:
            yield from self._lift_to(0.0)
        body.move_fingers(min(max(self._gap, 0.0), MAX_GAP))
        self._fingers_are_moving = True
        yield from self._until_settled(lambda: body.gap, self._gap)
        self._fingers_are_moving = False
        self.stalled = not self.reached
        if body.holding:
            yield from self._lift_to(LIFT_HEIGHT)

    def halt(self) -> Iterator[None]:
        # Fingers that press on a cube go on pressing: a cancelled goal must not drop it.
        if self._fingers_are_moving and not self._body.holding:
            self._body.move_fingers(self._body.gap)
        yield from ()

    def _lift_to(self, height: float) -> Iterator[None]:
        self._body.move_lift(height)
        yield from self._until_settled(lambda: self._body.lift, height)

    def _until_settled(self, read: Callable[[], float], target: float) -> Iterator[None]:
        since, then = self._body.time, read()
        while abs(read() - target) > _TOLERANCE and self._body.time - since < _STALL_TIME:
            yield
            if abs(read() - then) > _STALL_DISTANCE:
                since, then = self._body.time, read()
