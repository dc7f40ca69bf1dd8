"""How a fleet's robots are named on a command line and in the launch file. Needs no ROS."""

from argparse import ArgumentTypeError
from collections import Counter
from collections.abc import Mapping

from bt_mission.cli.commands.sim import robot_count
from bt_mission.cli.launch_arguments import MISSION_ARGUMENTS, Argument, parsed
from bt_mission.engine.errors import InputError
from bt_mission.ros.messages.names import checked_name

FLEET_ARGUMENTS = {
    "robots": Argument("3", "A number N for robot1 to robotN, or namespaces separated by commas"),
    "processes": Argument("1", "How many processes share the robots' missions"),
    **MISSION_ARGUMENTS,
    "namespace": Argument("", "The namespace above the robots' own"),
    "journal": Argument("", "Record the runs: run.db gives run-robot1.db and so on"),
    "state": Argument("", "With missions, the job queues: each robot gets a folder below this one"),
}


def numbered_robots(count: int) -> list[str]:
    return [f"robot{number}" for number in range(1, count + 1)]


def parse_namespace(text: str) -> str:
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


def robot_groups(values: Mapping[str, str]) -> list[list[str]]:
    """The robots of each process, from the fleet's launch arguments. Raises InputError."""
    robots = parsed(values, "robots", parse_robots)
    if values["sim"] != "none" and robots != numbered_robots(len(robots)):
        raise InputError(
            "Simulated robots are named robot1 to robotN: give robots:= a number, or add sim:=none."
        )
    processes = min(parsed(values, "processes", robot_count), len(robots))
    return [robots[first::processes] for first in range(processes)]
