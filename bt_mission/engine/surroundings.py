"""What `check` tells a node about the place where it will run."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from bt_mission.engine.store import Entry


class Surroundings(NamedTuple):
    # The configuration's sections, by their classes. Empty if `check` was given no configuration.
    settings: Mapping[type, Any]
    # The keys that the tree, the configuration or the command line write.
    written_keys: Callable[[], Collection[str]]
    # What the tree file puts behind a port: itself, through a SubTree, or as a ForEach's items.
    literals_in: Callable[[Entry], list[Any]]
