"""Where each robot's copy of the world lies in Gazebo, and what its topics are called."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bt_mission.config.schema import Anything, Item, ListOf, MapOf, Record
from bt_mission.config.yaml_reader import read_yaml
from bt_mission.engine.errors import ConfigError, Source
from bt_mission.share import share_path
from bt_mission.sim.geometry import Pose
from bt_mission.sim.world import World

_SPACING = 0.6
_OBJECT = "{object}"
_OWN_MODELS = ("floor", "room", "rover", "sun")


@dataclass(frozen=True)
class _TopicNames:
    """The keys of an entry that are read here. ros_gz_bridge checks the others."""

    ros_topic_name: str
    gz_topic_name: str


_BRIDGE = ListOf(MapOf(Anything()))
_NAMES = Record(_TopicNames)


@dataclass(frozen=True)
class Room:
    """One robot's world, `shift` metres along Gazebo's y axis, with `prefix` on its models."""

    world: World
    namespace: str
    prefix: str
    shift: float

    def to_gazebo(self, pose: Pose) -> Pose:
        return pose._replace(y=pose.y + self.shift)

    def from_gazebo(self, pose: Pose) -> Pose:
        return pose._replace(y=pose.y - self.shift)


def lay_out(worlds: Sequence[World], namespaces: Sequence[str]) -> list[Room]:
    """Put the robots' worlds side by side. Raises ConfigError."""
    for name in worlds[0].objects:
        if name in _OWN_MODELS:
            raise ConfigError(f"In Gazebo, an object cannot be called '{name}'. Rename it.")
    _, bottom, _, top = worlds[0].bounds
    return [
        Room(
            world,
            namespace.rstrip("/"),
            f"robot{index + 1}_" if len(worlds) > 1 else "",
            index * (top - bottom + _SPACING),
        )
        for index, (world, namespace) in enumerate(zip(worlds, namespaces, strict=True))
    ]


def bridged_topics(rooms: Sequence[Room]) -> list[dict[str, Any]]:
    """The entries of config/gazebo_bridge.yaml, once for each room."""
    path = share_path("config/gazebo_bridge.yaml")
    file = Item(read_yaml(path), "the bridge's file", Source(str(path)))
    entries = _BRIDGE.read(file)
    for entry in file.elements():
        _NAMES.read_known(entry)
    topics = [each for entry in entries for each in _for_objects(entry, rooms[0].world)]
    return [
        {
            **entry,
            "ros_topic_name": f"{room.namespace}/{entry['ros_topic_name']}",
            "gz_topic_name": entry["gz_topic_name"].replace("/model/", f"/model/{room.prefix}", 1),
        }
        for room in rooms
        for entry in topics
    ]


def _for_objects(entry: dict[str, Any], world: World) -> list[dict[str, Any]]:
    """An entry with `{object}` in its names stands for one for each object."""
    if _OBJECT not in entry["ros_topic_name"]:
        return [entry]
    keys = _NAMES.kinds
    return [
        {**entry, **{key: entry[key].replace(_OBJECT, name) for key in keys}}
        for name in world.objects
    ]
