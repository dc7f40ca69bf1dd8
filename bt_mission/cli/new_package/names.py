"""Which names a new package can have. It is a ROS package and a Python package at once."""

import keyword
import re
import sys
from collections.abc import Collection
from importlib.util import find_spec
from xml.etree import ElementTree

from bt_mission.engine.errors import InputError
from bt_mission.share import share_path

# As in REP 144.
_ROS_NAME = re.compile(r"[a-z](_?[a-z0-9])+")
_LONGEST = 100
# What colcon makes beside a package, or inside it.
_OF_COLCON = ("build", "install", "log")


def check_name(name: str, own_folders: Collection[str]) -> None:
    """Raises InputError. `own_folders` are the other names at the top of the package."""
    if not _is_well_formed(name):
        raise InputError(
            f"{name[:_LONGEST]!r} cannot name a ROS package. Use 2 to {_LONGEST} lower-case "
            f"letters, digits and single underscores, with a letter first.{_advice(name)}"
        )
    if owner := _owner(name, own_folders):
        raise InputError(f"'{name}' is taken by {owner}. Choose another, such as 'my_{name}'.")


def _is_well_formed(name: str) -> bool:
    return len(name) <= _LONGEST and bool(_ROS_NAME.fullmatch(name))


def _advice(name: str) -> str:
    if "/" in name:
        return " The package is made in the current folder, so cd to where it belongs."
    mended = re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).strip("_").lower()
    return f" Did you mean '{mended}'?" if _is_well_formed(mended) else ""


def _owner(name: str, own_folders: Collection[str]) -> str:
    if name in own_folders or name in _OF_COLCON:
        return "a file or folder that the package needs"
    if keyword.iskeyword(name) or name in sys.stdlib_module_names:
        return "Python itself"
    if name in _needed_packages():
        return "a package that missions need"
    # A mere folder of that name counts as a module too, but has no origin and hides nothing.
    if (installed := find_spec(name)) and installed.origin:
        return f"the Python module {installed.origin}"
    return ""


def _needed_packages() -> set[str | None]:
    """They may be missing here, and still be on the robot."""
    manifest = ElementTree.parse(share_path("package.xml"))
    return {element.text for tag in ("name", "exec_depend") for element in manifest.iter(tag)}
