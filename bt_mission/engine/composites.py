"""Nodes with children: the bases of the built-in ones, and the two that users subclass."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from typing import Any, ClassVar

from py_trees import common, composites, decorators
from py_trees.behaviour import Behaviour

from bt_mission.engine.errors import Failed
from bt_mission.engine.node import Node, Role
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SKIPPED, SUCCESS, Status

# py_trees' displays choose a symbol by `isinstance`, and draw what they do not know as a leaf. Our
# nodes inherit none of its composites' code. They pass that test as virtual subclasses of the kind
# that they name in `bt_shape`, which costs a tick nothing.
SEQUENCE: type = composites.Sequence
SELECTOR: type = composites.Selector
PARALLEL: type = composites.Parallel
DECORATOR: type = decorators.Decorator


def _admitting(shape: type) -> type:
    """An abstract class asks its subclasses, too. `register` would hold for a node's heirs."""

    def admits(_: type, other: type) -> Any:
        return getattr(other, "bt_shape", None) is shape or NotImplemented

    return type(f"DrawnAs{shape.__name__}", (shape,), {"__subclasshook__": classmethod(admits)})


# Kept here, since a class knows its subclasses only weakly.
_ADMITTING = [_admitting(shape) for shape in (SEQUENCE, SELECTOR, PARALLEL, DECORATOR)]


class ControlNode(Node):
    """A node that chooses among children."""

    bt_kind = "Control"
    bt_shape = SELECTOR
    bt_child_range: ClassVar[tuple[int, int | None]] = (1, None)

    # py_trees reads these of a composite. Without memory, each tick starts at the first child.
    memory = True
    current_child = None

    def add_child(self, child: Behaviour) -> None:
        """Refuse py_trees' helpers, which call this on whatever passes for a composite."""
        raise TypeError(f"{self.bt_label} takes no further child: a tree keeps its shape")


class DecoratorNode(Node):
    """A node with one child."""

    bt_kind = "Decorator"
    bt_shape = DECORATOR
    bt_child_range = (1, 1)

    def bt_prepare(self) -> None:
        self.child = self.children[0]

    def bt_tick_child(self) -> Status:
        """Tick the child, and reset it if it ended. A FAILURE is ready to be passed on."""
        self.bt_state = RUNNING
        child = self.child
        status = child.bt_tick()
        if status is SUCCESS:
            child.bt_state = IDLE
        elif status is FAILURE:
            child.bt_state = IDLE
            self.bt_cause = child
        return status

    def bt_tick_round(self) -> Status:
        """As `bt_tick_child`, for a loop."""
        self.tree.begin_round(self.child)
        return self.bt_tick_child()


class Composite(Node):
    """What `Control` and `Decorator` share. However it ends, it leaves no child running."""

    progress_fields: ClassVar[tuple[str, ...]] = ()
    """The attributes that hold the node's place, which a journal stores and restores."""

    deadline_fields: ClassVar[tuple[str, ...]] = ()
    """The attributes that hold None or a time of `tree.now()`. They wait during a suspension."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.bt_progress, cls.bt_deadlines = cls.progress_fields, cls.deadline_fields

    def __init__(self, name: str = "", children: Sequence[Node] = (), **attributes: Any) -> None:
        super().__init__(name, children, **attributes)
        for field in self.progress_fields:
            # A list that the class gives as a default must not be shared by its instances.
            setattr(self, field, copy(getattr(self, field)))

    def on_tick(self) -> Status:
        """Runs on every tick that reaches the node. Tick children, and return the result."""
        raise NotImplementedError

    def on_reset(self) -> None:
        """Runs when the node has ended or was halted. Set its `progress_fields` back here.

        Its children have been halted by then. A suspension does not run it.
        """

    def fail(self, reason: str) -> Status:
        """Give a reason, which is added to that of the child that has just failed, if any."""
        return self.bt_fail(reason, self.bt_cause)

    def bt_step(self) -> Status:
        if self.bt_state is not RUNNING:
            self.bt_state, self.bt_cause = RUNNING, None
        try:
            status = self.on_tick()
        except Failed as failure:
            status = self.fail(str(failure))
        if status not in (RUNNING, common.Status.RUNNING):
            self.bt_stop()
            if status is SKIPPED:
                self.bt_state = IDLE
        return status

    def bt_stop(self) -> None:
        self.bt_reset_children()
        self.on_reset()

    def bt_forget(self) -> None:
        for field in self.progress_fields:
            setattr(self, field, copy(getattr(type(self), field, getattr(self, field))))
        super().bt_forget()

    def bt_tick_one(self, child: Node) -> Status:
        self.tree.begin_round(child)
        status = child.bt_tick()
        if status is not RUNNING:
            child.bt_reset()
            self.bt_cause = child if status is FAILURE else None
        return status


class Control(Composite, ControlNode):
    """Subclass this for a node that decides which of its children to tick. Define `on_tick`.

    However it ends, it leaves no child running.

    Attributes:
        children: Its child nodes, in the order of the tree file.
    """

    def bt_role(self, child: Node) -> Role | None:
        return Role.ALTERNATIVE

    def tick_child(self, index: int) -> Status:
        """In `on_tick`, tick one child and return its status. One that ended starts anew."""
        return self.bt_tick_one(self.children[index])

    def halt_child(self, index: int) -> None:
        """In `on_tick`, halt one child. It does nothing unless that child is running."""
        self.children[index].bt_reset()


class Decorator(Composite, DecoratorNode):
    """Subclass this for a node with exactly one child. Define `on_tick`."""

    def tick_child(self) -> Status:
        """In `on_tick`, tick the child and return its status. If it ended, it starts anew."""
        return self.bt_tick_one(self.children[0])

    def halt_child(self) -> None:
        """In `on_tick`, halt the child. It does nothing unless the child is running."""
        self.children[0].bt_reset()
