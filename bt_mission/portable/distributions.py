"""The ROS distributions that `./run` can take from PyPI."""

import os
from pathlib import Path

from .steps import SetupError

DEFAULT_DISTRIBUTION = "kilted"
_ON_PYPI = (DEFAULT_DISTRIBUTION, "jazzy")
_SWITCH = "BT_MISSION_DISTRO"


def chosen_distribution(sourced: str | None) -> str:
    """Give the sourced distribution, else the one that the user asks for, else the default."""
    asked = os.environ.get(_SWITCH, "").lower()
    if sourced and asked not in ("", sourced):
        raise SetupError(
            f"{_SWITCH} asks for {asked}, but {sourced} is sourced. "
            f"Unset {_SWITCH}, or use a shell without ROS."
        )
    if not sourced and asked not in ("", *_ON_PYPI):
        raise SetupError(
            f"{_SWITCH} must be {' or '.join(_ON_PYPI)}, not '{asked}'. "
            "For another distribution, install it and source its setup.bash."
        )
    return sourced or asked or DEFAULT_DISTRIBUTION


def pins_of(requirements: Path, distribution: str, group: str) -> Path:
    """Find a group's pins. A folder named after the distribution has those that differ."""
    own = requirements / distribution / f"{group}.txt"
    return own if own.exists() else requirements / own.name
