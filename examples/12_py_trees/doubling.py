"""An unchanged py_trees behaviour as a leaf. Its blackboard keys become its ports."""

from py_trees.behaviour import Behaviour
from py_trees.common import Access, Status

from bt_mission import Factory


class Double(Behaviour):
    """Double a number."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.client = self.attach_blackboard_client()
        self.client.register_key("number", Access.READ)
        self.client.register_key("doubled", Access.WRITE)

    def update(self) -> Status:
        self.client.doubled = 2 * self.client.number
        return Status.SUCCESS


def register(factory: Factory) -> None:
    factory.register("Double", Double)
