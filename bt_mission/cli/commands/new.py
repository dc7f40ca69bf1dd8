"""Make a ROS package with a mission of its own, which runs on the simulator at once."""

import argparse
import keyword
import os
import re
import shutil
import sys
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

from bt_mission.engine.errors import InputError
from bt_mission.share import share_path

_NEXT_STEPS = """Made the package {name}. Try it:

  cd {name}
  python -m pytest
  bt-mission demo missions/patrol.xml --config config/robot.yaml --world config/world.yaml

Its README.md says what each file is for.
If you use ./run, first open a shell that has these commands: ./run exec bash"""

# Each file there ends in `.in`, so that no tool takes it for one of bt_mission's own. `NAME` in a
# path, and `@NAME@` in a text, stand for the package's name. `DOT` in a path stands for a dot.
_TEMPLATE = Path(__file__).parents[1] / "package_template"

# As in REP 144.
_ROS_NAME = re.compile(r"[a-z](_?[a-z0-9])+")
_LONGEST = 100
# What colcon makes beside a package, or inside it.
_OF_COLCON = ("build", "install", "log")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the package's name, and its new folder's")


def execute(args: argparse.Namespace) -> int:
    write_package(args.name, Path())
    print(_NEXT_STEPS.format(name=args.name))
    return 0


def write_package(name: str, parent: Path) -> None:
    """Make the folder `name` in `parent`, whole or not at all. Raises InputError."""
    check_name(name, {path.name.partition(".")[0] for path in _TEMPLATE.iterdir()})
    folder = parent / name
    try:
        folder.mkdir()
        _fill(folder)
    except FileExistsError:
        raise InputError(
            f"{os.path.abspath(folder)} already exists, and was left as it is. "
            "Choose another name, or move it away."
        ) from None
    except OSError as error:
        raise InputError(f"the folder '{folder}' cannot be written: {error.strerror}") from None


def _fill(folder: Path) -> None:
    try:
        for source in _TEMPLATE.rglob("*.in"):
            _copy(source, folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _copy(source: Path, folder: Path) -> None:
    relative = str(source.relative_to(_TEMPLATE).with_suffix(""))
    target = folder / relative.replace("NAME", folder.name).replace("DOT", ".")
    target.parent.mkdir(exist_ok=True)
    target.write_text(source.read_text("utf-8").replace("@NAME@", folder.name), "utf-8")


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
