"""What the queue keeps of a mission that has stopped: its job's state, and the kept keys."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from bt_mission.engine.codec import Codec, UnstorableError
from bt_mission.jobs.queue import JobQueue
from bt_mission.jobs.record import JobRecord
from bt_mission.protocol.jobs import JobState
from bt_mission.protocol.plain import plain_json
from bt_mission.protocol.states import MissionState

_MAX_REASON = 2000
_JOB_STATES = {
    MissionState.SUCCEEDED: JobState.SUCCEEDED,
    MissionState.FAILED: JobState.FAILED,
    MissionState.ABORTED: JobState.CANCELLED,
    MissionState.SUSPENDED: JobState.SUSPENDED,
}


class Ending(NamedTuple):
    """`values` is the mission's blackboard; None if nothing is known of it."""

    state: MissionState
    message: str
    values: Mapping[str, Any] | None = None
    outputs: Iterable[str] = ()
    gave_way: bool = False


class KeptKeys:
    """The keys of `jobs.keep`, which pass from each job to the next."""

    def __init__(self, queue: JobQueue, codec: Codec, warn: Callable[[str], None]) -> None:
        self.names = queue.settings.keep
        self._store, self._codec, self._warn = queue.store, codec, warn

    def values(self) -> dict[str, Any]:
        return self.decoded(self._store.remembered("keys", {}), self.names)

    def decoded(self, texts: Mapping[str, str], names: Iterable[str]) -> dict[str, Any]:
        values = {}
        for name in set(names) & set(texts):
            try:
                values[name] = self._codec.decode(texts[name])
            except ValueError as error:
                self._warn(f"The stored key '{name}' cannot be read: {error}")
        return values

    def save(self, values: Mapping[str, Any]) -> None:
        before = self._store.remembered("keys", {})
        texts = {name: text for name, text in before.items() if name not in self.names}
        for name in filter(values.__contains__, self.names):
            try:
                texts[name] = self._codec.encode(values[name])
            except UnstorableError as error:
                self._warn(f"The key '{name}' cannot be kept, so the next job lacks it: {error}")
        if texts != before:
            self._store.remember("keys", texts)


def store_ending(queue: JobQueue, keys: KeptKeys, job: JobRecord, ending: Ending) -> JobRecord:
    """One transaction holds the job's result, the kept keys, and a hold on the queue."""
    store, state, reason = queue.store, _JOB_STATES[ending.state], ending.message[:_MAX_REASON]
    job = queue.get(job.id)
    is_open = state is JobState.SUSPENDED
    if job.cancelling and state is not JobState.SUCCEEDED:
        state, reason = JobState.CANCELLED, job.reason
    changes: dict[str, Any] = {
        "state": state.value,
        "reason": reason,
        "is_open": is_open,
        "at_work": False,
    }
    if state is not JobState.SUSPENDED:
        values = ending.values or {}
        outputs = {name: plain_json(values[name]) for name in ending.outputs if name in values}
        changes |= {"ended": job.ended or time.time(), "outputs": json.dumps(outputs)}
    with store.transaction():
        if ending.values is not None:
            keys.save(ending.values)
        if state is JobState.FAILED and queue.settings.hold_on_failure:
            store.remember("held", f"the job '{job.id}' failed")
        return store.update(job, gave_way=ending.gave_way, **changes)
