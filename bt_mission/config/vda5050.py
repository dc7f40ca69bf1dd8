"""The configuration's `vda5050` section, and the broker's address."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import unquote, urlsplit

from bt_mission.config.general import RosName
from bt_mission.config.schema import Number, Positive
from bt_mission.engine.errors import InputError

VERSIONS = ("2.0.0", "2.1.0")
PASSWORD_VARIABLE = "BT_MISSION_MQTT_PASSWORD"
_PORTS = {"mqtt": 1883, "mqtts": 8883}


class Address(NamedTuple):
    """A broker's URL. As text, it has no user's name."""

    scheme: str
    host: str
    port: int
    user: str

    @classmethod
    def of(cls, url: str) -> Address:
        """Raises InputError, which never repeats the URL: that may hold a password."""
        form = "the broker must be given as mqtt://HOST:PORT or mqtts://USER@HOST:PORT"
        try:
            parts = urlsplit(url.strip() if "://" in url else f"mqtt://{url.strip()}")
            if parts.password is not None:
                raise InputError(f"give the broker's password in {PASSWORD_VARIABLE}, not its URL")
            host, port = parts.hostname, parts.port
            (host or "").encode("idna")
        except ValueError:
            raise InputError(form) from None
        has_more = parts.path.strip("/") or parts.query or parts.fragment
        if parts.scheme not in _PORTS or not host or port == 0 or has_more:
            raise InputError(form)
        return cls(parts.scheme, host, port or _PORTS[parts.scheme], unquote(parts.username or ""))

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}"


@dataclass(frozen=True)
class Vda5050Settings:
    """How the robot works under a master control."""

    broker: str = ""
    """The MQTT broker, as mqtt://HOST:PORT or mqtts://USER@HOST:PORT."""
    manufacturer: str = "bt_mission"
    """The robot's maker, as its topics name it."""
    serial: str = ""
    """The robot's serial number. Default: its namespace, or else `robot`."""
    version: Literal["2.0.0", "2.1.0"] = "2.0.0"
    """The version of VDA 5050 that the robot writes."""
    interface: str = "uagv"
    """What the topics begin with."""
    ca_file: str = ""
    """The certificates that mqtts:// trusts, in place of the system's."""
    cert_file: str = ""
    """The robot's own certificate, for a broker that asks for one."""
    key_file: str = ""
    """The key of that certificate, unless it is in the same file."""
    map_id: str = ""
    """The robot's map. Without it, the robot takes the name that the orders give."""
    tolerance: Positive = 0.5
    """Metres within which a robot that stands is at a node. Keep it above Navigation2's."""
    action: RosName = "navigate_through_poses"
    """A nav2_msgs/action/NavigateThroughPoses server."""
    speed_limit_topic: RosName = "speed_limit"
    """Where Navigation2's controller server takes an edge's `maxSpeed`."""
    state_interval: Annotated[float, Number(least=0.1, most=30)] = 5.0
    """Seconds between two states while nothing happens."""
    visualization_interval: Annotated[float, Number(least=0)] = 0.5
    """Seconds between two messages on `visualization`; 0 for none."""
    factsheet: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Fields of the factsheet's sections, such as `physicalParameters: {speedMax: 1.2}`."""
