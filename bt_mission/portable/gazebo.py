"""Finds Gazebo, or installs it from conda-forge into the user's cache."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from .steps import SetupError, fingerprint, is_done, once, run_quietly
from .wheels import BOOTSTRAP_GUARD, cache_folder, search_path

_PACKAGES = (
    "python=3.11",
    "gz-sim9",
    "gz-sim9-python",
    "gz-transport14-python",
    "gz-msgs11-python",
    "gz-math8-python",
    "sdformat15-python",
)
_INSTALLED_VERSION, _OLDEST_VERSION, _FIRST_PLAIN_MODULE_NAMES = 9, 8, 10
_MANAGERS = ("micromamba", "mamba", "conda")
_BRIDGE = "lib/ros_gz_bridge/parameter_bridge"
# Whatever would lead conda-forge's programs to another installation's files.
_FOREIGN = re.compile(
    r"LD_LIBRARY_PATH|PYTHON(PATH|HOME)|RUBY.*|GEM_.*|QT_.*PATH|QML2?_IMPORT_PATH|(GZ|SDF)_.*PATH"
)
_FROM_ROS = "Install it with ros_gz: sudo apt install ros-$ROS_DISTRO-ros-gz."
_ON_HUMBLE = (
    "Humble's ros-humble-ros-gz brings Fortress. Remove it, add Gazebo's own apt repository "
    "(https://gazebosim.org/docs/harmonic/ros_installation), and then: "
    "sudo apt install gz-harmonic ros-humble-ros-gzharmonic."
)
_FROM_CONDA = (
    "Or put micromamba, mamba or conda on the PATH, and it is installed from conda-forge for you."
)


class Gazebo(NamedTuple):
    """How to start an installation's programs."""

    gz: str
    env: Mapping[str, str]
    ros_gz_bridge: str | None
    # A Python that can talk to this Gazebo, then the names of its transport and message modules.
    bindings: tuple[str, str, str] | None
    runs_python_systems: bool


def prepare_gazebo() -> Gazebo:
    """Give the user's own Gazebo, else ours, which is installed first if need be."""
    return _users_gazebo() or _our_gazebo()


def why_gazebo_cannot_be_had() -> str | None:
    """None if `prepare_gazebo` has something to find or to install with."""
    if is_done(_stamp(), fingerprint(*_PACKAGES)) or _package_manager() or _users_gazebo():
        return None
    return _missing()


def _missing() -> str:
    cause = "Gazebo was not found."
    if gz := shutil.which("gz"):
        cause = f"{gz} is too old, or has neither ros_gz_bridge nor its Python bindings."
    elif ign := shutil.which("ign"):
        cause = f"{ign} is Gazebo Fortress or older."
    remedy = _ON_HUMBLE if os.environ.get("ROS_DISTRO") == "humble" else _FROM_ROS
    return f"{cause} Gazebo Harmonic or newer is needed. {remedy} {_FROM_CONDA}"


def _users_gazebo() -> Gazebo | None:
    if not (gz := shutil.which("gz")):
        return None
    env = {**os.environ, BOOTSTRAP_GUARD: "1"}
    found = re.search(r"^(\d+)\.\d+\.\d+", _output([gz, "sim", "--versions"], env) or "", re.M)
    if not found or int(found[1]) < _OLDEST_VERSION:
        return None
    transport, messages, sim, sdformat = _modules(int(found[1]))
    bridges = (Path(prefix, _BRIDGE) for prefix in search_path(env, "AMENT_PREFIX_PATH"))
    bridge = next((str(path) for path in bridges if path.is_file()), None)
    for python in (str(Path(gz).with_name("python3")), "/usr/bin/python3", sys.executable):
        if _output([python, "-c", f"import {transport}, {messages}.pose_pb2"], env) is not None:
            embeds = _output([python, "-c", f"import {sim}, {sdformat}"], env) is not None
            return Gazebo(gz, env, bridge, (python, transport, messages), embeds)
    return Gazebo(gz, env, bridge, None, False) if bridge else None


def _modules(version: int) -> tuple[str, ...]:
    if version >= _FIRST_PLAIN_MODULE_NAMES:
        return "gz.transport", "gz.msgs", "gz.sim", "sdformat"
    offsets = {"gz.transport": 5, "gz.msgs": 2, "gz.sim": 0, "sdformat": 6}
    return tuple(f"{name}{version + offset}" for name, offset in offsets.items())


def _output(command: Sequence[str], env: Mapping[str, str]) -> str | None:
    """What a program prints, or None if it fails."""
    try:
        return subprocess.check_output(
            command, env=env, stderr=subprocess.DEVNULL, errors="replace", timeout=60
        )
    except (OSError, subprocess.SubprocessError):
        return None


def _stamp() -> Path:
    return cache_folder() / f"gazebo-{fingerprint(*_PACKAGES)}" / "finished"


def _package_manager() -> str | None:
    return next(filter(None, map(shutil.which, _MANAGERS)), None)


def _our_gazebo() -> Gazebo:
    stamp, version = _stamp(), fingerprint(*_PACKAGES)
    prefix = stamp.with_name("env")
    env = {name: value for name, value in os.environ.items() if not _FOREIGN.fullmatch(name)}
    env[BOOTSTRAP_GUARD] = "1"
    if not is_done(stamp, version):
        if not (manager := _package_manager()):
            raise SetupError(_missing())
        title = f"installing Gazebo from conda-forge into {prefix} (3 GB)"
        once(stamp, version, title, lambda: _install(manager, prefix, env))
    env |= {
        "PATH": os.pathsep.join([str(prefix / "bin"), *search_path(env, "PATH")]),
        "CONDA_PREFIX": str(prefix),
        "PYTHONNOUSERSITE": "1",
        "GEM_HOME": str(prefix / "share" / "rubygems"),
        "OGRE2_RESOURCE_PATH": str(prefix / "lib" / "OGRE-Next"),
    }
    transport, messages, *_ = _modules(_INSTALLED_VERSION)
    bindings = (str(prefix / "bin" / "python"), transport, messages)
    # An installed ros_gz_bridge is built for another Gazebo, so it is not offered.
    return Gazebo(str(prefix / "bin" / "gz"), env, None, bindings, True)


def _install(manager: str, prefix: Path, env: Mapping[str, str]) -> None:
    # An interrupted attempt's downloads stay in the package manager's own cache.
    shutil.rmtree(prefix, ignore_errors=True)
    channel = ("--override-channels", "--channel", "conda-forge")
    run_quietly(
        [manager, "create", "--yes", "--prefix", prefix, *channel, *_PACKAGES],
        env,
        f"{Path(manager).name} could not install Gazebo. It needs conda-forge and 3 GB of disk.",
    )
