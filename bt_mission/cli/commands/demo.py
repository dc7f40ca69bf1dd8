"""Run the default mission on the simulated robot, to its end."""

import argparse

from bt_mission.cli.commands import sim

NEEDS_ROS = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sim.add_arguments(
        parser, default_speed=10.0, gui="open the panel; with --gazebo, Gazebo's window"
    )
    parser.add_argument(
        "--journal",
        metavar="FILE",
        help="record the run for `replay` and `why`; several robots get a file each",
    )


def execute(args: argparse.Namespace) -> int:
    from bt_mission.cli.demo.session import Demo
    from bt_mission.portable.gazebo import prepare_gazebo
    from bt_mission.sim.world import load_worlds
    from bt_mission.sim.world_mission import mission_for

    mission = mission_for(load_worlds(path=args.world)[0]) if args.world else None
    options = []
    if args.gazebo:
        options.append("--gazebo")
        if args.gui:
            sim.require_display()
            options.append("--gui")
        # Here rather than in the simulator, so that Ctrl-C reaches an installation.
        prepare_gazebo()
    for name in ("speed", "seed", "robots", "world"):
        if getattr(args, name) is not None:
            options.append(f"--{name}={getattr(args, name)}")
    return Demo(args.robots, args.journal, args.ros_args, mission).run(
        options, panel=args.gui and not args.gazebo
    )
