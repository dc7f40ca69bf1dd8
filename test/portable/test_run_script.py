"""`./run`: how it hands over to a program, and how it meets an unready machine."""

import hashlib
import os
import platform
import shutil
import signal
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from bt_mission.portable import wheels
from bt_mission.portable.environment import Environment
from bt_mission.portable.steps import SetupError
from support.processes import CHECKOUT, outside_environment
from support.waiting import wait_until
from support.workspace import copy_sources

RUN = CHECKOUT / "run"
inside_run = pytest.mark.skipif(
    Path(sys.prefix).parent != CHECKOUT, reason="the tests were not started by ./run"
)


@inside_run
def test_exec_keeps_the_folder_the_arguments_and_the_exit_code(spawn, tmp_path):
    (tmp_path / "link").symlink_to(RUN)
    code = "import os, sys, rclpy, nav2_msgs.action; print(os.getcwd(), sys.argv[1:]); sys.exit(7)"
    process = spawn("./link", "exec", "python", "-c", code, "a b", "", cwd=tmp_path)
    assert process.wait() == 7
    assert process.output == f"{tmp_path} ['a b', '']\n"


@inside_run
def test_the_program_takes_over_the_process_and_its_signals(spawn):
    process = spawn(RUN, "exec", "sh", "-c", "echo pid $$; exec sleep 100")
    assert process.wait_for_line("pid") == f"pid {process.pid}"
    process.send_signal(signal.SIGTERM)
    assert process.wait() == -signal.SIGTERM


@inside_run
def test_a_missing_program_is_named(spawn):
    process = spawn(RUN, "exec", "no-such-program")
    assert process.wait() == 127
    assert "cannot start no-such-program" in process.stderr


@pytest.fixture
def clone(tmp_path):
    return copy_sources(tmp_path / "a clone")


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        (["tset"], {}, "Did you mean 'test'?"),
        (["exec"], {}, "exec needs a program"),
        (["sim"], {"BT_MISSION_DISTRO": "humble"}, "must be kilted or jazzy, not 'humble'"),
        (["sim"], {"CXX": "no-such-compiler"}, "sudo apt install g++"),
    ],
)
def test_it_refuses_before_it_installs_anything(spawn, clone, arguments, env, message):
    if platform.machine() != "x86_64" and env:
        pytest.skip("the CPU is refused first")
    process = spawn(clone / "run", *arguments, env={**outside_environment(), **env})
    assert process.wait() == 2
    assert message in process.stderr
    assert not (clone / ".venv").exists()


def test_a_missing_python_is_named(spawn, clone, tmp_path):
    for tool in ("dirname", "readlink"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    process = spawn(clone / "run", "demo", env={"PATH": tmp_path})
    assert process.wait() == 2
    assert "Python 3.10 to 3.13 is needed" in process.stderr


def test_another_cpu_is_named(monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    with pytest.raises(SetupError, match=r"this is aarch64 .* Install ROS 2"):
        wheels.require_supported_platform()


def test_missing_python_headers_are_named(monkeypatch, tmp_path):
    monkeypatch.setenv("CXX", "sh")
    monkeypatch.setenv("CC", "sh")
    monkeypatch.setattr(sysconfig, "get_path", lambda _: str(tmp_path))
    with pytest.raises(SetupError, match=r"apt install python3\.\d+-dev"):
        wheels.require_build_tools()


def test_a_sourced_ros_is_used_with_its_own_python(monkeypatch, tmp_path):
    name = f"python{sysconfig.get_python_version()}"
    (tmp_path / "local" / "lib" / name / "dist-packages" / "rclpy").mkdir(parents=True)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / name).touch(0o755)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    monkeypatch.setenv("ROS_DISTRO", "humble")
    monkeypatch.setenv("BT_MISSION_DISTRO", "jazzy")
    with pytest.raises(SetupError, match="asks for jazzy, but humble is sourced"):
        Environment.of(CHECKOUT)
    monkeypatch.delenv("BT_MISSION_DISTRO")
    environment = Environment.of(CHECKOUT)
    assert environment.on_sourced_ros
    assert environment.base_python == tmp_path / "bin" / name
    assert environment.prefix == CHECKOUT / ".venv-humble"
    assert environment.variables()["AMENT_PREFIX_PATH"] == str(tmp_path)


def _pin_local_wheel(clone):
    """Make the runtime group one small wheel, so that set-up needs no network."""
    wheel = clone / "tiny-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("tiny.py", "")
        archive.writestr(
            "tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1"
        )
        archive.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        archive.writestr("tiny-1.dist-info/RECORD", "")
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    pins = clone / "requirements" / "runtime.txt"
    pins.write_text(f"tiny @ {wheel.as_uri()} --hash=sha256:{digest}\n")
    (clone / "bt_mission" / "__init__.py").write_text("")
    (clone / "bt_mission" / "cli" / "main.py").write_text("import tiny\ndef main(): print('ran')")
    return pins


def test_an_interrupted_set_up_is_completed_once_by_the_next_runs(spawn, clone):
    pins = _pin_local_wheel(clone)
    # Without a compiler, a command that needs no ROS goes on without it.
    env = {**outside_environment(), "CXX": "no-such-compiler"}

    first = spawn(clone / "run", "--version", env=env)
    wait_until((clone / ".venv" / "pyvenv.cfg").exists, what="set-up to begin")
    first.interrupt()
    assert first.wait() == 130
    assert "Traceback" not in first.output

    both = [spawn(clone / "run", "--version", env=env) for _ in range(2)]
    assert [(each.wait(200), each.stdout) for each in both] == [(0, "ran\n")] * 2
    assert "".join(each.stderr for each in both).count("installing") == 1

    ready = spawn(clone / "run", "--version", env=env)
    assert (ready.wait(), ready.output) == (0, "ran\n")

    pins.write_text(pins.read_text().replace("sha256:", "sha256:0"))
    broken = spawn(clone / "run", "--version", env=env)
    assert broken.wait() == 2
    assert f"pip could not install {pins}" in broken.stderr
    assert "DO NOT MATCH THE HASHES" in broken.stderr


def test_a_users_own_virtual_environment_is_left_alone(monkeypatch, tmp_path):
    monkeypatch.delenv("BT_MISSION_DISTRO", raising=False)
    monkeypatch.delenv("AMENT_PREFIX_PATH", raising=False)
    (tmp_path / ".venv" / "bin").mkdir(parents=True)
    assert Environment.of(tmp_path).prefix == tmp_path / ".venv-run"


def test_a_read_only_checkout_gets_its_environment_in_the_cache(monkeypatch, tmp_path):
    monkeypatch.delenv("AMENT_PREFIX_PATH", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(os, "access", lambda *_: False)  # no mode would stop root
    first, second = (Environment.of(tmp_path / name).prefix for name in ("first", "second"))
    assert first.parent == second.parent == tmp_path / "cache" / "bt_mission"
    assert first != second
