"""Put a robot that serves jobs under a master control, with VDA 5050 over MQTT.

The broker's password goes in the variable BT_MISSION_MQTT_PASSWORD.
An option takes the place of its key in the configuration's `vda5050` section.
"""

import argparse
import os
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bt_mission.cli.fleets import parse_namespace
from bt_mission.config.schema import Item, Record
from bt_mission.config.vda5050 import PASSWORD_VARIABLE, VERSIONS, Vda5050Settings
from bt_mission.config.yaml_reader import read_yaml
from bt_mission.engine.errors import InputError, Source

NEEDS_ROS = True
_OPTIONS = ("broker", "manufacturer", "serial", "version", "interface", "ca_file")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--broker", metavar="URL", help="mqtt://HOST:PORT, or mqtts://USER@HOST")
    parser.add_argument("--manufacturer", metavar="M", help="in the topics (default: bt_mission)")
    parser.add_argument(
        "--serial", metavar="S", help="in the topics (default: the namespace, or else robot)"
    )
    parser.add_argument("--version", choices=VERSIONS, help="of VDA 5050 (default: 2.0.0)")
    parser.add_argument("--interface", help="what the topics begin with (default: uagv)")
    parser.add_argument("--ca-file", metavar="FILE", help="the certificates that mqtts:// trusts")
    parser.add_argument("--config", metavar="FILE", help="the robot's configuration")
    parser.add_argument(
        "--robot",
        type=parse_namespace,
        metavar="NAMESPACE",
        help="the mission node's namespace (default: ROS's own)",
    )
    parser.add_argument(
        "--control",
        choices=("local", "master"),
        help="only give the robot back to local jobs, or to the master control again, and exit",
    )


def require_paho() -> None:
    """Say what to install. Raises InputError."""
    if find_spec("paho") is None:
        raise InputError(
            "VDA 5050 needs paho-mqtt, which is not installed: "
            "sudo apt install python3-paho-mqtt, or pip install paho-mqtt"
        )


def execute(args: argparse.Namespace) -> int:
    if args.control:
        return _give_control(args)
    require_paho()
    from bt_mission.cli.output import ignore_output_errors
    from bt_mission.client.connection import Connection
    from bt_mission.config.skills import BatterySettings, NavigationSettings
    from bt_mission.ros.context import StopSignals, namespace_arguments, ros_context
    from bt_mission.vda5050.process import Process

    # Only these sections, as the others may need plugins.
    content = read_yaml(args.config) if args.config else None
    top = Item(content or {}, "the configuration", Source(args.config or ""))
    top.names()
    settings = _settings(Record(Vda5050Settings).read(top["vda5050"]), args)
    navigation = Record(NavigationSettings).read(top["navigation"])
    battery = Record(BatterySettings).read(top["battery"])
    password = os.environ.pop(PASSWORD_VARIABLE, "")
    ignore_output_errors()
    signals = StopSignals()
    with ros_context(args.ros_args):
        own_arguments = namespace_arguments([args.robot])[0] if args.robot else None
        connection = Connection("vda5050", cli_args=own_arguments)
        name = connection.node.get_namespace().strip("/").replace("/", "_") or "robot"
        settings = replace(settings, serial=settings.serial or name)
        process = Process(connection, settings, navigation, battery, password)
        process.run(lambda: bool(signals.received))
        connection.close()
    return 0


def _settings(configured: Vda5050Settings, args: argparse.Namespace) -> Vda5050Settings:
    folder = Path(args.config or "").expanduser().parent
    files = {key: getattr(configured, key) for key in ("ca_file", "cert_file", "key_file")}
    changes: dict[str, Any] = {k: str(folder / Path(v).expanduser()) for k, v in files.items() if v}
    changes |= {key: value for key in _OPTIONS if (value := getattr(args, key)) is not None}
    settings = replace(configured, **changes)
    if not settings.broker:
        raise InputError("name the broker, as with --broker mqtt://localhost")
    return settings


def _give_control(args: argparse.Namespace) -> int:
    from bt_mission.cli.robots import connect

    with connect(args) as client:
        client.bt_give_control(to_master=args.control == "master")
    return 0
