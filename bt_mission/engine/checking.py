"""What a node and `check` tell each other about a tree that is not running."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from bt_mission.engine.status import Status
from bt_mission.engine.store import Entry

if TYPE_CHECKING:
    from bt_mission.engine.node import Node


class Surroundings(Protocol):
    """What a node is told of its tree and robot, for finding its slips. It also takes the reports.

    Each `message` follows the node's label, so it begins with a space or a comma.
    """

    # The configuration's sections, by their classes. Empty if `check` was given no configuration.
    settings: Mapping[type, Any]
    reachability: Reachability

    def literals_in(self, node: Node, entry: Entry) -> list[Any]:
        """What the file puts behind a port: itself, through a SubTree, or as a loop's items."""

    def is_key(self, name: str) -> bool:
        """Whether the tree, the configuration, the command line or a job writes this key."""

    def slip(self, node: Node, message: str) -> None:
        """Report what would make the robot do something else than was meant."""

    def report_unknown(
        self, node: Node, message: str, name: str, known: Collection[str], advice: str
    ) -> None:
        """Report a name that is neither `known` nor a key. A plugin's code might yet write it."""

    def report_if_unhandled(self, node: Node, event: str) -> None:
        """Report an event that this node fires, unless some node handles it."""


class Sequel(NamedTuple):
    """What a parent does once a child has ended, as far as the file tells."""

    # The result that it can pass on.
    result: Status
    # Whether it may run that child again, before it ends.
    repeats: bool = False
    # What the child's next run is for, if that is other work than the last one's.
    other_work: str = ""
    # Whether it makes the nodes below forget their places.
    forgets: bool = False


class TargetForm(NamedTuple):
    """How a port takes places and poses."""

    # Gives the targets in a value: each a name, or a pose. Raises ValueError.
    read: Callable[[Any], list[Any]]
    is_list: bool = False


class Handover(NamedTuple):
    """A value that a node only writes to another entry: whole, or as the items from `split`."""

    source: Entry
    destination: Entry
    split: Callable[[Any], Iterable[Any]] | None = None


class Reachability(Protocol):
    """What `check` offers a node, for saying which results it can give and which children run."""

    def results(self, node: Node) -> set[Status]:
        """Every result with which the node might end. In doubt, all of them."""

    def in_order(self, node: Node, proceeds_on: Status) -> set[Status] | None:
        """The results of a node that goes from child to child while they give `proceeds_on`."""

    def mapped(
        self, node: Node, on_success: Status | None, on_failure: Status | None
    ) -> set[Status] | None:
        """The results of a node that gives these for its child's. With None, it goes on running."""

    def branches(self, node: Node) -> None:
        """Say that the second child needs the first's SUCCESS, and the third its FAILURE."""

    def truth(self, node: Node, attribute: str) -> bool | None:
        """The value of the script in this attribute, if that is always the same."""

    def is_spelt_out(self, node: Node, attribute: str) -> bool:
        """Whether the script in this attribute is a bare value, such as `false`."""

    def never_runs(self, node: Node, why: str, is_meant: bool = False) -> None:
        """Report a node that cannot be reached. It `is_meant` if the file plainly turns it off."""
