"""What a target stands for: a literal, a message, a blackboard key or a place."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from typing import Any, ClassVar

from bt_mission.config.sections import Sections
from bt_mission.config.skills import Places
from bt_mission.engine.blackboard import Blackboard
from bt_mission.engine.checking import Surroundings, TargetForm
from bt_mission.engine.coroutines import until
from bt_mission.engine.errors import Failed, suggest
from bt_mission.engine.node import Node
from bt_mission.engine.ports import FilledText, is_json, keys_in_text, reference
from bt_mission.engine.values import list_items, read_float
from bt_mission.messages.interfaces import interface_type, is_message
from bt_mission.messages.poses import Pose2D, yaw_of
from bt_mission.ros.leaves.base import RosLeaf
from bt_mission.ros.leaves.calls import connections_of
from bt_mission.treefile.problems import quoted

# A full turn, as people round it.
_MOST_RADIANS = 6.3
# nanoseconds;frame;x;y;z;qx;qy;qz;qw. The first two may be left out of a single pose.
_STAMPED_PARTS, _HEADER_PARTS = 9, 2
_NUMBER = r"\s*[-+]?[0-9.][0-9.eE+-]*\s*"
_WITH_COMMAS = re.compile(rf"\s*[(\[]?({_NUMBER}(?:,{_NUMBER})+)[)\]]?\s*")


def is_name(target: Any) -> bool:
    """Whether the target is the name of a key or a place, and not a written pose."""
    return isinstance(target, str) and ";" not in target and not _is_a_list(target)


def _is_a_list(text: str) -> bool:
    return "[" in text and is_json(text)


def refuse_commas(name: str) -> None:
    """Raise ValueError for numbers with commas between them, which would be taken for a name."""
    if match := _WITH_COMMAS.fullmatch(name):
        meant = "".join(match[1].split()).replace(",", ";")
        raise ValueError(f"{name!r:.80} is not a pose; write it with semicolons: {meant:.80}")


def target_problems(
    attributes: Mapping[str, str], port: str, required: bool = False
) -> Iterator[str]:
    """What is wrong with the literal that a tree gives to a port for a target."""
    if required and port not in attributes:
        yield f"port '{port}' is required"
    target = attributes.get(port, "")
    if keys_in_text(target):
        return
    try:
        if is_name(target):
            refuse_commas(target)
        elif reference(target, port) is None:
            Pose2D.of(target)
    except ValueError as error:
        yield f"port '{port}': {error}"


class TargetLeaf(RosLeaf):
    """A leaf whose untyped inputs are targets."""

    # The ports whose literals `check` holds against the configuration's places.
    target_ports: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def bt_targets(cls) -> Mapping[str, TargetForm]:
        ports = (cls.bt_ports[name] for name in cls.target_ports)
        return {port.name: _FORMS.get(type(port), ONE_TARGET) for port in ports}

    def setup(self, **resources: Any) -> None:
        super().setup(**resources)
        # A detection is older than the leaf's start, and TF can only serve what it has heard.
        if "connections" in resources and any(map(self._may_be_message, self.bt_ports)):
            connections_of(self).transforms.listen()

    def bt_find_slips(self, around: Surroundings) -> None:
        super().bt_find_slips(around)
        for port in self.target_ports:
            for target in self.literal_targets(port, around):
                if is_name(target):
                    _check_name(self, port, target.strip(), around)
                else:
                    _check_pose(self, port, target, around)

    def literal_targets(self, port_name: str, around: Surroundings) -> list[Any]:
        """The targets that the tree file itself puts behind the port."""
        entry = self.bt_entries[self.bt_ports[port_name]]
        if not entry.key and is_name(entry.value) and _WITH_COMMAS.fullmatch(entry.value):
            return []  # In the port itself, commas are an error already.
        return around.literals_in(self, entry)

    def _may_be_message(self, port_name: str) -> bool:
        port = self.bt_ports[port_name]
        entry = self.bt_entries[port]
        if port.direction != "input" or not (port.type in (object, list) or is_message(port.type)):
            return False
        given = entry.value if isinstance(entry.value, list) else [entry.value]
        return bool(entry.key) or any(map(self._may_name_a_key, given))

    def _may_name_a_key(self, target: Any) -> bool:
        if not is_name(target):
            return False
        name = target.strip()
        is_key = name in connections_of(self).config.bridged_keys or name in self.blackboard
        return is_key or name not in self.tree.settings(Places)

    async def read_target(self, port_name: str) -> tuple[Any, bool]:
        """As `look_up`, for a port. A bridged key behind it is waited for."""
        await self.wait_for_port(port_name)
        return await self.look_up(getattr(self, self.bt_ports[port_name].attribute))

    async def wait_for_port(self, port_name: str) -> None:
        """Wait for a value of each bridged key that is behind the port."""
        for entry in self.bt_entries[self.bt_ports[port_name]].origins:
            if entry.path in connections_of(self).config.bridged_keys:
                await self._key_for("@" + entry.path)

    async def look_up(self, target: Any) -> tuple[Any, bool]:
        """What the target finally names, and whether that is a place of the configuration."""
        places = self.tree.settings(Places)
        seen: list[str] = []
        while is_name(target):
            name = target.strip()
            key = None if name in seen else await self._key_for(name)
            seen.append(name)
            if key is not None:
                target = self.blackboard[key]
            elif name in places:
                return places[name], True
            else:
                hint = suggest(name, {*places, *self.tree.blackboard} - {name})
                raise Failed(f"'{name}' is neither a blackboard key nor a configured place.{hint}")
        return target, False

    async def _key_for(self, name: str) -> str | None:
        """Names reach the root's blackboard from any subtree, since the bridge writes there."""
        connections = connections_of(self)
        root_key = "@" + name.removeprefix("@")
        if name in self.blackboard:
            return name
        if root_key not in self.blackboard and root_key[1:] in connections.config.bridged_keys:
            patience = connections.config.timeouts.server
            deadline = time.monotonic() + patience
            self.feedback_message = f"waiting for the bridged key '{name}'"
            await until(lambda: root_key in self.blackboard or time.monotonic() > deadline)
            if root_key not in self.blackboard:
                raise Failed(f"the topic bridged to '{name}' gave no fresh value in {patience:g} s")
        return root_key if root_key in self.blackboard else None


def _check_name(leaf: Node, port: str, name: str, around: Surroundings) -> None:
    """Report a name that stands for nothing, or for a place whose yaw is in degrees."""
    places = around.settings.get(Places)
    if places is None or around.is_key(name):
        return
    if name not in places:
        message = f"{quoted(name)} is neither a configured place nor a key that is written."
        listing = f" The places are: {', '.join(list(places)[:20])}."
        advice = listing if places else " Add it to 'places'."
        around.report_unknown(leaf, f", port '{port}': {message}", name, places, advice)
    elif slip := yaw_slip(places[name].yaw, f"the yaw of the place {quoted(name)}"):
        around.slip(leaf, f", port '{port}': {slip}")


def _check_pose(leaf: Node, port: str, target: Any, around: Surroundings) -> None:
    """Report a pose whose yaw is in degrees."""
    with suppress(ValueError):  # What is no pose is an error, and reported as such.
        if slip := yaw_slip(Pose2D.of(target).yaw, "the yaw"):
            around.slip(leaf, f", port '{port}': {slip}")


def yaw_slip(yaw: float, title: str) -> str:
    """What to say of a yaw of more than a full turn; empty for any other."""
    if abs(yaw) <= _MOST_RADIANS:
        return ""
    same_way = math.remainder(yaw, math.tau)
    return f"{in_degrees(yaw, title)} If you do mean {yaw:g} radians, write {same_way:.3g}."


def in_degrees(angle: float, title: str) -> str:
    """The warning for an angle that seems to be in degrees."""
    radians = f"{math.radians(angle):.3g}"
    return f"{title} is {angle:g}, which looks like degrees. In radians that is {radians}."


class PosePort(FilledText[Any]):
    """A port for one target, which also reads Navigation2's spelling of a pose."""

    def _literal(self, given: Any, blackboard: Blackboard) -> Any:
        if is_name(given):
            refuse_commas(given)
        return as_target(given)


class RoutePort(FilledText[Any]):
    """A port for a list of targets, which also reads Navigation2's spelling of one."""

    def _literal(self, given: Any, blackboard: Blackboard) -> Any:
        return as_targets(given)


def as_target(value: Any) -> Any:
    """Text that spells a pose, as that pose. Anything else is left as it is."""
    if not isinstance(value, str) or is_name(value):
        return value
    parts = value.split(";")
    if len(parts) not in (_STAMPED_PARTS, _STAMPED_PARTS - _HEADER_PARTS):
        return Pose2D.of(value)
    x, y, _, qx, qy, qz, qw = map(float, parts[-7:])
    pose = Pose2D.of([x, y, yaw_of(qx, qy, qz, qw)])
    return pose._replace(frame=parts[1].strip() if len(parts) == _STAMPED_PARTS else "")


def as_targets(value: Any) -> list[Any]:
    """The targets in a text, a list, or a message that holds poses. Raises ValueError."""
    if isinstance(value, str) and (is_json(value) or "|" in value):
        value = [_row_as_pose(item) for item in list_items(value, takes_bars=True)]
    elif isinstance(value, str):
        value = _split(value.strip().removeprefix("[").removesuffix("]"))
    elif hasattr(value, "poses") or hasattr(value, "goals"):
        poses = value.poses if hasattr(value, "poses") else value.goals
        value = [_stamped(pose, value.header) for pose in poses]
    elif isinstance(value, Mapping | Pose2D) or not isinstance(value, Iterable):
        value = [value]
    return [as_target(item) for item in value]


def _row_as_pose(item: Any) -> Any:
    return item if isinstance(item, str) else Pose2D.of(item)


def _split(text: str) -> list[str]:
    if "," in text:
        return [item.strip() for item in text.split(",")]
    parts = [part.strip() for part in text.split(";")] if text.strip() else []
    if all(read_float(part) is None for part in parts):
        return parts
    first = len(parts) % _STAMPED_PARTS  # Kilted puts the list's own header first.
    if len(parts) < _STAMPED_PARTS or first not in (0, _HEADER_PARTS):
        return [text]
    starts = range(first, len(parts), _STAMPED_PARTS)
    return [";".join(parts[start : start + _STAMPED_PARTS]) for start in starts]


def _stamped(pose: Any, header: Any) -> Any:
    """A pose that names no frame is in that of its list."""
    if not hasattr(pose, "header"):
        return interface_type("geometry_msgs/msg/PoseStamped", "msg")(header=header, pose=pose)
    if not pose.header.frame_id:
        pose = copy(pose)
        pose.header = header
    return pose


def _name_or_pose(target: Any) -> str | Pose2D:
    if not is_name(target):
        return Pose2D.of(target)
    refuse_commas(target)
    return str(target).strip()


ONE_TARGET = TargetForm(lambda value: [_name_or_pose(value)])
_FORMS: dict[type, TargetForm] = {
    PosePort: TargetForm(lambda value: [_name_or_pose(as_target(value))]),
    RoutePort: TargetForm(lambda value: list(map(_name_or_pose, as_targets(value))), is_list=True),
}


class ConfiguredPlaces:
    """A factory's places, against which a mission's inputs are checked."""

    form = ONE_TARGET

    def __init__(self, sections: Sections) -> None:
        self._sections = sections

    def places(self) -> Places:
        places: Places = self._sections.settings[Places]
        return places

    def check_pose(self, pose: Pose2D, title: str) -> None:
        if slip := yaw_slip(pose.yaw, title):
            raise ValueError(slip)
