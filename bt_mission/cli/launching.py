"""The parts that the launch files are made of. Imported only by them."""

import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, RegisterEventHandler, Shutdown
from launch.event_handlers import OnProcessIO
from launch.events.process import ProcessExited, ProcessIO
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from bt_mission.cli.launch_arguments import Argument, checked, refuse_unknown, require_rqt
from bt_mission.cli.launch_parameters import Parameters
from bt_mission.sim.discovery import keep_discovery_local

_READY = b"Simulated robot ready"
_UNUSABLE_INPUT = 2
_CLEAN_EXITS = (0, -signal.SIGINT, 128 + signal.SIGINT)


def describe(
    launch_file: str,
    arguments: Mapping[str, Argument],
    actions: Callable[[dict[str, str]], list[Action]],
) -> LaunchDescription:
    """Declare the arguments, and hand their checked values to `actions`."""

    def start(context: LaunchContext) -> list[Action]:
        if _was_launched_directly(Path(launch_file)):
            refuse_unknown(context.argv, arguments)
        return actions(checked(context.launch_configurations, arguments))

    # No `choices` for launch, which would refuse "True" and name no nearest value.
    declarations = [
        DeclareLaunchArgument(
            name,
            default_value=default,
            description=f"{text} ({', '.join(choices)})" if choices else text,
        )
        for name, (default, text, choices) in arguments.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])


def mission_node(parameters: Parameters, namespace: str) -> Node:
    """The mission node. Its end is the end of the launch."""
    return _bt_mission("mission", ["node"], namespace, parameters=[_typed(parameters)])


def fleet_nodes(
    parameters: Parameters, namespace: str, groups: Sequence[Sequence[str]]
) -> list[Action]:
    """A process for each group of robots. One that crashes leaves the others running."""
    exits: list[int] = []

    def others_go_on(exit_code: int) -> bool:
        exits.append(exit_code)
        return exit_code != _UNUSABLE_INPUT and len(exits) < len(groups)

    return [
        _bt_mission(
            "missions",
            ["node", f"--robots={','.join(robots)}"],
            namespace,
            others_go_on,
            parameters=[_typed(parameters)],
        )
        for robots in groups
    ]


def watchdog_node(parameters: Parameters, namespace: str, robots: Sequence[str] = ()) -> Node:
    """One watchdog for the mission node, or for those of `robots`. Its end ends the launch."""
    options = [f"--robot={robot}" for robot in robots]
    if "config" in parameters:
        options.append(f"--config={parameters['config']}")
    return _bt_mission("watchdog", ["watchdog", *options], namespace)


def web_console(port: str) -> list[Action]:
    """None without a port. Only a console that cannot start ends the launch."""
    if not port:
        return []
    return [_bt_mission("console", ["web", f"--port={port}"], "", lambda c: c != _UNUSABLE_INPUT)]


def _typed(parameters: Parameters) -> dict[str, object]:
    """Or launch_ros would read a text such as "1" or "on" as YAML."""
    return {
        name: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for name, value in parameters.items()
    }


def after_simulator(
    sim: str, namespace: str, actions: list[Action], options: Sequence[str] = ()
) -> list[Action]:
    """Start the simulator, and `actions` once it has made sure that it is the only robot."""
    if sim == "none":
        return actions
    keep_discovery_local()
    engine = ["--gazebo"] if sim == "gazebo" else []
    simulator = _bt_mission("simulator", ["sim", *engine, *options], namespace)
    printed = bytearray()

    def on_stdout(event: ProcessIO) -> list[Action] | None:
        if _READY in printed:
            return None
        printed.extend(event.text)
        return actions if _READY in printed else None

    handler = OnProcessIO(target_action=simulator, on_stdout=on_stdout)
    return [RegisterEventHandler(handler), simulator]


def rqt_panel(namespace: str) -> Node:
    """The rqt panel. Closing it leaves the mission running."""
    require_rqt()
    return Node(
        package="rqt_gui",
        executable="rqt_gui",
        arguments=["--standalone", "bt_mission", "--force-discover"],
        namespace=namespace or None,
        output="screen",
    )


def _bt_mission(
    label: str,
    arguments: list[str],
    namespace: str,
    others_go_on: Callable[[int], bool] = lambda _: False,
    **options: object,
) -> Node:
    def on_exit(event: ProcessExited, context: LaunchContext) -> Action | None:
        if context.is_shutdown or others_go_on(event.returncode):
            return None
        if event.returncode not in _CLEAN_EXITS:
            # Only an exception makes `ros2 launch` itself exit with an error.
            raise RuntimeError(f"The {label} ended with exit code {event.returncode}; see above.")
        return Shutdown(reason=f"the {label} has ended")

    # Through Python, so that a checkout or a pip install launches as a colcon install does.
    return Node(
        executable=sys.executable,
        exec_name=label,
        arguments=["-u", "-m", "bt_mission", *arguments],
        namespace=namespace or None,
        output="screen",
        on_exit=on_exit,
        **options,
    )


def _was_launched_directly(launch_file: Path) -> bool:
    """Tell whether the command line's arguments are for this file, not one that includes it."""
    by_package = "bt_mission" in sys.argv and launch_file.name in sys.argv
    paths = (Path(word) for word in sys.argv if word.endswith(launch_file.name))
    return by_package or any(path.resolve() == launch_file.resolve() for path in paths)
