"""The environment variables through which ROS and set-up find their files."""

import os
from collections.abc import Mapping, MutableMapping
from pathlib import Path

# The ROS wheels restart Python with their libraries on the search path, unless this is set.
# Children inherit it, so the Python of another environment needs it removed.
BOOTSTRAP_GUARD = "_ROS_WHEELS_BOOTSTRAP_COMPLETE"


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
