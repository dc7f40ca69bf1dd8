"""Keeps a simulation and the robots on other machines apart."""

import os
import sys
from pathlib import Path

from bt_mission.engine.errors import InputError
from bt_mission.ros.transport.udp import OLDER_PROFILE, PROFILE, profile_variable

_FAST_DDS = ("rmw_fastrtps_cpp", "rmw_fastrtps_dynamic_cpp")
_CYCLONE_DDS = "rmw_cyclonedds_cpp"
_ROUTES = Path("/proc/net/route")
_PACKAGE = Path(__file__).resolve().parents[1]

# Each of these can lead to another machine, whatever ROS_AUTOMATIC_DISCOVERY_RANGE says.
_WAYS_OUT = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS_SUPER_CLIENT",
    "ROS2_EASY_MODE",
    "FASTDDS_ENVIRONMENT_FILE",
    PROFILE,
    OLDER_PROFILE,
    "CYCLONEDDS_URI",
)

# LOCALHOST only stops a process from calling other machines. These keep out one that calls us.
_FAST_DDS_PROFILE = str(_PACKAGE / "sim" / "local_profile.xml")
# Binding Cyclone DDS to the loopback interface would hide it from this machine's tools too.
# They find it by its announcements, which by default come only every 30 s.
_CYCLONE_DDS_CONFIG = (
    "<General><ExternalNetworkAddress>127.0.0.1</ExternalNetworkAddress></General>"
    "<Discovery><SPDPInterval>3s</SPDPInterval></Discovery>"
)


def keep_discovery_local() -> None:
    """Confine this process and its children to this machine. Call it before `rclpy.init`.

    Raises InputError for a middleware that cannot be confined.
    """
    middleware = _middleware()
    if middleware not in (*_FAST_DDS, _CYCLONE_DDS):
        raise InputError(
            f"A simulation cannot be kept apart from real robots with {middleware}, which "
            "ROS_AUTOMATIC_DISCOVERY_RANGE does not confine to this machine. For the simulation "
            "and the tools that look at it: export RMW_IMPLEMENTATION=rmw_fastrtps_cpp"
        )
    _set_ways_out_aside()
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    # Fast DDS also reads a profile that lies in the working directory.
    os.environ["SKIP_DEFAULT_XML_FILE"] = "1"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"  # it binds either DDS to the loopback interface
    elif middleware in _FAST_DDS:
        os.environ[profile_variable()] = _FAST_DDS_PROFILE
    elif _has_network():  # Cyclone DDS refuses an external address where there is only loopback
        os.environ["CYCLONEDDS_URI"] = _CYCLONE_DDS_CONFIG


def _has_network() -> bool:
    _heading, *routes = _ROUTES.read_text().splitlines()
    return bool(routes)


def _middleware() -> str:
    if chosen := os.environ.get("RMW_IMPLEMENTATION"):
        return chosen
    from rclpy.utilities import get_rmw_implementation_identifier

    return str(get_rmw_implementation_identifier())


def _set_ways_out_aside() -> None:
    ignored = []
    for name in _WAYS_OUT:
        value = os.environ.pop(name, "")
        if value and not _is_our_own(value):
            ignored.append(name)
    if ignored:
        print(
            f"The simulation stays on this machine, and ignores {', '.join(ignored)}. "
            "A program that is to see it must do without that too.",
            file=sys.stderr,
        )


def _is_our_own(setting: str) -> bool:
    return setting == _CYCLONE_DDS_CONFIG or setting.startswith(f"{_PACKAGE}{os.sep}")
