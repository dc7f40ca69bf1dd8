"""Run the default mission, or one of yours, on the simulated robot, to its end."""

import argparse

from bt_mission.cli.commands import sim
from bt_mission.cli.listening import DEFAULT_PORT, port_number
from bt_mission.cli.offline import (
    add_factory_arguments,
    add_main_tree_argument,
    add_set_argument,
    add_trees_argument,
)
from bt_mission.engine.errors import InputError
from bt_mission.sim.discovery import keep_discovery_local

NEEDS_ROS = True
# With --web, someone is to follow the robot by eye.
_SPEED, _WEB_SPEED = 10.0, 3.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "tree", nargs="?", metavar="TREE", help="your own tree file, in place of the default"
    )
    add_factory_arguments(parser, models=False)
    add_trees_argument(parser)
    add_main_tree_argument(parser)
    add_set_argument(parser)
    sim.add_simulator_arguments(
        parser, default_speed=_SPEED, gui="open the panel; with --gazebo, Gazebo's window"
    )
    parser.set_defaults(speed=None)  # it depends on --web
    parser.add_argument(
        "--journal",
        metavar="FILE",
        help="record the run for `replay` and `why`; several robots get a file each",
    )
    parser.add_argument(
        "--web",
        nargs="?",
        const=DEFAULT_PORT,
        type=port_number,
        metavar="PORT",
        help=f"run the hospital example instead, at speed {_WEB_SPEED:g} and until Ctrl-C, "
        "with the console for browsers (on port %(const)s)",
    )


def execute(args: argparse.Namespace) -> int:
    keep_discovery_local()

    from bt_mission.cli.demo.session import Demo
    from bt_mission.sim.world_file import read_world
    from bt_mission.sim.world_mission import mission_for

    own = _own_parameters(args)
    panel = args.gui and not args.gazebo
    if args.web is None:
        mission = mission_for(read_world(args.world, args.config)) if args.world else None
        options = _prepare_simulator(args, _SPEED)
        return Demo(args.robots, args.journal, args.ros_args, mission, own).run(options, panel)

    if own:
        raise InputError("--web runs the hospital. For your own missions, use serve and web.")
    if args.world or args.journal or panel:
        raise InputError("--web runs the hospital, so it takes no --world, --journal or panel.")
    from bt_mission.cli.demo.hospital import serve_hospital

    options = _prepare_simulator(args, _WEB_SPEED)
    return serve_hospital(args.web, args.robots, options, args.ros_args)


def _prepare_simulator(args: argparse.Namespace, default_speed: float) -> list[str]:
    """Install Gazebo if it is wanted, and give the options of `bt-mission sim`."""
    from bt_mission.portable.gazebo import prepare_gazebo

    options = [f"--speed={args.speed or default_speed}"]
    for name in ("seed", "robots", "world", "config", "faults", "fault_interval"):
        if getattr(args, name) is not None:
            options.append(f"--{name.replace('_', '-')}={getattr(args, name)}")
    if args.gazebo:
        options.append("--gazebo")
        if args.gui:
            sim.require_display()
            options.append("--gui")
        # Here rather than in the simulator, so that Ctrl-C reaches an installation.
        prepare_gazebo()
    return options


def _own_parameters(args: argparse.Namespace) -> dict[str, object]:
    """The mission node's parameters that the user has given."""
    if args.tree == "":
        raise InputError("TREE is empty: give the tree's file")
    given = {"tree": args.tree, "config": args.config, "trees": args.trees}
    given |= {"plugins": args.plugin, "inputs": args.set, "main_tree": args.main_tree}
    return {name: value for name, value in given.items() if value}
