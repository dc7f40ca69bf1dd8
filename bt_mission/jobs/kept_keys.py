"""The blackboard keys that pass from each job to the next."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from bt_mission.engine.codec import Codec, UnstorableError
from bt_mission.jobs.queue import JobQueue


class KeptKeys:
    """The keys of `jobs.keep`, whose values are in the queue's file."""

    def __init__(self, queue: JobQueue, codec: Codec, warn: Callable[[str], None]) -> None:
        self.names = queue.settings.keep
        self._store, self._codec, self._warn = queue.store, codec, warn

    def values(self) -> dict[str, Any]:
        """What the last job left in them."""
        return self.decoded(self._store.remembered("keys", {}), self.names)

    def decoded(self, texts: Mapping[str, str], names: Iterable[str]) -> dict[str, Any]:
        """The named values among those that the queue or a journal has stored."""
        values = {}
        for name in set(names) & set(texts):
            try:
                values[name] = self._codec.decode(texts[name])
            except ValueError as error:
                self._warn(f"The stored key '{name}' cannot be read: {error}")
        return values

    def save(self, values: Mapping[str, Any]) -> None:
        """Store them from a mission's blackboard. One that it lacks is removed."""
        before = self._store.remembered("keys", {})
        texts = {name: text for name, text in before.items() if name not in self.names}
        for name in self.names:
            if name not in values:
                continue
            try:
                texts[name] = self._codec.encode(values[name])
            except UnstorableError as error:
                self._warn(f"The key '{name}' cannot be kept, so the next job lacks it: {error}")
        if texts != before:
            self._store.remember("keys", texts)
