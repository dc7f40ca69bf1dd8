"""The package as ROS users get it: built by colcon in a workspace of its own."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from support.processes import CHECKOUT, Process

_NOT_SOURCES = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "install", "log")


def copy_sources(destination):
    """Copy the checkout without its environment, so that building leaves the checkout alone."""
    return Path(shutil.copytree(CHECKOUT, destination, ignore=_NOT_SOURCES))


@dataclass(frozen=True)
class Workspace:
    root: Path

    @property
    def prefix(self):
        return self.root / "install" / "bt_mission"

    def command(self, *words):
        """Give the command line that runs `words` in the root, with the workspace sourced."""
        script = 'cd "$0" && source install/local_setup.bash && exec "$@"'
        return ["bash", "-c", script, self.root, *words]


def colcon_workspace(root, *options):
    copy_sources(root / "src" / "bt_mission")
    build = Process("colcon", "build", *options, cwd=root)
    try:
        assert build.wait(240) == 0, build
    finally:
        build.stop()
    return Workspace(root)
