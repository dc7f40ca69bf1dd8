"""After a restart: cancels the goals that were left, and squares the queue with the journals."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from bt_mission.jobs.record import JobRecord
from bt_mission.journal.file import JournalError, RunEnd, read_end
from bt_mission.protocol.jobs import JobState
from bt_mission.protocol.states import FINISHED, MissionState
from bt_mission.runtime.serving.endings import Ending

if TYPE_CHECKING:
    from bt_mission.runtime.serving.dispatcher import Dispatcher


def stop_robot(dispatcher: Dispatcher) -> None:
    store = dispatcher.queue.store
    dispatcher.goals.cancel_remembered()
    ends = [_idle_end(dispatcher)]
    for job in store.opened():
        if not job.gave_way:
            with suppress(JournalError):  # `recover` fails that job.
                ends.append(read_end(job.journal_in(store.folder)))
    for end in filter(None, ends):
        dispatcher.goals.cancel(end.summary.goals, end.summary.age)


def recover(dispatcher: Dispatcher) -> None:
    stop_robot(dispatcher)
    store = dispatcher.queue.store
    if (idle := _idle_end(dispatcher)) and idle.values:
        dispatcher.keys.save(dispatcher.keys.decoded(idle.values, dispatcher.keys.names))
    dispatcher.idle.forget_journal()
    for job in {job.id: job for job in (*store.opened(), *store.at_work())}.values():
        _recover_job(dispatcher, job)
    store.drop_unused_sources()


def _idle_end(dispatcher: Dispatcher) -> RunEnd | None:
    """Of an idle mission whose end the queue never came to know."""
    with suppress(JournalError):
        end = read_end(dispatcher.idle.journal)
        if end.summary.run["id"] != dispatcher.queue.store.remembered("idle_run", ""):
            return end
    return None


def _recover_job(dispatcher: Dispatcher, job: JobRecord) -> None:
    store, end = dispatcher.queue.store, None
    if job.is_open and not job.gave_way:
        try:
            end = read_end(job.journal_in(store.folder))
        except JournalError as error:
            # To start it anew could do its steps twice.
            return dispatcher.end(job, Ending(MissionState.FAILED, f"it cannot go on: {error}"))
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
