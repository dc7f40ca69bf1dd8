"""Previews of a mission's entries on py_trees' global blackboard, for py_trees_ros to copy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from py_trees.blackboard import ActivityStream, Blackboard, Client
from py_trees.common import Access

from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.tree import Tree
from bt_mission.protocol.previews import preview
from bt_mission.runtime.streams.listing import first_entries, short


class Mirror:
    """Each mission node in a process has a namespace of its own. Empty until `refresh`."""

    def __init__(self, node_name: str) -> None:
        self.namespace = f"/mirror{node_name}/"
        self.keys: set[str] = set()
        self._writer: Client | None = None
        self._visitor: Client | None = None

    @property
    def visited_client_ids(self) -> set[Any]:
        return {self._visitor.id()} if self._visitor is not None else set()

    def key_of(self, entry: Entry) -> str:
        return self.key_for(entry.path)

    def key_for(self, variable: str) -> str:
        # py_trees would take what follows a dot for an attribute of the preview.
        return self.namespace + short(self._relative(variable)).replace(".", "/")

    def listing(self, tree: Tree) -> dict[str, Any]:
        """The values that a viewer gets without asking for them by name."""
        entries, omitted = first_entries(tree.blackboard.store.boards)
        values = {self.key_of(entry): entry.value for entry in entries}
        return values | ({self.key_for("(more)"): omitted} if omitted else {})

    def named(self, tree: Tree, variables: Iterable[str]) -> dict[str, Any]:
        """Entries of the main blackboard, or their fields, as in `battery.percentage`."""
        values = {}
        for variable in variables:
            key, *fields = self._relative(variable).split(".")
            entry = tree.blackboard.find(key)
            value = EMPTY if entry is None else entry.value
            for field in fields:
                value = _field(value, field)
            if value is not EMPTY:
                values[self.key_for(variable)] = value
        return values

    def refresh(self, values: Mapping[str, Any], visited: Iterable[str]) -> None:
        if self._writer is None or self._visitor is None:
            self._writer, self._visitor = Client(name="mission"), Client(name="visited")
        _register_only(self._visitor, values.keys() & set(visited), Access.READ)
        _register_only(self._writer, set(values), Access.WRITE)
        self.keys = set(values)
        for key, value in values.items():
            text = preview(value)
            if Blackboard.storage.get(key) != text:
                self._writer.set(key, text)

    def clear(self) -> None:
        for client in (self._visitor, self._writer):
            if client is not None:
                client.unregister(clear=True)
        self._writer = self._visitor = None
        self.keys = set()

    def _relative(self, variable: str) -> str:
        return variable.removeprefix(self.namespace).lstrip("/")


@contextmanager
def own_activity_stream() -> Iterator[None]:
    """Keeps py_trees leaves' values out of the viewers' activity, and the mirror out of theirs."""
    outside, Blackboard.activity_stream = Blackboard.activity_stream, ActivityStream()
    try:
        yield
    finally:
        Blackboard.activity_stream = outside


def _register_only(client: Client, keys: set[str], access: Access) -> None:
    registered = client.read | client.write
    for key in registered - keys:
        client.unregister_key(key, clear=True, update_namespace_cache=False)
    for key in keys - registered:
        client.register_key(key, access)


def _field(value: Any, name: str) -> Any:
    """Only of messages and dictionaries: a viewer must not run the code of any other object."""
    if isinstance(value, dict):
        return value.get(name, EMPTY)
    is_message = hasattr(type(value), "get_fields_and_field_types")
    is_field = is_message and name in value.get_fields_and_field_types()
    return getattr(value, name) if is_field else EMPTY
