"""Look-up of ROS packages, for `<include ros_pkg=...>`."""

import os
from pathlib import Path


def find_package(name: str) -> Path:
    """The share folder of an installed package.

    This reads the ament index directly, so that `check` needs no ROS Python modules.
    """
    for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
        share = Path(prefix, "share")
        if name.isidentifier() and (share / "ament_index/resource_index/packages" / name).is_file():
            return share / name
    raise LookupError(f"no ROS package '{name}' is installed; source its workspace first")
