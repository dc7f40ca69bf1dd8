"""Driving, through Navigation2's NavigateToPose."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bt_mission.engine.coroutines import until
from bt_mission.engine.errors import Failed, suggest
from bt_mission.engine.ports import Input, Output, reference
from bt_mission.parsing.schema import Anything, Item, Kind, MapOf
from bt_mission.ros.leaves.base import RosLeaf
from bt_mission.ros.leaves.calls import connections_of, send_goal
from bt_mission.ros.messages.interfaces import interface_type
from bt_mission.ros.messages.poses import Pose2D
from bt_mission.ros.settings import RosName

_NAVIGATE_TO_POSE = "nav2_msgs/action/NavigateToPose"


@dataclass(frozen=True)
class NavigationSettings:
    """The configuration's `navigation`."""

    action: RosName = "navigate_to_pose"
    frame: str = "map"
    stand_off: float = 0.0


@dataclass(frozen=True)
class PoseKind(Kind):
    """A pose in any of the forms that Pose2D takes."""

    def read(self, item: Item) -> Pose2D:
        if isinstance(item.value, dict):
            item.names(Pose2D._fields)
        with item.blamed():
            return Pose2D.of(Anything().read(item))


class Places(dict[str, Pose2D]):
    """The configuration's `places`."""

    bt_schema = MapOf(PoseKind())


def _is_name(target: Any) -> bool:
    return isinstance(target, str) and ";" not in target


class NavigationLeaf(RosLeaf):
    """A leaf that drives to targets."""

    def connect(self) -> None:
        action = self.tree.settings(NavigationSettings).action
        connections_of(self).action(interface_type(_NAVIGATE_TO_POSE, "action"), action)

    async def locate(self, target: Any) -> tuple[Pose2D, bool]:
        """The target's pose, and whether that is a place of the configuration."""
        places = self.tree.settings(Places)
        seen: list[str] = []
        while _is_name(target):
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
        return Pose2D.of(target), False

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

    async def drive(self, pose: Pose2D, on_distance: Callable[[float], None] | None = None) -> None:
        navigation = self.tree.settings(NavigationSettings)

        def report(feedback: Any) -> None:
            self.feedback_message = f"{feedback.distance_remaining:.1f} m to go"
            if on_distance is not None:
                on_distance(feedback.distance_remaining)

        goal = {"pose": pose.stamped_fields(navigation.frame)}
        await send_goal(_NAVIGATE_TO_POSE, navigation.action, goal, on_feedback=report)


class ApproachObject(NavigationLeaf):
    """Drive to a target, or to `stand_off` metres short of it, facing the way it faces.

    An unknown name is FAILURE. A halt cancels the drive.
    """

    target = Input[Any](
        default="object",
        description="`x;y;yaw`, a pose, or a name: a blackboard key, else a configured place.",
    )
    stand_off = Input(
        float,
        default=None,
        description="Metres to stop short. Unless given: the configured one, or 0 for a place.",
    )
    distance = Output(float, description="Metres still to drive.")
    progress = Output(float, description="The part of the way that is done, from 0 to 1.")

    @classmethod
    def bt_check(
        cls, attributes: Mapping[str, str], children: Sequence[tuple[str, str]]
    ) -> Iterable[str]:
        target = attributes.get("target", "object")
        if not _is_name(target) and reference(target, "target") is None:
            try:
                Pose2D.of(target)
            except ValueError as error:
                yield f"port 'target': {error}"

    async def run(self) -> None:
        key = self.bt_entries[self.bt_ports["target"]].path
        if key in connections_of(self).config.bridged_keys:
            await self._key_for("@" + key)
        pose, is_place = await self.locate(self.target)
        stand_off: float | None = self.stand_off
        if stand_off is None:
            stand_off = 0.0 if is_place else self.tree.settings(NavigationSettings).stand_off
        longest = 0.0

        def report(distance: float) -> None:
            nonlocal longest
            longest = max(longest, distance)
            self.distance = distance
            self.progress = 1 - distance / longest if longest else 0.0

        self.progress = 0.0
        await self.drive(Pose2D.of(pose.backed_off(stand_off)), report)
        self.distance, self.progress = 0.0, 1.0
