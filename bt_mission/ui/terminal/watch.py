"""`bt-mission watch`: one robot's tree, or a line for each of several."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing

from rich.text import Text

from bt_mission.client.robot import Robot, find_robots
from bt_mission.engine.errors import suggest
from bt_mission.ui.terminal.following import Follower
from bt_mission.ui.terminal.keyboard import Keyboard
from bt_mission.ui.terminal.narration import Narrator
from bt_mission.ui.terminal.pictures import mission_picture, overview
from bt_mission.ui.terminal.screen import Screen

_FRAME_SECONDS = 0.1
_DISCOVERY_SECONDS = 1.0


class Watch:
    def __init__(self, names: Sequence[str]) -> None:
        """Without names, every robot in ROS's namespace is followed, also one that comes later."""
        self._screen = Screen()
        self._narrator = Narrator(self._screen.say)
        self._follower = Follower("mission_watch", self._narrate)
        self._fleet = self._follower.fleet
        self._parent = self._follower.node.get_namespace().rstrip("/")
        self._named = bool(names)
        self._on_graph: list[str] = []
        self._hint = ""
        for name in names:
            self._fleet.follow(name)

    def run(self, interrupted: Callable[[], object]) -> None:
        screen = self._screen
        discover_at = time.monotonic() + _DISCOVERY_SECONDS
        keyboard = Keyboard(wanted=screen.interactive)
        with closing(self._follower), closing(keyboard), screen.drawing():
            while not interrupted() and "q" not in keyboard.keys(_FRAME_SECONDS):
                if time.monotonic() >= discover_at:
                    discover_at = time.monotonic() + _DISCOVERY_SECONDS
                    self._discover()
                self._follower.read()
                if screen.interactive:
                    screen.draw(self._picture())
                for robot in self._fleet.robots.values():
                    self._narrate(robot)

    def _discover(self) -> None:
        self._on_graph = find_robots(self._follower.node)
        for name in () if self._named else self._on_graph:
            if f"{name}/".startswith(f"{self._parent}/"):
                self._fleet.follow(name)
        for robot in self._fleet.robots.values():
            robot.watch_values(self._screen.interactive and len(self._fleet.robots) == 1)
        hint = self._whom_it_waits_for()
        if hint and hint != self._hint and not self._screen.interactive:
            print(hint, file=sys.stderr, flush=True)
        self._hint = hint

    def _whom_it_waits_for(self) -> str:
        domain = f"ROS domain {os.environ.get('ROS_DOMAIN_ID') or 0}"
        if not self._fleet.robots:
            return f"Waiting for a mission node in {domain}."
        for name, robot in self._fleet.robots.items():
            if robot.status is None and robot.malformed:
                return f"The mission node of {name} is there, but {robot.summary.activity}."
            if robot.status is None and name not in self._on_graph:
                others = [other for other in self._on_graph if other not in self._fleet.robots]
                return f"Waiting for the mission node of {name} in {domain}.{suggest(name, others)}"
        return ""

    def _picture(self) -> list[Text]:
        robots = [robot.summary for robot in self._fleet.robots.values()]
        hint = self._screen.wrapped(Text(self._hint, "yellow")) if self._hint else []
        if len(robots) > 1:
            return [*overview(robots, self._screen.height - len(hint)), *hint]
        if not robots or robots[0].status is None:
            return hint or [Text("Looking for mission nodes ...", "dim")]
        values = self._fleet.robots[robots[0].name].values
        return mission_picture(self._screen, robots[0], values=values.entries)

    def _narrate(self, robot: Robot) -> None:
        if not self._screen.interactive:
            self._narrator.tell(robot.summary, in_fleet=len(self._fleet.robots) > 1)
