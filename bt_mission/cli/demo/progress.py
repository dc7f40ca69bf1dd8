"""What the demo shows: each mission, beside the simulator's own account of its robot."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text

from bt_mission.client.connection import Connection
from bt_mission.client.robot import Robot, Robots
from bt_mission.history.transcript import timed
from bt_mission.protocol.wire import display_text
from bt_mission.ros.transport.qos import LATCHED
from bt_mission.ui.terminal.narration import Narrator
from bt_mission.ui.terminal.pictures import bar, mission_picture, overview
from bt_mission.ui.terminal.screen import Screen

_LOG_LINE = re.compile(r"\[(\w+)\] \[[\d.]+\] \[([^\]]*)\]: (.*)")
_LOG_STYLES = {"INFO": "dim", "WARN": "yellow", "ERROR": "red", "FATAL": "red"}
_LOW_BATTERY = 0.3


class Account(NamedTuple):
    """The simulator's own account of one robot, from `sim/state`."""

    time: float = 0.0
    delivered: int = 0
    total: int = 0
    recharges: int = 0
    wall_contacts: int = 0
    battery: float = 0.0
    holding: str | None = None
    event_counts: Mapping[str, int] = {}


class Progress:
    """Follows the missions and their robots, and draws or narrates them."""

    def __init__(self, screen: Screen) -> None:
        self.accounts: dict[str, Account] = {}
        self._screen = screen
        self._narrator = Narrator(screen.say)
        self.connection = Connection("mission_demo")
        self._robots = Robots(self.connection, self._narrate)

    def follow(self, namespaces: Sequence[str]) -> None:
        for namespace in namespaces:
            self._robots.follow(namespace)
            self.accounts[namespace] = Account()
            topic = f"{namespace.rstrip('/')}/sim/state"
            self.connection.listen(topic, partial(self._take_account, namespace), LATCHED)

    def update(self) -> None:
        self.connection.serve()
        if not self._screen.interactive:
            return
        robots = [robot.summary for robot in self._robots.by_name.values()]
        accounts = [self.accounts[robot.name] for robot in robots]
        if len(robots) == 1:
            self._screen.draw(mission_picture(self._screen, robots[0], [_gauges(accounts[0])]))
        else:
            self._screen.draw(overview(robots, self._screen.height, list(map(_cell, accounts))))

    def _narrate(self, robot: Robot) -> None:
        if not self._screen.interactive:
            self._narrator.tell(robot.summary, in_fleet=len(self.accounts) > 1)

    def _take_account(self, namespace: str, text: str) -> None:
        content = json.loads(text)
        account = Account(*(content[field] for field in Account._fields))
        status = self._robots.by_name[namespace].status
        delivered = account.delivered != self.accounts[namespace].delivered
        if delivered and status and len(self.accounts) == 1 and not self._screen.interactive:
            count = f"the simulator counts {account.delivered} of {account.total} delivered"
            self._screen.say(timed(status.time, count))
        self.accounts[namespace] = account


def log_line(line: str, in_fleet: bool) -> Text | None:
    """A line of ROS's log without its stamp; None for the routine lines of a fleet."""
    found = _LOG_LINE.fullmatch(line)
    if found is None:
        return Text(display_text(line))
    level, logger, text = found.groups()
    if in_fleet and level == "INFO":
        return None
    return Text(display_text(f"{logger}: {text}" if in_fleet else text), _LOG_STYLES.get(level, ""))


def _battery(account: Account, width: int) -> Text:
    style = "red" if account.battery < _LOW_BATTERY else "green"
    return bar(account.battery, width, style).append(f" {account.battery:4.0%}")


def _deliveries(account: Account) -> Text:
    left = account.total - account.delivered
    return Text.assemble(("■" * account.delivered, "green"), ("□" * left, "dim"))


def _gauges(account: Account) -> Text:
    return Text.assemble(
        ("Delivered ", "dim"),
        _deliveries(account),
        f" {account.delivered} of {account.total}",
        ("   Battery ", "dim"),
        _battery(account, 16),
        ("   Holding ", "dim"),
        display_text(account.holding or "nothing"),
    )


def _cell(account: Account) -> Text:
    return Text("  ").join([_deliveries(account), _battery(account, 6)])
