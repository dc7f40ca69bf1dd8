"""Finds the files that are installed beside the code: `config/`, `launch/` and `plugin.xml`."""

from pathlib import Path


def share_path(relative: str) -> Path:
    """Give the path of a shipped file, such as `config/mission.xml`."""
    source = Path(__file__).resolve().parents[1]
    # A checkout, or colcon's --symlink-install of one.
    if (source / "resource" / "bt_mission").is_file():
        return source / relative
    # pip and colcon both put share/ into the prefix that holds the code.
    for prefix in Path(__file__).absolute().parents:
        share = prefix / "share" / "bt_mission"
        if (share / "package.xml").is_file():
            return share / relative
    raise FileNotFoundError(f"bt_mission is incomplete: no share/bt_mission above {source}")
