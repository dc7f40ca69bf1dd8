"""How a fleet's robots are named on a command line and in the launch file. Needs no ROS."""

from argparse import ArgumentTypeError
from collections import Counter

from bt_mission.cli.commands.sim import robot_count
from bt_mission.messages.interfaces import checked_name


def numbered_robots(count: int) -> list[str]:
    return [f"robot{number}" for number in range(1, count + 1)]


def parse_namespace(text: str) -> str:
    """Parse a namespace that is given on a command line."""
    if text == "/":
        return text
    try:
        if text.startswith("~"):
            raise ValueError(f"{text!r} is a private name, not a namespace")
        return checked_name(text.removesuffix("/"))
    except ValueError as error:
        raise ArgumentTypeError(f"{error}.") from None


def parse_robots(text: str) -> list[str]:
    """Namespaces separated by commas, or a number N for robot1 to robotN."""
    if text.lstrip("-").isdecimal():
        return numbered_robots(robot_count(text))
    names = [parse_namespace(name.strip()) for name in text.split(",")]
    for name, count in Counter(name.lstrip("/") for name in names).items():
        if count > 1:
            raise ArgumentTypeError(f"'{name}' is named twice.")
    return names
