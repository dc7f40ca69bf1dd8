"""`bt-mission watch`: one robot's tree, or a line for each of several."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing

from rich.text import Text

from bt_mission.client.connection import Connection
from bt_mission.client.robot import Robot, Robots
from bt_mission.engine.errors import suggest
from bt_mission.ui.terminal.narration import Narrator
from bt_mission.ui.terminal.pictures import mission_picture, overview
from bt_mission.ui.terminal.screen import Keyboard, Screen

_FRAME_SECONDS = 0.1
_DISCOVERY_SECONDS = 1.0


class Watch:
    """The loop of `bt-mission watch`."""

    def __init__(self, names: Sequence[str]) -> None:
        """Without names, every robot in ROS's namespace is followed, also one that comes later."""
        self._screen = Screen()
        self._narrator = Narrator(self._screen.say)
        self._connection = Connection("mission_watch")
        self._robots = Robots(self._connection, self._narrate)
        self._parent = self._connection.node.get_namespace().rstrip("/")
        self._named = bool(names)
        self._on_graph: list[str] = []
        self._hint = ""
        for name in names:
            self._robots.follow(name)

    def run(self, interrupted: Callable[[], object]) -> None:
        """Show the robots until `interrupted()`, or until q is pressed."""
        screen = self._screen
        discover_at = time.monotonic() + _DISCOVERY_SECONDS
        keyboard = Keyboard(wanted=screen.interactive)
        with closing(self._connection), closing(keyboard), screen.drawing():
            while not interrupted() and "q" not in keyboard.keys(_FRAME_SECONDS):
                if time.monotonic() >= discover_at:
                    discover_at = time.monotonic() + _DISCOVERY_SECONDS
                    self._discover()
                self._connection.serve()
                if screen.interactive:
                    screen.draw(self._picture())
                for robot in self._robots.by_name.values():
                    self._narrate(robot)

    def _discover(self) -> None:
        self._on_graph = self._connection.find_robots()
        for name in self._on_graph:
            if not self._named and f"{name}/".startswith(f"{self._parent}/"):
                self._robots.follow(name)
        for robot in self._robots.by_name.values():
            robot.watch_values(self._screen.interactive and len(self._robots.by_name) == 1)
        hint = self._whom_it_waits_for()
        if hint and hint != self._hint and not self._screen.interactive:
            print(hint, file=sys.stderr, flush=True)
        self._hint = hint

    def _whom_it_waits_for(self) -> str:
        domain = f"ROS domain {os.environ.get('ROS_DOMAIN_ID') or 0}"
        if not self._robots.by_name:
            return f"Waiting for a mission node in {domain}."
        for name, robot in self._robots.by_name.items():
            if robot.status is None and robot.malformed:
                return f"The mission node of {name} is there, but {robot.summary.activity}."
            if robot.status is None and name not in self._on_graph:
                others = [other for other in self._on_graph if other not in self._robots.by_name]
                return f"Waiting for the mission node of {name} in {domain}.{suggest(name, others)}"
        return ""

    def _picture(self) -> list[Text]:
        robots = [robot.summary for robot in self._robots.by_name.values()]
        hint = self._screen.wrapped(Text(self._hint, "yellow")) if self._hint else []
        if len(robots) > 1:
            return [*overview(robots, self._screen.height - len(hint)), *hint]
        if not robots or robots[0].status is None:
            return hint or [Text("Looking for mission nodes ...", "dim")]
        values = self._robots.by_name[robots[0].name].values
        return mission_picture(self._screen, robots[0], values=values.entries)

    def _narrate(self, robot: Robot) -> None:
        if not self._screen.interactive:
            self._narrator.tell(robot.summary, in_fleet=len(self._robots.by_name) > 1)
