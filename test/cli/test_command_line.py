"""What every command shares: finding it, refusing mistakes, and ending quietly."""

import os
import signal
import subprocess
import sys
import textwrap

import pytest

from bt_mission.cli.main import main

_WITH_PROBE = """
import sys
from bt_mission.cli import commands, main
commands.__path__.append(sys.argv.pop(1))
sys.exit(main.main())
"""


@pytest.fixture
def probe(tmp_path):
    """Give the command line of a command whose `execute` has the given body."""

    def command(body, needs_ros=False):
        (tmp_path / "probe_it.py").write_text(
            f'"""A probe."""\nNEEDS_ROS = {needs_ros}\n'
            "def add_arguments(parser):\n"
            "    parser.add_argument('--colour', choices=['green', 'red'])\n"
            f"def execute(args):\n{textwrap.indent(body, '    ')}\n"
        )
        return [sys.executable, "-c", _WITH_PROBE, tmp_path, "probe-it"]

    return command


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["simm"], "There is no command 'simm'. Did you mean 'sim'?"),
        (["--versoin"], "Did you mean '--version'?"),
        (["sim", "--gazbo"], "There is no option '--gazbo'. Did you mean '--gazebo'?"),
        (["sim", "--sped=2"], "Did you mean '--speed'?"),
        (["sim", "--gaz"], "There is no option '--gaz'."),
        (["replay", "a.db", "--perfeto"], "Did you mean '--perfetto'?"),
        (["draw", "a.xml", "--outptu"], "Did you mean '--output'?"),
        (["sim", "extra"], "Unexpected argument 'extra'."),
    ],
)
def test_a_mistake_gets_the_nearest_name_and_exit_code_2(arguments, message, capsys):
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    assert stop.value.code == 2
    assert message in capsys.readouterr().err


def test_no_command_lists_the_commands(capsys):
    assert main([]) == 2
    assert "\n  sim " in capsys.readouterr().err


def test_version_is_the_manifests(spawn):
    process = spawn("bt-mission", "--version")
    assert process.wait() == 0
    assert process.stdout.startswith("bt-mission 0.")


def test_a_misspelt_choice_gets_the_nearest(spawn, probe):
    process = spawn(*probe("return 0"), "--colour", "gren")
    assert process.wait() == 2
    assert "Did you mean 'green'?" in process.stderr


def test_ros_arguments_are_handed_over_whole(spawn, probe):
    command = probe("print(args.colour, args.ros_args)\nreturn 1", needs_ros=True)
    process = spawn(*command, "--colour", "red", "--ros-args", "-r", "a:=b", "--")
    assert process.wait() == 1
    assert process.stdout == "red ['--ros-args', '-r', 'a:=b', '--']\n"


def test_bad_input_is_one_line(spawn, probe):
    body = (
        "from bt_mission.engine.errors import Source, TreeError\n"
        "raise TreeError('No such node.', Source('a.xml', 3))"
    )
    process = spawn(*probe(body))
    assert process.wait() == 2
    assert process.stderr == "bt-mission: error: a.xml:3: No such node.\n"


@pytest.mark.parametrize(
    ("module", "remedy"),
    [("rclpy", "'ros' extra"), ("nav2_msgs", "rosdep"), ("python_qt_binding", "'gui' extra")],
)
def test_a_missing_package_is_named_with_its_remedy(spawn, probe, module, remedy):
    process = spawn(*probe(f"import sys\nsys.modules['{module}'] = None\nimport {module}"))
    assert process.wait() == 2
    assert remedy in process.stderr
    assert "Traceback" not in process.stderr


def test_ctrl_c_gives_130_and_no_traceback(spawn, probe):
    process = spawn(*probe("import time\nprint('waiting')\nwhile True: time.sleep(0.1)"))
    process.wait_for_line("waiting")
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    assert process.stderr == ""


def test_a_closed_pipe_is_quiet(probe):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as closed:
        result = subprocess.run(
            probe("print('unread')\nreturn 0"), stdout=closed, stderr=subprocess.PIPE
        )
    assert (result.returncode, result.stderr) == (128 + signal.SIGPIPE, b"")
