"""The parts that the launch files are made of. Imported only by them."""

import copy
import json
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnProcessIO
from launch.events.process import ProcessExited, ProcessIO
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from bt_mission.cli.commands.web import WEBHOOK_VARIABLE
from bt_mission.cli.launch_arguments import (
    Argument,
    check_command_line,
    checked,
    default_parameters,
    mission_parameters,
    require_rqt,
    simulator_options,
)
from bt_mission.sim.discovery import keep_discovery_local

_READY = b"Simulated robot ready"
_UNUSABLE_INPUT = 2
_RESPAWN_SECONDS = 2.0
_CLEAN_EXITS = (0, -signal.SIGINT, 128 + signal.SIGINT)


def describe(
    launch_file: str,
    arguments: Mapping[str, Argument],
    actions: Callable[[dict[str, str]], list[Action]],
) -> LaunchDescription:
    """Declare the arguments, and hand their checked values to `actions`."""

    def start(context: LaunchContext) -> list[Action]:
        values = checked(context.launch_configurations, arguments)
        if _was_launched_directly(Path(launch_file)):
            check_command_line(context.argv, values)
        if values["sim"] != "none":
            # In launch's own environment, so that nodes beside the include see the simulation.
            keep_discovery_local()
        return actions(values)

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


def mission_node(values: Mapping[str, str]) -> Node:
    """The mission node, which starts its own watchdog. Its end is the end of the launch."""
    return _mission_process("mission", values, [])


def fleet_nodes(values: Mapping[str, str], groups: Sequence[Sequence[str]]) -> list[Action]:
    """A process for each group of robots. One that crashes leaves the others running."""
    exits: list[int] = []

    def ends_launch(exit_code: int) -> bool:
        exits.append(exit_code)
        return exit_code == _UNUSABLE_INPUT or len(exits) == len(groups)

    return [
        _mission_process("missions", values, [f"--robots={','.join(robots)}"], ends_launch)
        for robots in groups
    ]


def master_control_links(values: Mapping[str, str], robots: Sequence[str] = ()) -> list[Action]:
    """`bt-mission vda5050` for the robot, or for each of a fleet's. One that dies starts again."""
    if not values["vda5050_broker"]:
        return []
    command = ["-u", "-m", "bt_mission", "vda5050", f"--broker={values['vda5050_broker']}"]
    if config := mission_parameters(values).get("config"):
        command.append(f"--config={config}")
    # A fleet shares its configuration, so each robot's serial number is its namespace.
    each_robot = [[f"--robot={robot}", "--serial="] for robot in robots] or [[]]
    return [
        Node(
            executable=sys.executable,
            exec_name="vda5050",
            arguments=[*command, *options],
            namespace=values["namespace"] or None,
            output="screen",
            respawn=True,
            respawn_delay=_RESPAWN_SECONDS,
        )
        for options in each_robot
    ]


def viewers(values: Mapping[str, str]) -> list[Action]:
    """The console and the rqt panel, where asked for. The mission goes on when they end."""
    namespace, nodes = values["namespace"], []
    if values["web_port"]:
        command = ["web", f"--port={values['web_port']}", f"--host={values['web_host']}"]
        # Not as an argument, since launch logs a process's command line.
        secrets = {WEBHOOK_VARIABLE: values["webhook"]} if values["webhook"] else None
        console = _process(
            "console", command, namespace, lambda code: code == _UNUSABLE_INPUT, variables=secrets
        )
        nodes.append(console)
    if values["rqt"] == "true":
        require_rqt()
        panel = Node(
            package="rqt_gui",
            executable="rqt_gui",
            arguments=["--standalone", "bt_mission", "--force-discover"],
            namespace=namespace or None,
            output="screen",
        )
        nodes.append(panel)
    return nodes


def after_simulator(
    values: Mapping[str, str], namespace: str, missions: list[Action], robots: int = 1
) -> list[Action]:
    """Start the simulator, and `missions` once it has made sure that it is the only robot."""
    if values["sim"] == "none":
        return missions
    command = ["sim", f"--robots={robots}", *simulator_options(values)]
    simulator = _process("simulator", command, namespace)

    def wait_for_simulator(context: LaunchContext) -> list[Action]:
        waiting = _in_present_scope(context, missions)
        printed = bytearray()

        def on_stdout(event: ProcessIO) -> Action | None:
            if _READY in printed:
                return None
            printed.extend(event.text)
            return waiting if _READY in printed else None

        return [RegisterEventHandler(OnProcessIO(target_action=simulator, on_stdout=on_stdout))]

    return [OpaqueFunction(function=wait_for_simulator), simulator]


def _in_present_scope(context: LaunchContext, actions: list[Action]) -> GroupAction:
    """Bind actions that will start later to the group that includes them now.

    By then launch has left that group. Its namespace, remappings and parameters are launch
    configurations, and its isolation is in the environment.
    """
    # SetRemap and SetParameter append to lists that all groups share.
    configurations = {key: copy.copy(value) for key, value in context.launch_configurations.items()}
    environment = dict(context.environment)

    def restore(later: LaunchContext) -> None:
        later.launch_configurations.clear()
        later.launch_configurations.update(configurations)
        later.environment.clear()
        later.environment.update(environment)

    return GroupAction([OpaqueFunction(function=restore), *actions])


def _always(exit_code: int) -> bool:
    return True


def _mission_process(
    label: str,
    values: Mapping[str, str],
    options: list[str],
    ends_launch: Callable[[int], bool] = _always,
) -> Node:
    parameters = mission_parameters(values)
    command = ["node", *options, "--ros-args"]
    # The last value wins: first our defaults, then a group's parameters, then our arguments.
    for name in default_parameters(values):
        if name in parameters:
            command += ["-p", f"{name}:={json.dumps(parameters.pop(name), ensure_ascii=False)}"]
    # Or launch_ros would read a text such as "1" or "on" as YAML.
    typed = {
        name: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for name, value in parameters.items()
    }
    return _process(label, command, values["namespace"], ends_launch, [typed] if typed else [])


def _process(
    label: str,
    command: list[str],
    namespace: str,
    ends_launch: Callable[[int], bool] = _always,
    parameters: Sequence[Mapping[str, object]] = (),
    variables: dict[str, str] | None = None,
) -> Node:
    """A `bt-mission` command. `ends_launch` is asked with its exit code."""

    def on_exit(event: ProcessExited, context: LaunchContext) -> Action | None:
        if context.is_shutdown or not ends_launch(event.returncode):
            return None
        if event.returncode not in _CLEAN_EXITS:
            # Only an exception makes `ros2 launch` itself exit with an error.
            raise RuntimeError(f"The {label} ended with exit code {event.returncode}; see above.")
        return Shutdown(reason=f"the {label} has ended")

    # Through Python, so that a checkout or a pip install launches as a colcon install does.
    return Node(
        executable=sys.executable,
        exec_name=label,
        arguments=["-u", "-m", "bt_mission", *command],
        additional_env=variables,
        namespace=namespace or None,
        parameters=list(parameters),
        output="screen",
        on_exit=on_exit,
    )


def _was_launched_directly(launch_file: Path) -> bool:
    """Tell whether the command line's arguments are for this file, not one that includes it."""
    by_package = "bt_mission" in sys.argv and launch_file.name in sys.argv
    paths = (Path(word) for word in sys.argv if word.endswith(launch_file.name))
    return by_package or any(path.resolve() == launch_file.resolve() for path in paths)
