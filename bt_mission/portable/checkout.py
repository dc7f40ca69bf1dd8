"""The program behind `./run`: prepares what a command needs, then becomes that command."""

import os
import signal
import sys
from pathlib import Path

from .environment import Environment
from .steps import SetupError

_CHECKOUT = Path(__file__).resolve().parents[2]
_COMMANDS = _CHECKOUT / "bt_mission" / "cli" / "commands"

_USAGE = """usage: ./run COMMAND [ARGUMENT ...]

Prepares what is missing on first use, and then runs one of:

  demo              the simulated robot and the default mission
  test [ARG ...]    the tests; arguments go to pytest
  lint              ruff, mypy and the layer check
  docs [serve]      builds the manual in site/, or serves it on this computer
  bench [ARG ...]   the benchmarks
  exec PROGRAM ...  any program, with python and bt-mission on its PATH
  COMMAND ...       bt-mission COMMAND; each takes --help:
                    {commands}

Where no ROS is sourced, Kilted comes from PyPI. For Jazzy: BT_MISSION_DISTRO=jazzy ./run ..."""

_LINT = """status=0
ruff check || status=1
ruff format --check || status=1
mypy || status=1
lint-imports --no-logo || status=1
exit $status"""

# The groups in requirements/ that the checkout's own commands need, beyond runtime and ROS.
_GROUPS = {
    "test": ["test", "ros-test", "gui"],
    "lint": ["gui", "lint"],
    "bench": ["test", "ros-test", "gui", "bench"],
    "docs": ["docs"],
    "exec": ["test", "ros-test", "gui"],
}
_IN_CHECKOUT = ("lint", "docs", "bench")
_QT6_GROUPS = ("pyqt6", "pyside6")


def main(arguments: list[str]) -> int:
    """Replace this process with the command, or return an exit code."""
    if not arguments or arguments[0] in ("-h", "--help", "help"):
        usage = _USAGE.format(commands=", ".join(_product_commands()))
        print(usage, file=sys.stdout if arguments else sys.stderr)
        return 0 if arguments else 2
    command, *rest = arguments
    try:
        program = _program(command, rest)
        environment = Environment.of(_CHECKOUT)
        _prepare(environment, command, rest)
    except (SetupError, OSError) as error:
        print(f"run: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nSet-up was interrupted. The next ./run completes it.", file=sys.stderr)
        return 130
    if command in _IN_CHECKOUT or (command == "test" and not _names_local_path(rest)):
        os.chdir(_CHECKOUT)
    return _become(program, environment.variables())


def _product_commands() -> list[str]:
    return sorted(path.stem.replace("_", "-") for path in _COMMANDS.glob("[!_]*.py"))


def _program(command: str, rest: list[str]) -> list[str]:
    if command == "exec":
        if not rest:
            raise SetupError("exec needs a program, as in: ./run exec python")
        return rest
    if command == "lint":
        if rest:
            raise SetupError("lint takes no arguments. For one tool: ./run exec ruff check FILE")
        return ["sh", "-c", _LINT]
    if command == "test":
        return ["pytest", *rest]
    if command == "docs":
        action = rest if rest[:1] == ["serve"] else ["build", *rest]
        # The theme's notice of its successor is for whoever renews the pins: see docs.in.
        return ["env", "NO_MKDOCS_2_WARNING=1", "mkdocs", *action]
    if command == "bench":
        return ["python", "-m", "benchmarks", *rest]
    if command.startswith("-") or command in _product_commands():
        return ["bt-mission", command, *rest]
    import difflib

    nearest = difflib.get_close_matches(command, [*_GROUPS, *_product_commands()], n=1)
    hint = f"Did you mean '{nearest[0]}'?" if nearest else "./run --help lists them."
    raise SetupError(f"There is no command '{command}'. {hint}")


def _prepare(environment: Environment, command: str, rest: list[str]) -> None:
    groups = list(_GROUPS.get(command, []))
    if command == "gui" or ("--gui" in rest and "--gazebo" not in rest):
        groups.append("gui")
    if command == "exec" and rest[0] in ("ruff", "mypy", "lint-imports"):
        groups += _GROUPS["lint"]
    if "gui" in groups and (binding := os.environ.get("QT_API", "").lower()) in _QT6_GROUPS:
        groups.append(binding)

    with_wheels = not environment.on_sourced_ros and command != "docs"
    try:
        environment.require_ros_prerequisites()
    except SetupError:
        if _needs_ros(command):
            raise
        with_wheels = False

    environment.create()
    environment.install("runtime")
    if with_wheels:
        environment.install_ros()
    for group in groups:
        # A ROS installation brings its own colcon, test messages and Qt.
        if not (environment.on_sourced_ros and group in ("ros-test", "gui")):
            environment.install(group)


def _needs_ros(command: str) -> bool:
    module = _COMMANDS / f"{command.replace('-', '_')}.py"
    if module.exists():
        return "NEEDS_ROS = True" in module.read_text()
    return command in _GROUPS and command != "docs"


def _names_local_path(arguments: list[str]) -> bool:
    """Tell whether pytest was given a test by a path that is relative to the caller's folder."""
    paths = (argument.partition("::")[0] for argument in arguments)
    return any(path and not os.path.isabs(path) and os.path.exists(path) for path in paths)


def _become(program: list[str], env: dict[str, str]) -> int:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvpe(program[0], program, env)
    except OSError as error:
        print(f"run: error: cannot start {program[0]}: {error.strerror}", file=sys.stderr)
        return 127 if isinstance(error, FileNotFoundError) else 126
