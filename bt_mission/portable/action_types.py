"""Generates with rosidl the action types that the PyPI build of ROS lacks."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from .prerequisites import require_build_tools
from .steps import fingerprint, run_quietly
from .variables import with_ros_prefix

_DECLARATIONS = Path(__file__).resolve().with_name("interfaces")

# Each generated package, and the packages that its declarations use.
PACKAGES = {
    "nav2_msgs": ("builtin_interfaces", "geometry_msgs", "nav_msgs", "std_msgs"),
    "control_msgs": ("builtin_interfaces", "sensor_msgs", "std_msgs", "trajectory_msgs"),
    "tf2_msgs": ("builtin_interfaces", "geometry_msgs"),
}

_MANIFEST = """<?xml version="1.0"?>
<package format="3">
  <name>{name}</name>
  <version>0.0.0</version>
  <description>The part of {name} that bt_mission uses</description>
  <maintainer email="maintainers@example.org">bt_mission</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
"""


def declarations_version() -> str:
    """Give a text that changes whenever the generated code would."""
    return fingerprint(*sorted(path for path in _DECLARATIONS.rglob("*") if path.is_file()))


def generate(
    packages: Iterable[str],
    python: Path,
    wheels: Path,
    destination: Path,
    distribution: str = "kilted",
) -> None:
    """Build `packages` against the ROS wheels in the prefix `wheels`, and install them.

    The declarations are Kilted's. A folder named after `distribution` has those that differ.
    """
    require_build_tools()
    env = with_ros_prefix(os.environ, wheels)
    env["PATH"] = os.pathsep.join([str(wheels / "bin"), env.get("PATH", os.defpath)])
    # A sourced workspace must not end up linked into what is cached.
    env["AMENT_PREFIX_PATH"] = env["CMAKE_PREFIX_PATH"] = str(wheels)
    for name in packages:
        with tempfile.TemporaryDirectory(prefix="bt_mission-") as scratch:
            source, build = Path(scratch, name), Path(scratch, "build")
            shutil.copytree(_DECLARATIONS / name, source)
            if (differing := _DECLARATIONS / distribution / name).is_dir():
                shutil.copytree(differing, source, dirs_exist_ok=True)
            shutil.copy(_DECLARATIONS / "interfaces.cmake", source / "CMakeLists.txt")
            (source / "package.xml").write_text(_MANIFEST.format(name=name))
            settings = {
                "PACKAGE": name,
                "USES": ";".join(PACKAGES[name]),
                "BUILD_TESTING": "OFF",
                "CMAKE_INSTALL_PREFIX": destination,
                "CMAKE_INSTALL_RPATH": "$ORIGIN",
                "Python3_EXECUTABLE": python,
            }
            definitions = [f"-D{key}={value}" for key, value in settings.items()]
            failure = f"Generating {name} failed."
            run_quietly(["cmake", "-GNinja", "-S", source, "-B", build, *definitions], env, failure)
            run_quietly(["cmake", "--build", build, "--target", "install"], env, failure)
