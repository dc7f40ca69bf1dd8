"""The factory that users make: every shipped node and section, and ROS's messages and packages."""

from bt_mission.engine.codec import Codec
from bt_mission.jobs.settings import JobSettings
from bt_mission.journal.migrations import RENAMED_CLASSES
from bt_mission.loading.factory import BaseFactory
from bt_mission.loading.sections import Sections
from bt_mission.ros import registry as ros_registry
from bt_mission.ros.messages.conversion import convert_message
from bt_mission.ros.messages.framed import framed_within
from bt_mission.ros.messages.storing import MESSAGES
from bt_mission.ros.messages.templates import has_fields
from bt_mission.ros.packages import find_package
from bt_mission.ros.served_actions import ServedActions
from bt_mission.skills import registry as skills_registry


class Factory(BaseFactory):
    """Makes trees from files, text or Python objects.

    A new factory knows every shipped node. Register your own before you make a tree.
    A plugin's `register(factory)` is given the factory of the command that loads it.
    """

    def __init__(self) -> None:
        shipped = {**ros_registry.NODES, **skills_registry.NODES}
        owned = {**skills_registry.SECTIONS, **ros_registry.SECTIONS, "jobs": JobSettings}
        owned["actions"] = ServedActions
        # `plugins` is read before any plugin is there.
        sections = Sections(owned, reserved=["plugins"])
        codec = Codec([MESSAGES], RENAMED_CLASSES)
        super().__init__(
            shipped, [convert_message], find_package, sections, has_fields, codec, framed_within
        )
