"""What a target stands for: a literal, a message, a blackboard key or a place."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping
from typing import Any

from bt_mission.engine.coroutines import until
from bt_mission.engine.errors import Failed, suggest
from bt_mission.engine.ports import reference
from bt_mission.ros.leaves.base import RosLeaf
from bt_mission.ros.leaves.calls import connections_of
from bt_mission.ros.messages.interfaces import is_message
from bt_mission.ros.messages.poses import Pose2D
from bt_mission.skills.places import Places


def is_name(target: Any) -> bool:
    return isinstance(target, str) and ";" not in target


def target_problems(
    attributes: Mapping[str, str], port: str, required: bool = False
) -> Iterator[str]:
    """What is wrong with the literal that a tree gives to a port for a target."""
    if required and port not in attributes:
        yield f"port '{port}' is required"
    target = attributes.get(port, "")
    if not is_name(target) and reference(target, port) is None:
        try:
            Pose2D.of(target)
        except ValueError as error:
            yield f"port '{port}': {error}"


class TargetLeaf(RosLeaf):
    """A leaf whose untyped inputs are targets."""

    def setup(self, **resources: Any) -> None:
        super().setup(**resources)
        # A detection is older than the leaf's start, and TF can only serve what it has heard.
        if "connections" in resources and any(map(self._may_be_message, self.bt_ports)):
            connections_of(self).transforms.listen()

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
        key = self.bt_entries[self.bt_ports[port_name]].path
        if key in connections_of(self).config.bridged_keys:
            await self._key_for("@" + key)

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
