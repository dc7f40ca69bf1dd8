"""The default mission and its configuration, fitted to a world of the user's own."""

import atexit
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import quoteattr

from bt_mission.config.yaml_reader import read_yaml
from bt_mission.share import share_path
from bt_mission.sim.world import World

_DEFAULT_ITEMS = 'items="red;green;blue"'
_TOUR = """<root BTCPP_format="4">
  <BehaviorTree ID="Tour">
    <SuspendingSequence name="work while charged">
      <Fallback name="stay charged">
        <CheckBattery min="0.3"/>
        <Recharge until="0.85"/>
      </Fallback>
      <Sequence name="tour">
{drives}
      </Sequence>
    </SuspendingSequence>
  </BehaviorTree>
</root>
"""


class WorldMission(NamedTuple):
    """Two files that last as long as this process, and a sentence on what the tree does."""

    tree: str
    config: str
    plan: str


def mission_for(world: World) -> WorldMission:
    """Write a tree that delivers the world's objects, or else tours its places."""
    folder = Path(tempfile.mkdtemp(prefix="bt_mission_world_"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    tree, config = folder / "mission.xml", folder / "mission.yaml"
    text, plan = _delivery(world) if world.objects and world.drop_off else _tour(world)
    tree.write_text(text, encoding="utf-8")
    config.write_text(json.dumps(_configuration(world), ensure_ascii=False), encoding="utf-8")
    return WorldMission(str(tree), str(config), plan)


def _delivery(world: World) -> tuple[str, str]:
    text = share_path("config/mission.xml").read_text(encoding="utf-8")
    text = text.replace(_DEFAULT_ITEMS, f'items="{";".join(world.objects)}"')
    if "item" in {*world.objects, *world.places}:
        text = text.replace("{item}", "{_item}")
    return text, f"In this world the robot delivers {', '.join(world.objects)} to drop_off."


def _tour(world: World) -> tuple[str, str]:
    stops = list(world.named_places)
    drives = (f"        <ApproachObject name={s} target={s}/>" for s in map(quoteattr, stops))
    lack = "drop_off" if world.objects else "objects"
    plan = f"This world has no {lack}, so the robot delivers nothing. It visits {', '.join(stops)}."
    return _TOUR.format(drives="\n".join(drives)), plan


def _configuration(world: World) -> dict[str, Any]:
    keys = {name: name for name in world.objects}
    if keys and "object" not in world.places:
        keys.setdefault("object", next(iter(keys)))
    topics = [
        {"topic": f"objects/{name}/pose", "type": "geometry_msgs/msg/PoseStamped", "key": key}
        for key, name in keys.items()
    ]
    shipped = read_yaml(share_path("config/mission.yaml"))
    return {**shipped, "places": world.named_places, "bridge": {"from_topics": topics}}
