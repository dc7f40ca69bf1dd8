"""The reader of configuration files."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

from bt_mission.engine.blackboard import EMPTY
from bt_mission.engine.errors import Source
from bt_mission.parsing.schema import REQUIRED, Section
from bt_mission.parsing.yaml_reader import read_yaml
from bt_mission.ros.leaves.declared import declare_leaf
from bt_mission.ros.messages.interfaces import NotInstalledError, field_at, interface_type
from bt_mission.ros.messages.names import checked_name
from bt_mission.ros.messages.poses import Pose2D
from bt_mission.ros.settings import (
    DURABILITIES,
    RELIABILITIES,
    Battery,
    BridgedTopic,
    Config,
    Gripper,
    Navigation,
    Qos,
    Timeouts,
)

_SECTIONS = (
    *("places", "blackboard", "navigation", "battery", "gripper"),
    *("timeouts", "bridge", "wait_for", "plugins", "leaves"),
)
_TO_TOPIC_KEYS = ("topic", "type", "key", "field", "qos")
_FROM_TOPIC_KEYS = (*_TO_TOPIC_KEYS, "lifetime", "fallback", "required")
_GRIPPER_NEEDS = {
    "gripper_command": (),
    "parallel_gripper_command": ("joint",),
    "set_bool": ("service",),
    "trigger": ("open_service", "close_service"),
}


def read_config(path: str | Path) -> Config:
    """Raises ConfigError. Types whose package is not installed are checked when the node starts."""
    top = Section(read_yaml(path), "the configuration", Source(str(path)), _SECTIONS)
    bridge = top.section("bridge", ("from_topics", "to_topics"))
    initial, leaves = top.section("blackboard"), top.section("leaves")
    timeouts = top.section("timeouts", _keys(Timeouts))
    with top.blaming("wait_for"):
        wait_for = tuple(map(checked_name, top.texts("wait_for")))
    return Config(
        places=_places(top.section("places")),
        blackboard={key: initial.value(key, None) for key in initial},
        navigation=_navigation(top.section("navigation", _keys(Navigation))),
        battery=_battery(top.section("battery", _keys(Battery))),
        gripper=_gripper(top.section("gripper", _keys(Gripper))),
        timeouts=Timeouts(**{key: timeouts.positive(key, REQUIRED) for key in timeouts}),
        from_topics=tuple(map(_bridged, bridge.sections("from_topics", _FROM_TOPIC_KEYS))),
        to_topics=tuple(map(_bridged, bridge.sections("to_topics", _TO_TOPIC_KEYS))),
        wait_for=wait_for,
        plugins=tuple(
            (
                str(Path(path).parent / name) if name.endswith(".py") else name,
                top.source_of("plugins"),
            )
            for name in top.texts("plugins")
        ),
        leaves={name: (declare_leaf(name, leaves), leaves.source_of(name)) for name in leaves},
    )


def _keys(settings: Any) -> list[str]:
    return [field.name for field in fields(settings)]


def _name(section: Section, key: str, default: str = REQUIRED) -> str:
    name = section.text(key, default)
    with section.blaming(key):
        return checked_name(name) if key in section else name


def _places(section: Section) -> dict[str, Pose2D]:
    places = {}
    for name in section:
        if isinstance(section.value(name), dict):
            section.section(name, Pose2D._fields)
        with section.blaming(name):
            places[name] = Pose2D.of(section.value(name))
    return places


def _navigation(section: Section) -> Navigation:
    return Navigation(
        action=_name(section, "action", Navigation.action),
        frame=section.text("frame", Navigation.frame),
        stand_off=section.number("stand_off", Navigation.stand_off),
    )


def _battery(section: Section) -> Battery:
    return Battery(
        topic=_name(section, "topic", Battery.topic),
        scale=section.choice("scale", ("fraction", "percent"), Battery.scale),
        max_age=section.positive("max_age", Battery.max_age),
        charge_timeout=section.positive("charge_timeout", Battery.charge_timeout),
        qos=_qos(section),
    )


def _gripper(section: Section) -> Gripper:
    interface = section.choice("interface", _GRIPPER_NEEDS, Gripper.interface)
    for key in _GRIPPER_NEEDS[interface]:
        section.text(key)
    for key in ("service", "open_service", "close_service"):
        if key in section and key not in _GRIPPER_NEEDS[interface]:
            raise section.error(key, f"'{key}' has no meaning with interface: {interface}")
    gripper = Gripper(
        interface=interface,
        action=_name(section, "action", Gripper.action),
        open=section.number("open", Gripper.open),
        closed=section.number("closed", Gripper.closed),
        tolerance=section.positive("tolerance", Gripper.tolerance),
        max_effort=section.number("max_effort", Gripper.max_effort),
        joint=section.text("joint", ""),
        service=_name(section, "service", ""),
        open_service=_name(section, "open_service", ""),
        close_service=_name(section, "close_service", ""),
    )
    if abs(gripper.open - gripper.closed) <= gripper.tolerance:
        raise section.error("open", "'open' and 'closed' must differ by more than 'tolerance'")
    return gripper


def _qos(owner: Section) -> Qos:
    section = owner.section("qos", _keys(Qos))
    depth = section.positive("depth", Qos.depth)
    if depth != int(depth) or depth > 10_000:
        raise section.error("depth", "'depth' must be a whole number, 10000 at most")
    return Qos(
        section.choice("reliability", RELIABILITIES, "auto"),
        section.choice("durability", DURABILITIES, "auto"),
        int(depth),
    )


def _bridged(section: Section) -> BridgedTopic:
    bridged = BridgedTopic(
        topic=_name(section, "topic"),
        type=section.text("type"),
        key=section.text("key"),
        field=section.text("field", ""),
        qos=_qos(section),
        lifetime=section.positive("lifetime"),
        fallback=section.value("fallback", EMPTY),
        required=section.flag("required", False),
        source=section.source,
    )
    if "fallback" in section and "lifetime" not in section:
        raise section.error("fallback", "'fallback' needs a 'lifetime', after which it is used")
    with section.blaming("type"), suppress(NotInstalledError):
        message_type = interface_type(bridged.type, "msg")
        if bridged.field:
            with section.blaming("field"):
                field_at(message_type, bridged.field)
    return bridged
