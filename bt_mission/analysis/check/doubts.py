"""The warnings about what is valid, but seldom meant."""

from collections.abc import Collection, Iterator
from functools import cache

from bt_mission.analysis.check.assignments import warn_of_assignments
from bt_mission.analysis.check.commas import warn_of_commas
from bt_mission.analysis.check.literals import Literals
from bt_mission.analysis.check.lost_events import warn_of_lost_events
from bt_mission.engine.node import Node, Surroundings
from bt_mission.loading.builder import Unusable
from bt_mission.loading.factory import BaseFactory
from bt_mission.loading.keys import keys_of
from bt_mission.parsing.problems import Problems


def warn_of_doubts(
    root: Node, factory: BaseFactory, provided: Collection[str], is_main: bool, problems: Problems
) -> None:
    """`provided` keys are written from outside. A tree that is not main may have a caller."""
    nodes = list(_walk(root))
    written = cache(lambda: {*provided, *_written_keys(nodes)})
    sections = factory.bt_sections
    settings = sections.settings if sections.is_configured else {}
    around = Surroundings(settings, written, Literals(nodes).behind)
    for node in nodes:
        warn_of_assignments(node, problems)
        warn_of_commas(node, problems)
        for message in node.bt_warnings(around) if problems.takes_warnings else ():
            problems.warning(node.bt_source, f"{node.bt_label}, {message}")
    warn_of_lost_events(nodes, is_main, problems)


def _walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += node.children[::-1]


def _written_keys(nodes: list[Node]) -> Iterator[str]:
    """In any of the blackboards, so that a doubt about remapping never becomes a warning."""
    for node in nodes:
        yield from (key.removeprefix("@") for key in keys_of(node)[1])
        if node.bt_type == "SubTree":
            yield from node.bt_attributes
        if isinstance(node, Unusable):
            yield from (str(text).strip("{@}") for text in node.bt_attributes.values())
