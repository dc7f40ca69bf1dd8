"""Makes the PyPI build of ROS complete in the running process, as after `pip install`."""

import ctypes
import importlib
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from .action_types import PACKAGES, declarations_version, generate
from .steps import fingerprint, once
from .variables import append_path, cache_folder, switch_off_type_lookup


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
