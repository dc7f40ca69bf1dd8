"""Run the mission node, which stays up between missions. Its ROS parameters say what to run."""

import argparse

NEEDS_ROS = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def execute(args: argparse.Namespace) -> int:
    from bt_mission.cli.missions import make_node
    from bt_mission.ros.parameters import parameter
    from bt_mission.ros.spinning import StopSignals, ros_context, spin

    signals = StopSignals()
    with ros_context(args.ros_args):
        node = make_node({})
        if parameter(node, "autostart") and parameter(node, "tree"):
            node.start()
        else:
            node.get_logger().info("Ready: call mission/start to begin")
        spin([node], signals, until=lambda: False)
    return 0
