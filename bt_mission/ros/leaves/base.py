"""What every leaf that needs ROS shares."""

from typing import Any, ClassVar

from bt_mission.engine.coroutines import AsyncAction
from bt_mission.engine.errors import MissingInput
from bt_mission.engine.status import Status
from bt_mission.engine.store import EMPTY


class RosLeaf(AsyncAction):
    """A leaf whose missing or unfit input is a FAILURE that the tree can handle."""

    bt_needs_ros = True
    bt_answers: ClassVar[tuple[Status, ...]] = (Status.SUCCESS, Status.FAILURE, Status.RUNNING)

    def on_running(self) -> Status:
        try:
            return super().on_running()
        except (MissingInput, ValueError) as error:
            return self.fail(str(error))

    def setup(self, **resources: Any) -> None:
        if "connections" in resources:
            self.connect()

    def connect(self) -> None:
        """Make the ROS entities at load, so that discovery is over when the leaf runs."""

    def is_literal(self, port_name: str) -> bool:
        entry = self.bt_entries[self.bt_ports[port_name]]
        return not entry.key and entry.value is not EMPTY
