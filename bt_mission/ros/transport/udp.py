"""Keeps a process off Fast DDS's shared memory, which does not survive a `kill -9`.

A restarted process gets the port number of the one that was killed. Its peers go on writing to
the old port: for about 3 s as a rule, and for ever if the kill came just as a message arrived.
A killed or frozen process can also hold a lock in a peer's port.
"""

import os
from pathlib import Path

TRANSPORTS = "FASTDDS_BUILTIN_TRANSPORTS"
PROFILE, OLDER_PROFILE = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"
_KILTED_RCLPY = 9
# The PyPI build's profile, whose one setting ours repeats.
_REPLACEABLE = "bt_mission/portable/fastdds_profile.xml"


def prefer_udp() -> None:
    """Call it before the first node is made. The user's transports or profile win."""
    if os.environ.setdefault(TRANSPORTS, "UDPv4") != "UDPv4":
        return
    # ROS then adds shared memory regardless. The profile tells peers to send to us by UDP.
    if _discovery_is_local() and not _user_has_profile():
        profile = Path(__file__).resolve().with_name("udp_profile.xml")
        os.environ[profile_variable()] = str(profile)


def _discovery_is_local() -> bool:
    return (
        os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST"
        or os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    )


def _user_has_profile() -> bool:
    profiles = filter(None, map(os.environ.get, (PROFILE, OLDER_PROFILE)))
    return any(not profile.endswith(_REPLACEABLE) for profile in profiles)


def profile_variable() -> str:
    """Up to Jazzy only the older name is read. Kilted warns about it."""
    from importlib.metadata import PackageNotFoundError, version

    try:
        return OLDER_PROFILE if int(version("rclpy").split(".")[0]) < _KILTED_RCLPY else PROFILE
    except PackageNotFoundError:
        return PROFILE
