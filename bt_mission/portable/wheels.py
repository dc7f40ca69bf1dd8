"""The PyPI build of ROS: what it needs, its variables, and the action types that it lacks."""

import ctypes
import importlib
import os
import platform
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Mapping, MutableMapping
from importlib.util import find_spec
from pathlib import Path

from .steps import SetupError, fingerprint, once, run_quietly

# The ROS wheels restart Python with their libraries on the search path, unless this is set.
# Children inherit it, so the Python of another environment needs it removed.
BOOTSTRAP_GUARD = "_ROS_WHEELS_BOOTSTRAP_COMPLETE"

_OLDEST_GLIBC = (2, 28)
_USE_ROS = "Install ROS 2 and source its setup.bash; check, dry-run, draw and nodes need no ROS."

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


def search_path(env: Mapping[str, str], variable: str) -> list[str]:
    """List the folders of a variable such as PATH."""
    return [folder for folder in env.get(variable, "").split(os.pathsep) if folder]


def append_path(env: MutableMapping[str, str], variable: str, folder: Path) -> None:
    """Add a folder last, so that whatever the user has installed wins."""
    env[variable] = os.pathsep.join(dict.fromkeys([*search_path(env, variable), str(folder)]))


def with_ros_prefix(env: Mapping[str, str], prefix: Path) -> dict[str, str]:
    """Give a copy of `env` for starting the programs of a prefix that holds the ROS wheels."""
    result = dict(env)
    result.pop(BOOTSTRAP_GUARD, None)
    append_path(result, "AMENT_PREFIX_PATH", prefix)
    append_path(result, "CMAKE_PREFIX_PATH", prefix)
    switch_off_type_lookup(result)
    return result


def switch_off_type_lookup(env: MutableMapping[str, str]) -> None:
    """In the wheels' Fast DDS 3.2, its thread can crash a process as another one appears.

    ROS matches types by name and hash, without it. A profile of the user's wins.
    """
    if "FASTRTPS_DEFAULT_PROFILES_FILE" not in env:
        profile = Path(__file__).resolve().with_name("fastdds_profile.xml")
        env.setdefault("FASTDDS_DEFAULT_PROFILES_FILE", str(profile))


def cache_folder() -> Path:
    """Give the user's folder for what set-up keeps outside a checkout."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "bt_mission").absolute()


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


def prepare_ros() -> None:
    """Register the ROS wheels, and supply the missing action types from a cache.

    Does nothing to an ordinary ROS installation.
    """
    if not _rclpy_is_a_wheel():
        return
    append_path(os.environ, "AMENT_PREFIX_PATH", Path(sys.prefix))
    switch_off_type_lookup(os.environ)
    for package in PACKAGES:
        if find_spec(package) is None:
            _activate(_cached(package))


def _rclpy_is_a_wheel() -> bool:
    spec = find_spec("rclpy")
    return bool(spec and spec.origin and (Path(spec.origin).parents[1] / "ros_rclpy.libs").is_dir())


def _cached(package: str) -> Path:
    from importlib.metadata import version

    distribution = "jazzy" if version("ros-rclpy").startswith("7.") else "kilted"
    key = fingerprint(
        declarations_version(), sys.version, *map(version, ("ros-rosidl-generator-py", "numpy"))
    )
    prefix = cache_folder() / f"{package}-{key}"
    once(
        prefix / "finished",
        key,
        f"generating the action types of {package}",
        lambda: generate([package], Path(sys.executable), Path(sys.prefix), prefix, distribution),
    )
    return prefix


def _activate(prefix: Path) -> None:
    modules = next(prefix.glob("lib*/python*/*-packages"))
    sys.path.append(str(modules))
    importlib.invalidate_caches()
    # The loader read its search path at start-up, but it finds by name what is already loaded.
    for library in sorted(prefix.glob("lib/*.so")):
        ctypes.CDLL(str(library))
    append_path(os.environ, "AMENT_PREFIX_PATH", prefix)
    append_path(os.environ, "LD_LIBRARY_PATH", prefix / "lib")
    append_path(os.environ, "PYTHONPATH", modules)
