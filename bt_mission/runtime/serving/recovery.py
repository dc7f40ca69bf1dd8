"""After a restart: squares the queue with the journals, and cancels the goals that were left."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from bt_mission.jobs.record import JobRecord
from bt_mission.journal.file import JournalError
from bt_mission.journal.summary import RunEnd, read_end
from bt_mission.protocol.jobs import JobState
from bt_mission.protocol.states import FINISHED, MissionState
from bt_mission.runtime.serving.endings import Ending

if TYPE_CHECKING:
    from bt_mission.runtime.serving.dispatcher import Dispatcher


def recover(dispatcher: Dispatcher) -> None:
    store = dispatcher.queue.store
    dispatcher.goals.cancel_remembered()
    with suppress(JournalError):
        idle = read_end(dispatcher.idle.journal)
        if idle.summary.run["id"] != store.remembered("idle_run", ""):
            dispatcher.goals.cancel(idle.summary.goals, idle.summary.age)
            if idle.values:
                dispatcher.keys.save(dispatcher.keys.decoded(idle.values, dispatcher.keys.names))
    dispatcher.idle.forget_journal()
    for job in {job.id: job for job in (*store.opened(), *store.at_work())}.values():
        _recover_job(dispatcher, job)
    store.drop_unused_sources()


def _recover_job(dispatcher: Dispatcher, job: JobRecord) -> None:
    store, end = dispatcher.queue.store, None
    if job.is_open and not job.gave_way:
        try:
            end = read_end(job.journal_in(store.folder))
        except JournalError as error:
            # To start it anew could do its steps twice.
            return dispatcher.end(job, Ending(MissionState.FAILED, f"it cannot go on: {error}"))
        dispatcher.goals.cancel(end.summary.goals, end.summary.age)
        if (state := end.summary.run["state"]) in FINISHED:
            message = str(end.summary.run.get("message", ""))
            return dispatcher.end(job, _ending(dispatcher, job, end, MissionState(state), message))
    if job.at_work and (why := dispatcher.crashes.count(job, end.last_step if end else 0)):
        return dispatcher.end(job, _ending(dispatcher, job, end, MissionState.FAILED, why))
    if job.state == JobState.RUNNING:
        reason = job.reason if job.cancelling else "the process died"
        store.update(job, state=JobState.SUSPENDED.value, reason=reason)


def _ending(
    dispatcher: Dispatcher, job: JobRecord, end: RunEnd | None, state: MissionState, message: str
) -> Ending:
    if end is None or not end.values:
        return Ending(state, message)
    outputs = dispatcher.missions.outputs_of(dispatcher.queue.store.source(job.source))
    values = dispatcher.keys.decoded(end.values, [*outputs, *dispatcher.keys.names])
    return Ending(state, message, values, outputs)
