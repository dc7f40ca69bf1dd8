"""Gathers what is wrong with the robot, for its status, its log and its feed of events."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress

from bt_mission.config.skills import NavigationSettings
from bt_mission.engine.errors import InputError, printable
from bt_mission.node.base_watch import BaseWatch
from bt_mission.node.job_server import JobServer
from bt_mission.node.runner import MissionRunner
from bt_mission.protocol.alerts import Alert, AlertKind
from bt_mission.protocol.events import EventKind
from bt_mission.protocol.jobs import HoldKind
from bt_mission.protocol.lease import BY_THE_WATCHDOG

# Every second poll of the node.
_INTERVAL = 0.15
_SILENT = "The robot's base is silent: its position is no longer published."
_STUCK = "The robot is stuck: it has tried to drive for {:g} s, and has made no progress."
_CLEARED = {
    AlertKind.ROBOT_SILENT: "The robot's base is heard again",
    AlertKind.ROBOT_STUCK: "The robot no longer counts as stuck",
}
# A hold and the watchdog's stop are events already. A disk that fails can store none.
_IN_THE_FEED = (AlertKind.ROBOT_SILENT, AlertKind.ROBOT_STUCK, AlertKind.JOB_UNLOADABLE)
_KINDS = list(AlertKind)


class Alerts:
    """Works the alerts out anew each time, so that each goes when its cause does."""

    def __init__(
        self, runner: MissionRunner, jobs: JobServer | None, navigation: NavigationSettings
    ) -> None:
        self._runner, self._jobs = runner, jobs
        self._base = BaseWatch(runner.connections, navigation)
        # Other nodes leave TF alone until a mission moves the robot.
        self._watches_base = jobs is not None
        self._kinds: set[AlertKind] = set()
        self._reported_stop = runner.lease.last_stop
        self._due_at = 0.0

    def update(self) -> None:
        """Due about ten times a second."""
        now, mission = time.monotonic(), self._runner.active
        if now < self._due_at or (self._jobs and not self._jobs.scheduler.is_recovered):
            return
        self._due_at = now + _INTERVAL
        if mission is not None and mission.tree.steps.has_motion:
            self._watches_base = True
        if self._watches_base:
            self._base.update(mission)
        found = sorted(self._find(), key=lambda each: _KINDS.index(each[0]))
        self._runner.status.show_alerts(tuple(Alert(kind.value, text) for kind, text in found))
        self._announce(dict(found))

    def _find(self) -> Iterator[tuple[AlertKind, str]]:
        if self._base.is_silent:
            yield AlertKind.ROBOT_SILENT, _SILENT
        if self._base.is_stuck:
            limit = self._runner.connections.config.timeouts.progress
            yield AlertKind.ROBOT_STUCK, _STUCK.format(limit)
        if self._jobs is not None:
            yield from _alerts_of_queue(self._jobs)
        elif (mission := self._runner.mission) is not None:
            if mission.is_paused and mission.message.startswith(BY_THE_WATCHDOG):
                yield AlertKind.WATCHDOG_STOPPED, _stopped(mission.message)
            if mission.journal_problem:
                yield AlertKind.DISK_FAILING, f"The disk fails: {mission.journal_problem}"

    def _announce(self, found: dict[AlertKind, str]) -> None:
        """Tell the log and the feed, once for each occurrence."""
        log, jobs, stop = self._runner.log, self._jobs, self._runner.lease.last_stop
        for kind, text in found.items():
            if kind in _CLEARED and kind not in self._kinds:
                log.error(printable(text))
            if kind in _IN_THE_FEED and kind not in self._kinds and jobs is not None:
                jobs.report(EventKind(kind.value), text)
        for kind in self._kinds - found.keys():
            if kind in _CLEARED:
                log.info(_CLEARED[kind])
        if stop is not None and stop != self._reported_stop and jobs is not None:
            jobs.report(EventKind.WATCHDOG_STOPPED, _stopped(stop.why), alarm=stop.alarm)
        self._kinds, self._reported_stop = set(found), stop


def _alerts_of_queue(jobs: JobServer) -> Iterator[tuple[AlertKind, str]]:
    if problem := jobs.scheduler.problem:
        yield AlertKind.DISK_FAILING, f"The disk fails, so jobs have to wait: {problem}"
    with suppress(InputError):  # The scheduler meets the same, and reports it.
        kind = jobs.queue.hold_kind
        if kind is HoldKind.WATCHDOG:
            yield AlertKind.WATCHDOG_STOPPED, _stopped(jobs.queue.held.removeprefix("paused "))
        elif kind not in (None, HoldKind.PAUSED):  # Whoever pauses a robot knows of it.
            yield AlertKind.QUEUE_HELD, f"The queue is held: {jobs.queue.held}"
    if problem := jobs.queue.unloadable.problem:
        yield AlertKind.JOB_UNLOADABLE, problem[0].upper() + problem[1:]
    for problem in jobs.catalog.problems:
        yield AlertKind.EDIT_NOT_IN_FORCE, f"An edit needs attention: {problem}"


def _stopped(why: str) -> str:
    return f"The robot was stopped {why}. It stands until it is resumed."
