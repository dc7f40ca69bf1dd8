"""What every leaf that needs ROS shares."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from bt_mission.engine.coroutines import AsyncAction
from bt_mission.engine.errors import MissingInput
from bt_mission.engine.status import Status
from bt_mission.engine.store import EMPTY
from bt_mission.ros.leaves.calls import connections_of, resolved_type

if TYPE_CHECKING:
    from bt_mission.ros.transport.goal_tracker import GoalTracker
    from bt_mission.ros.transport.services import ServiceClient


class RosLeaf(AsyncAction):
    """A leaf whose missing or unfit input is a FAILURE that the tree can handle."""

    bt_needs_ros = True
    bt_answers: ClassVar[tuple[Status, ...]] = (Status.SUCCESS, Status.FAILURE, Status.RUNNING)

    # The clients that `connect` has made.
    bt_clients: tuple[GoalTracker | ServiceClient, ...] = ()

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

    def bt_missing_at_start(self) -> str:
        """What the mission's first tick should wait for, on this leaf's behalf; else empty."""
        return ""

    def use_action(self, action_type: Any, name: str) -> GoalTracker:
        """The client of an action that this leaf sends goals to. The type is a class or a name."""
        client = connections_of(self).action(resolved_type(action_type, "action"), name)
        self._note_client(client)
        return client

    def use_service(self, service_type: Any, name: str, moves: bool = False) -> ServiceClient:
        """The client of a service that this leaf calls. The type is a class or a name."""
        client = connections_of(self).service(resolved_type(service_type, "srv"), name, moves)
        self._note_client(client)
        return client

    def _note_client(self, client: GoalTracker | ServiceClient) -> None:
        if client not in self.bt_clients:
            self.bt_clients += (client,)

    def is_literal(self, port_name: str) -> bool:
        """Whether the port's value is known at load."""
        entry = self.bt_entries[self.bt_ports[port_name]]
        return not entry.key and entry.value is not EMPTY
