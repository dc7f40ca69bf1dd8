"""The simulator's own account of what the robot has done."""

import math
from typing import Any

from bt_mission.sim.body import Body, touches
from bt_mission.sim.world import World

_CONTACT_DISTANCE = 0.003
_SMALLEST_RECHARGE = 0.02


class Referee:
    """Counts deliveries, recharges and wall contacts from a body's true state."""

    def __init__(self, body: Body, world: World) -> None:
        self._body = body
        self._world = world
        self._recharges = 0
        self._wall_contacts = 0
        self._touching = False
        self._lowest_charge = body.battery
        self._checked_pose = body.pose

    def observe(self) -> None:
        """Call once a control period."""
        body = self._body
        if body.pose != self._checked_pose:
            self._checked_pose = body.pose
            touching = any(
                touches(body.pose, body.gap, wall, _CONTACT_DISTANCE) for wall in self._world.walls
            )
            self._wall_contacts += touching and not self._touching
            self._touching = touching
        if not self._world.at_dock(body.pose):
            self._lowest_charge = body.battery
        elif body.battery > self._lowest_charge + _SMALLEST_RECHARGE:
            self._recharges += 1
            self._lowest_charge = math.inf  # one recharge a visit

    def counts(self) -> dict[str, Any]:
        body = self._body
        lying = (cube for name, cube in body.objects.items() if name != body.holding)
        return {
            "holding": body.holding,
            "delivered": sum(map(self._world.at_drop_off, lying)),
            "total": len(body.objects),
            "recharges": self._recharges,
            "wall_contacts": self._wall_contacts,
        }

    def state(self) -> dict[str, Any]:
        """The content of `sim/state`."""
        body = self._body
        return {
            "version": 1,
            "time": round(body.time, 3),
            "pose": [round(value, 4) for value in body.pose],
            "speed": round(abs(body.velocity.linear), 4),
            "battery": round(body.battery, 4),
            "objects": {n: [round(c.x, 4), round(c.y, 4)] for n, c in body.objects.items()},
            **self.counts(),
        }
