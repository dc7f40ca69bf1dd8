"""Names a leaf that blocks the node's thread. It looks on from another, so ticks pay nothing."""

from __future__ import annotations

import math
import sys
import threading
import time
from collections.abc import Sequence
from traceback import walk_stack

from bt_mission.engine.node import Node
from bt_mission.parsing.problems import printable
from bt_mission.ros.transport.topics import STALL_SECONDS
from bt_mission.runtime.runner import MissionRunner

# A leaf has to be seen this often in a row, so that a stopped process puts the blame on none.
_SIGHTINGS = 3
_REPEAT_SECONDS = 30.0


class BlockingWatch:
    """Made on the thread that spins the runners' nodes."""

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
            last, sightings = leaf, sightings + 1 if leaf is last else 1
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
        if now - self._logged_at.get(name, -math.inf) >= _REPEAT_SECONDS:
            self._logged_at[name] = now
            runner.log.warning(
                f"{name} blocks the mission: no guard is checked and no goal is cancelled until "
                "it returns. Make it an async leaf, and use `await in_thread(function, ...)`"
            )
