"""Run the simulated robot alone, until Ctrl-C."""

import argparse
import math
import os
import sys
from functools import partial

from bt_mission.engine.errors import InputError
from bt_mission.sim.discovery import keep_discovery_local

NEEDS_ROS = True
MAX_SPEED, MAX_ROBOTS = 100, 100
_FAULT_INTERVAL = 60.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_simulator_arguments(parser)
    parser.add_argument("--config", metavar="FILE", help="a configuration, for its places")


def add_simulator_arguments(
    parser: argparse.ArgumentParser, default_speed: float = 1.0, gui: str = "open Gazebo's window"
) -> None:
    """Add those that `demo` has too."""
    parser.add_argument("--gazebo", action="store_true", help="simulate the physics in Gazebo")
    parser.add_argument("--gui", action="store_true", help=gui)
    parser.add_argument(
        "--speed",
        type=speed,
        default=default_speed,
        metavar="X",
        help="simulated seconds per second, as far as the machine keeps up "
        f"(default: {default_speed:g})",
    )
    parser.add_argument(
        "--world",
        metavar="FILE",
        help="a Navigation2 map's YAML file, or your own walls and objects",
    )
    parser.add_argument("--seed", type=int, metavar="N", help="vary where the objects lie")
    parser.add_argument(
        "--faults", type=fault_seed, metavar="SEED", help="inject faults at random; see `fault`"
    )
    parser.add_argument(
        "--fault-interval",
        type=fault_interval,
        metavar="SECONDS",
        help=f"the mean simulated time between two of them (default: {_FAULT_INTERVAL:g})",
    )
    parser.add_argument(
        "--robots",
        type=robot_count,
        default=1,
        metavar="N",
        help="robots, each in its own room; several take the namespaces robot1 to robotN",
    )


def speed(text: str) -> float:
    """Parse the value of --speed."""
    value = _number(text)
    if not 0 < value <= MAX_SPEED:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number above 0 and up to {MAX_SPEED}.")
    return value


def fault_seed(text: str) -> int:
    """Parse the value of --faults."""
    if not text.removeprefix("-").isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not a seed. Give any whole number.")
    return int(text)


def fault_interval(text: str) -> float:
    """Parse the value of --fault-interval."""
    value = _number(text)
    if not 1 <= value < math.inf:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number of seconds from 1 up.")
    return value


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def robot_count(text: str) -> int:
    """Parse the value of --robots."""
    if not (text.isdecimal() and 1 <= int(text) <= MAX_ROBOTS):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1 to {MAX_ROBOTS}.")
    return int(text)


def require_display() -> None:
    """Refuse Gazebo's window where it cannot open, before Gazebo is installed for it."""
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise InputError("Gazebo's window needs a display, and DISPLAY is not set.")


def execute(args: argparse.Namespace) -> int:
    keep_discovery_local()

    from bt_mission.portable.gazebo import prepare_gazebo
    from bt_mission.sim.builtin import BuiltinSimulator
    from bt_mission.sim.faults import RandomFaults
    from bt_mission.sim.gazebo.simulator import GazeboSimulator
    from bt_mission.sim.runner import SimulatorFactory, simulate
    from bt_mission.sim.world_file import load_worlds

    if args.gui and not args.gazebo:
        raise InputError("--gui opens Gazebo's window, so it needs --gazebo.")
    if args.gui:
        require_display()
    if args.fault_interval and args.faults is None:
        raise InputError("--fault-interval needs random faults, as in --faults 1.")
    worlds = load_worlds(args.robots, args.seed, args.world, args.config)
    for cause in worlds[0].left_out:
        print(f"The simulator leaves a place out: {cause}", file=sys.stderr)
    interval = args.fault_interval or _FAULT_INTERVAL
    faults = [
        None if args.faults is None else RandomFaults(f"{args.faults}/{robot}", interval)
        for robot in range(args.robots)
    ]
    make: SimulatorFactory = partial(BuiltinSimulator, speed=args.speed)
    if args.gazebo:
        make = partial(
            GazeboSimulator,
            gazebo=prepare_gazebo(),
            speed=args.speed,
            gui=args.gui,
            ros_args=args.ros_args,
        )
    simulate(make, worlds, faults, args.ros_args)
    return 0
