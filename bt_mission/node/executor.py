"""Spinning mission nodes: the executor, the watch for leaves that block it, and the end."""

from __future__ import annotations

import math
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from traceback import walk_stack
from typing import Any
from weakref import WeakKeyDictionary

import rclpy
from rclpy.client import Client
from rclpy.executors import SingleThreadedExecutor

from bt_mission.engine.errors import printable_lines
from bt_mission.engine.node import Node
from bt_mission.mission.left_goals import left_goal_may_end
from bt_mission.node.node import MissionNode
from bt_mission.node.own_watchdog import OwnWatchdog
from bt_mission.node.runner import MissionRunner
from bt_mission.ros.context import StopSignals
from bt_mission.ros.rclpy_internals import release_after_failed_take
from bt_mission.ros.transport.inbox import dropped
from bt_mission.ros.transport.topics import STALL_SECONDS
from bt_mission.treefile.problems import printable

_REPORT_SECONDS = 5.0
# A leaf has to be seen this often in a row, so that a stopped process puts the blame on none.
_SIGHTINGS = 3
_WARN_AGAIN_SECONDS = 30.0
# launch sends SIGTERM 5 s after SIGINT.
_SHUTDOWN_SECONDS = 4.0


class MissionExecutor(SingleThreadedExecutor):
    """An executor that knows whose callback it runs, so that an exception fails only that mission.

    It runs what rclpy hands out, and nothing else. The order of that differs between releases.
    """

    def __init__(self, nodes: Sequence[MissionNode]) -> None:
        super().__init__()
        self._mission_nodes = set(nodes)
        self._serving = nodes[0]
        self._task_owners: WeakKeyDictionary[Any, MissionNode] = WeakKeyDictionary()
        # Coroutine callbacks that wait. Newer releases of rclpy resume one inside another task.
        self._awaiting: dict[Any, MissionNode] = {}
        self._reported_at: dict[tuple[MissionNode, str], float] = {}
        for node in nodes:
            self.add_node(node)

    def serve_once(self) -> None:
        """Run one callback. An exception in it, such as a plugin's, stops that robot."""
        entity = None
        try:
            task, entity, node = self.wait_for_ready_callbacks()
            if node in self._mission_nodes:
                self._serving = node
            else:
                self._serving = self._task_owners.get(task, self._serving)
            task()
            self._awaiting[task] = self._serving
            self._raise_errors_of_ended_tasks()
            if isinstance(entity, Client):
                self._serving.runner.connections.deliver_replies()
        except (Exception, SystemExit) as error:
            if not rclpy.ok():
                raise
            if name := release_after_failed_take(entity):
                self._report(name, dropped(name, error))
            else:
                self._report("", traceback.format_exc().rstrip())
                self._serving.runner.crash(f"a ROS callback raised {type(error).__name__}: {error}")

    def create_task(self, callback: Any, *args: Any, **kwargs: Any) -> Any:
        """Note whose task this is: rclpy gives the callback of a future no node."""
        task = super().create_task(callback, *args, **kwargs)
        self._task_owners[task] = self._serving
        return task

    def _raise_errors_of_ended_tasks(self) -> None:
        for task in list(self._awaiting):
            if task.done():
                self._serving = self._awaiting.pop(task)
                task.result()

    def _report(self, subject: str, text: str) -> None:
        key, now = (self._serving, subject), time.monotonic()
        if now - self._reported_at.get(key, -math.inf) >= _REPORT_SECONDS:
            self._reported_at[key] = now
            self._serving.get_logger().error(printable_lines(text))


class BlockingWatch:
    """Names a leaf that blocks the thread on which this is made.

    It looks on from another thread, so ticks pay nothing.
    """

    def __init__(self, runners: Sequence[MissionRunner]) -> None:
        self._runners = runners
        self._watched = threading.get_ident()
        self._logged_at: dict[str, float] = {}
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="blocking watch", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _watch(self) -> None:
        last, sightings = None, 0
        while not self._closed.wait(STALL_SECONDS):
            stalled = time.monotonic() - self._runners[0].ticker.stalls.alive_at > STALL_SECONDS
            leaf = self._leaf_being_run() if stalled else None
            sightings = sightings + 1 if leaf is last else 1
            last = leaf
            if leaf is not None and sightings >= _SIGHTINGS:
                self._report(leaf)

    def _leaf_being_run(self) -> Node | None:
        for frame, _ in walk_stack(sys._current_frames()[self._watched]):
            if frame.f_code.co_varnames[:1] == ("self",):
                owner = frame.f_locals.get("self")
                if isinstance(owner, Node) and hasattr(owner, "tree"):
                    return owner
        return None

    def _report(self, leaf: Node) -> None:
        name = printable(f"{leaf.bt_source}: {leaf.bt_label}")
        for runner in self._runners:
            if runner.mission is not None and runner.mission.tree is leaf.tree:
                runner.diagnostics.note_blocked(name)
                self._warn(runner, name)

    def _warn(self, runner: MissionRunner, name: str) -> None:
        now = time.monotonic()
        if now - self._logged_at.get(name, -math.inf) >= _WARN_AGAIN_SECONDS:
            self._logged_at[name] = now
            runner.log.warning(
                f"{name} blocks the mission: no guard is checked and no goal is cancelled until "
                "it returns. Make it an async leaf, and use `await in_thread(function, ...)`"
            )


def _is_stopping(node: MissionNode) -> bool:
    """A goal that an earlier process left may have no mission to wait for it."""
    return node.busy or left_goal_may_end(node.runner.connections)


def spin(
    nodes: Sequence[MissionNode], signals: StopSignals, until: Callable[[], bool | str]
) -> None:
    """Serve the nodes until a signal or `until()`; then stop their robots, and close them.

    `until` may give the reason as a text. Several nodes share this one thread, so that neither
    plugins nor py_trees' global blackboard need a lock.
    Raises InputError for a stop call that would not arrive.
    """
    executor = MissionExecutor(nodes)
    watch = BlockingWatch([node.runner for node in nodes])
    watchdog = OwnWatchdog([node.runner.lease.link for node in nodes if node.runner.lease.link])
    ending: bool | str = False
    try:
        while not (ending := signals.reason or until()):
            watchdog.poll()
            if watchdog.refusal is not None:
                ending = str(watchdog.refusal)
                raise watchdog.refusal
            executor.serve_once()
    finally:
        why = ending if isinstance(ending, str) else "the process is ending"
        for node in nodes:
            node.runner.shut_down(why, _SHUTDOWN_SECONDS)
        deadline = time.monotonic() + _SHUTDOWN_SECONDS + 0.3
        while any(map(_is_stopping, nodes)) and time.monotonic() < deadline:
            executor.serve_once()
        watch.close()
        watchdog.close()
        executor.shutdown(timeout_sec=0)
        for node in nodes:
            node.close()
