"""Runs one mission after another on a ROS node. It reads no parameter."""

from __future__ import annotations

import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from operator import methodcaller
from pathlib import Path
from typing import Any, Protocol

from rclpy.duration import Duration
from rclpy.node import Node

from bt_mission.config.general import Config
from bt_mission.config.watchdog import WatchdogSettings
from bt_mission.engine.errors import printable_lines
from bt_mission.engine.tree import Tree
from bt_mission.factory import presets_of
from bt_mission.journal.disk import BackgroundDisk
from bt_mission.loading.factory import BaseFactory
from bt_mission.mission.bridge import Bridge
from bt_mission.mission.loader import MissionSpec, load_mission
from bt_mission.mission.mission import Mission, MissionContext, Supervisor
from bt_mission.mission.ticker import RESULT_COST, Ticker
from bt_mission.node.diagnostics import Diagnostics
from bt_mission.node.lease import Lease, OtherNodes
from bt_mission.node.status import StatusPublisher
from bt_mission.protocol.requests import RefusedError
from bt_mission.protocol.states import MissionState
from bt_mission.ros.transport.connections import Connections
from bt_mission.ros.transport.topics import TopicWriter
from bt_mission.treefile.problems import printable

_DRAIN_SECONDS = 0.15
_UPDATE = methodcaller("update")


class Watcher(Protocol):
    """A viewer inside the node's process. One that raises is dropped; the mission goes on."""

    def follow(self, mission: Mission) -> None:
        """A new mission is about to start."""

    def update(self) -> None:
        """Runs about ten times a second, and when a mission has finished."""

    def close(self) -> None: ...


class MissionRunner:
    """Runs one mission at a time. It is to be used on the thread that spins the node."""

    def __init__(
        self,
        node: Node,
        factory: BaseFactory,
        config: Config,
        tick_rate: float,
        watchers: Iterable[Watcher],
        on_poll: Callable[[], None],
        on_shut_down: Callable[[], None],
        own_watchdog: WatchdogSettings | None = None,
    ) -> None:
        """`on_poll` runs about ten times a second, whatever the mission does.

        `on_shut_down` runs when the process begins to end, while the node is still spun.
        """
        self.watchers = list(watchers)
        self._on_poll, self._on_shut_down = on_poll, on_shut_down
        self.log = node.get_logger()
        self._factory = factory
        self._provided = presets_of(factory, config).keys
        self.closing = False
        self.status = StatusPublisher(node)
        self.ticker = Ticker(
            node,
            1 / tick_rate,
            beat=lambda: self.lease.feed(),
            poll=lambda: self.connections.poll(),
            publish=self.status.update,
            report=self._report,
            finish=self._finish,
        )
        wake = self.ticker.wake
        self.lease = Lease(node, lambda: self.connections.trackers, wake, own_watchdog)
        self.connections: Connections = Connections(
            node, config, lambda: wake(RESULT_COST), wake, self.lease
        )
        bridge = Bridge(self.connections)
        self.diagnostics = Diagnostics(node, self.connections, 1 / tick_rate)
        self.disk = BackgroundDisk(node.create_guard_condition(self._serve_disk).trigger)
        self._context = MissionContext(
            self.connections, bridge, self.disk, self.lease.check, self.ticker.is_woken
        )
        self.other_nodes = OtherNodes(node, self.lease.holder)

    @property
    def mission(self) -> Mission | None:
        """The mission under way, or else the last."""
        return self.ticker.mission

    @property
    def active(self) -> Mission | None:
        """The mission that is under way, if there is one."""
        mission = self.ticker.mission
        return None if mission is None or mission.finished else mission

    def held(self) -> AbstractContextManager[None]:
        """No tick happens inside this."""
        return self.ticker.held()

    def tick_soon(self) -> None:
        """Have the mission ticked in the executor's next round."""
        self.ticker.wake_through_executor()

    def start(self, spec: MissionSpec) -> Mission:
        """Load a mission; the executor's next round ticks it. Raises InputError or RefusedError."""
        if self.closing:
            raise RefusedError("the node is shutting down")
        if self.active is not None:
            raise RefusedError(f"a mission is {self.active.state}; abort it first")
        self.disk.linger()  # Replies should not wait for the load.
        self.lease.check()  # It is renewed as idle, so that a long load is no alarm.
        mission = load_mission(spec, self._factory, self._context, self._provided)
        if spec.supervisor is None and (last := self.mission) is not None:
            # Whoever starts another mission after a failure has dealt with the load.
            has_succeeded = last.state is MissionState.SUCCEEDED
            mission.take_over(last.place, last.tree.robot.loads if has_succeeded else ())
        self.lease.follow(mission)
        self.ticker.follow(mission)
        self.status.follow(mission)
        self._tell_watchers(lambda watcher: watcher.follow(mission))
        return mission

    def start_job(
        self,
        job_id: str,
        tree: Tree,
        values: dict[str, Any],
        journal: Path,
        resume: bool,
        supervisor: Supervisor,
        earlier: Tree | None = None,
    ) -> Mission:
        """Load a job, or with an empty id the idle mission, which is never resumed."""
        spec = MissionSpec(tree, values, str(journal), resume, persist=bool(job_id))
        return self.start(spec._replace(job=job_id, supervisor=supervisor, earlier=earlier))

    def set_breakpoints(self, names: Iterable[str]) -> None:
        if self.mission is not None and self.mission.state is not MissionState.STOPPING:
            self.mission.set_breakpoints(names)
            self.status.touch()

    def crash(self, why: str) -> None:
        """Fail the mission, if one is under way, for a cause outside its tree."""
        if self.mission is not None:
            with self.ticker.held():
                self.mission.crash(why)

    def shut_down(self, why: str, seconds: float) -> None:
        """Abort the mission and start no other. Spin on until none is `active`."""
        self.closing = True
        self._on_shut_down()
        if self.mission is not None:
            with self.ticker.held():
                self.mission.shut_down(why, seconds)
            self.ticker.advance()

    def close(self) -> None:
        """Before the node is destroyed: let subscribers get the last messages."""
        self.disk.close()
        self.ticker.close()
        self._tell_watchers(lambda watcher: watcher.close())
        deadline = time.monotonic() + _DRAIN_SECONDS
        self.lease.close(Duration(nanoseconds=int(_DRAIN_SECONDS * 1e9)))
        self.status.drain(Duration(nanoseconds=int(_DRAIN_SECONDS * 1e9)))
        for writer in self.connections.entities(TopicWriter):
            writer.drain(max(0.01, deadline - time.monotonic()))

    def _serve_disk(self) -> None:
        with self.ticker.held():
            self.disk.serve()
        if self.ticker.is_woken():
            self.tick_soon()

    def _report(self) -> None:
        self._tell_watchers(_UPDATE)
        self._on_poll()
        self.diagnostics.update(self.mission, self.other_nodes.report(), self.status.alerts)

    def _finish(self, mission: Mission) -> None:
        # The watchers first, so that the result is the log's last line.
        self._tell_watchers(_UPDATE)
        if mission.is_idle and mission.preempted:
            self.log.info("The idle mission is halted for a job")
        elif not mission.job:
            self._announce(mission)
        self.status.update()
        if mission.supervisor is not None:
            mission.supervisor.mission_finished(mission)

    def _announce(self, mission: Mission) -> None:
        text = f"Mission {mission.state}"
        if mission.message:
            text += f": {printable(mission.message)}"
        if mission.state is MissionState.SUCCEEDED:
            self.log.info(text)
        elif mission.state is not MissionState.FAILED:
            self.log.warning(text)
        else:
            self.log.error(text)

    def _tell_watchers(self, tell: Callable[[Watcher], None]) -> None:
        for watcher in list(self.watchers):
            try:
                tell(watcher)
            except Exception:
                self.watchers.remove(watcher)
                cause = printable_lines(traceback.format_exc())
                self.log.error(f"A viewer failed and is dropped: {cause}")
