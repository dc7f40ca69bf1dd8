"""What the PyPI build of ROS needs from the machine, each named with its remedy."""

import os
import platform
import shutil
import sysconfig
from pathlib import Path

from .steps import SetupError

_OLDEST_GLIBC = (2, 28)
_USE_ROS = "Install ROS 2 and source its setup.bash; check, dry-run, draw and nodes need no ROS."


def require_supported_platform() -> None:
    """Refuse a machine for which there are no ROS wheels."""
    system, machine = platform.system(), platform.machine()
    if (system, machine) != ("Linux", "x86_64"):
        raise SetupError(
            f"The PyPI build of ROS 2 is for x86_64 Linux, and this is {machine} {system}. "
            + _USE_ROS
        )
    library, version = platform.libc_ver()
    if library != "glibc" or tuple(map(int, version.split(".")[:2])) < _OLDEST_GLIBC:
        raise SetupError(f"The PyPI build of ROS 2 needs glibc 2.28 or later. {_USE_ROS}")


def require_build_tools() -> None:
    """Refuse a machine that cannot compile the action types."""
    for variable, language, names in (
        ("CXX", "C++", ("c++", "g++", "clang++")),
        ("CC", "C", ("cc", "gcc", "clang")),
    ):
        candidates = os.environ.get(variable, "").split()[:1] or list(names)
        if not any(map(shutil.which, candidates)):
            raise SetupError(
                f"A {language} compiler is needed to generate the ROS action types, and none was "
                f"found (tried {', '.join(candidates)}). Install one (Debian, Ubuntu: "
                f"sudo apt install g++), or name it in {variable}."
            )
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        version = sysconfig.get_python_version()
        raise SetupError(
            "Python's headers are needed to generate the ROS action types. Install them "
            f"(Debian, Ubuntu: sudo apt install python{version}-dev)."
        )
