"""What the demo shows: each mission, beside the simulator's own account of its robot."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from rich.text import Text
from std_msgs.msg import String

from bt_mission.client.robot import Robot
from bt_mission.history.transcript import timed
from bt_mission.protocol.wire import display_text
from bt_mission.ros.transport.qos import LATCHED, subscribe
from bt_mission.ui.terminal.following import Follower
from bt_mission.ui.terminal.narration import Narrator
from bt_mission.ui.terminal.pictures import bar, mission_picture, overview
from bt_mission.ui.terminal.screen import Screen

_LOG_LINE = re.compile(r"\[(\w+)\] \[[\d.]+\] \[([^\]]*)\]: (.*)")
_LOG_STYLES = {"INFO": "dim", "WARN": "yellow", "ERROR": "red", "FATAL": "red"}
_LOW_BATTERY = 0.3


class Account(NamedTuple):
    """From `sim/state`."""

    time: float = 0.0
    delivered: int = 0
    total: int = 0
    recharges: int = 0
    wall_contacts: int = 0
    battery: float = 0.0
    holding: str | None = None


class Progress:
    def __init__(self, screen: Screen) -> None:
        self.accounts: dict[str, Account] = {}
        self._screen = screen
        self._narrator = Narrator(screen.say)
        self.follower = Follower("mission_demo", self._narrate)
        self._robots = self.follower.fleet

    def follow(self, namespaces: Sequence[str]) -> None:
        for namespace in namespaces:
            self._robots.follow(namespace)
            self.accounts[namespace] = Account()
            take = self.follower.counted(partial(self._take_account, namespace))
            topic = f"{namespace.rstrip('/')}/sim/state"
            subscribe(self.follower.node, String, topic, take, LATCHED)

    def update(self) -> None:
        self.follower.read()
        if not self._screen.interactive:
            return
        robots = [robot.summary for robot in self._robots.robots.values()]
        accounts = [self.accounts[robot.name] for robot in robots]
        if len(robots) == 1:
            self._screen.draw(mission_picture(self._screen, robots[0], [_gauges(accounts[0])]))
        else:
            self._screen.draw(overview(robots, self._screen.height, list(map(_cell, accounts))))

    def _narrate(self, robot: Robot) -> None:
        if not self._screen.interactive:
            self._narrator.tell(robot.summary, in_fleet=len(self.accounts) > 1)

    def _take_account(self, namespace: str, message: Any) -> None:
        content = json.loads(message.data)
        account = Account(*(content[field] for field in Account._fields))
        status = self._robots.robots[namespace].status
        delivered = account.delivered != self.accounts[namespace].delivered
        if delivered and status and len(self.accounts) == 1 and not self._screen.interactive:
            count = f"the simulator counts {account.delivered} of {account.total} delivered"
            self._screen.say(timed(status.time, count))
        self.accounts[namespace] = account


def log_line(line: str, in_fleet: bool) -> Text | None:
    """A line of ROS's log without its stamp; None for the routine lines of a fleet."""
    found = _LOG_LINE.fullmatch(re.sub(r"\x1b\[[\d;]*m", "", line))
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
