"""Writes a new package from `template/`.

Each file there ends in `.in`, so that no tool takes it for one of bt_mission's own. `NAME` in a
path, and `@NAME@` in a text, stand for the package's name. `DOT` in a path stands for a dot.
"""

import os
import shutil
from pathlib import Path

from bt_mission.cli.new_package.names import check_name
from bt_mission.engine.errors import InputError

_TEMPLATE = Path(__file__).with_name("template")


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
