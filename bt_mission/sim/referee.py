"""The simulator's own account of a robot, by which a mission is judged."""

import math
from collections import Counter, deque
from typing import Any

from bt_mission.sim.body import CUBE_SIZE, Body, touches
from bt_mission.sim.geometry import Point, Pose
from bt_mission.sim.world import World

_CONTACT_DISTANCE = 0.003
_SMALLEST_RECHARGE = 0.02
_LATEST_EVENTS = 100
_VISIT_DISTANCE = 0.35


class Referee:
    """Counts deliveries, recharges and wall contacts, and notes what happens to each object.

    It looks only at the body's true state.
    """

    def __init__(self, body: Body, world: World) -> None:
        self.event_count = 0
        # Where each object lay when the robot took it last. A move by hand removes the entry.
        self.taken_from: dict[str, Pose] = {}
        self._body = body
        self._world = world
        self._events: deque[dict[str, Any]] = deque(maxlen=_LATEST_EVENTS)
        self._totals: Counter[str] = Counter()
        self._recharges = 0
        self._wall_contacts = 0
        self._touching = False
        self._lowest_charge = body.battery
        self._checked_pose = body.pose
        self._visits: Counter[str] = Counter()
        # The places at which it last stood still, and where exactly that was.
        self._visited: set[str] = set()
        self._rested_at: Pose | None = None
        self._holding: str | None = None
        # The load whose leaving is noted already. Gazebo shows it a little later.
        self._gone: str | None = None

    @property
    def load(self) -> str | None:
        """The object in the gripper, unless it is on its way out."""
        return None if self._holding == self._gone else self._holding

    def observe(self) -> None:
        """Call once a control period, and before an object is moved by hand."""
        body = self._body
        if body.pose != self._checked_pose:
            self._observe_contact()
        if body.velocity.at_rest and body.pose != self._rested_at:
            self._observe_rest()
        if body.holding != self._holding:
            self._observe_load()
        if not self._world.at_dock(body.pose):
            self._lowest_charge = body.battery
        elif body.battery > self._lowest_charge + _SMALLEST_RECHARGE:
            self._recharges += 1
            self._lowest_charge = math.inf  # one recharge a visit

    def note(self, event: str, **details: Any) -> int:
        """Add an event to the account, and give its number."""
        self.event_count += 1
        self._totals[event] += 1
        time = round(self._body.time, 3)
        self._events.append({"number": self.event_count, "time": time, "event": event, **details})
        return self.event_count

    def note_dropped(self, name: str, point: Point, fault: int) -> None:
        """The fault with this number has taken the load from the robot."""
        self._gone = name
        self._note_object("dropped", name, point, fault=fault)

    def note_moved(self, name: str, point: Point) -> None:
        """Someone other than the robot puts an object elsewhere."""
        if name == self._holding:
            self._gone = name
        self.taken_from.pop(name, None)
        self._note_object("moved", name, point)

    def counts(self) -> dict[str, Any]:
        body = self._body
        lying = (cube for name, cube in body.objects.items() if name != body.holding)
        return {
            "holding": body.holding,
            "delivered": sum(map(self._world.at_drop_off, lying)),
            "total": len(body.objects),
            "recharges": self._recharges,
            "wall_contacts": self._wall_contacts,
            "event_counts": dict(self._totals),
        }

    def state(self) -> dict[str, Any]:
        """The referee's part of `sim/state`."""
        body = self._body
        return {
            "version": 1,
            "time": round(body.time, 3),
            "pose": [round(value, 4) for value in body.pose],
            "speed": round(abs(body.velocity.linear), 4),
            "battery": round(body.battery, 4),
            "objects": {n: [round(c.x, 4), round(c.y, 4)] for n, c in body.objects.items()},
            **self.counts(),
            "visits": dict(self._visits),
            "events": list(self._events),
        }

    def _observe_contact(self) -> None:
        body = self._body
        self._checked_pose = body.pose
        solids = (*self._world.walls_near(body.pose.point), *body.obstacles)
        touching = any(touches(body.pose, body.gap, solid, _CONTACT_DISTANCE) for solid in solids)
        if touching and not self._touching:
            self._wall_contacts += 1
        self._touching = touching

    def _observe_rest(self) -> None:
        pose = self._rested_at = self._body.pose
        places = self._world.named_places.items()
        near = {name for name, at in places if math.dist(pose.point, at.point) <= _VISIT_DISTANCE}
        self._visits.update(near - self._visited)
        self._visited = near

    def _observe_load(self) -> None:
        body, before = self._body, self._holding
        if before is not None and before != self._gone:
            point = body.objects[before].point
            if body.wanted_gap >= CUBE_SIZE:
                self._note_object("released", before, point)
            else:
                self._note_object("dropped", before, point, fault=None)
        self._holding, self._gone = body.holding, None
        if body.holding is not None:
            cube = body.objects[body.holding]
            self.taken_from[body.holding] = cube._replace(yaw=body.pose.yaw)
            self._note_object("taken", body.holding, cube.point)

    def _note_object(self, event: str, name: str, point: Point, **details: Any) -> None:
        places = self._world.named_places
        distance, place = min((math.dist(point, at.point), each) for each, at in places.items())
        where = {"at": [round(value, 3) for value in point], "place": place}
        self.note(event, object=name, **where, distance=round(distance, 3), **details)
