"""The nodes of JSON trees. The function that a node names becomes its first child."""

from bt_mission.engine.node import DecoratorNode
from bt_mission.engine.status import FAILURE, RUNNING, SUCCESS, Status
from bt_mission.nodes.sequences import AsyncInOrder, Sequence


class Start(DecoratorNode):
    """Runs its child."""

    def bt_step(self) -> Status:
        return self.bt_tick_child()


class Filter(AsyncInOrder):
    """Fails if its function is false. Otherwise runs its child, and succeeds once that ends."""

    bt_child_range = (1, 2)
    gives_way = False

    def bt_step(self) -> Status:
        status = super().bt_step()
        if status is RUNNING or (status is FAILURE and self.bt_cause is self.children[0]):
            return status
        return SUCCESS


class ConditionalCall(Sequence):
    """Calls the function `name` and, if that is true, the function `func`."""

    bt_child_range = (1, 2)
