"""A mission under `serve`: it gives way to other jobs, and a pause holds its clean-ups too."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from bt_mission.protocol.states import MissionState as State
from bt_mission.runtime.mission import Mission
from bt_mission.runtime.stopping import Verdict


class JobMission(Mission):
    """Its `job` is empty for the idle mission."""

    around_tick: AbstractContextManager[None] = nullcontext()
    _way_for = ""
    _for_good = False

    # They run as the mission enters a state, and with the reason for a pause.
    on_change: Callable[[], None] = staticmethod(lambda: None)
    on_pause: Callable[[str], None] = staticmethod(lambda _: None)

    def give_way(self, why: str, for_good: bool) -> bool:
        """Be suspended, or else aborted, as soon as nothing uninterruptible runs.

        An empty `why` takes that back. True if the wish is news, and so needs a tick.
        """
        is_news = bool(why) != bool(self._way_for)
        self._way_for, self._for_good = why, for_good
        self.tree.bt_wants_interruption = bool(why) and self.state is not State.STOPPING
        return is_news

    def advance(self) -> None:
        self._give_way_if_possible()
        # The clean-ups stay in the journal, and run once someone resumes the queue.
        if self.state is State.STOPPING and self._pause is not None:
            self.suspend(f"paused {self._pause}".strip())
        super().advance()

    def pause(self, why: str = "") -> None:
        if self.state is State.STOPPING:
            self._pause = why
        else:
            super().pause(why)

    def lose_lease(self, why: str) -> None:
        if self.state is State.STOPPING:
            self._pause = why
            self.suspend(f"paused {why}")
        super().lose_lease(why)
        self.on_pause(why)

    def abort(self, why: str) -> None:
        if self.state is not State.WAITING:
            return super().abort(why)
        if self.verdict is None:
            self.verdict = Verdict(State.ABORTED, why)
            self._halt()
        else:
            self._stopping.give_up_cleanups("was aborted")
        # Clean-ups wait for the robot to be ready, as any step does.
        self.tree.now.stop()
        if self.tree.cleanups:
            self._say(self.message)
        else:
            self._enter(State.STOPPING, why)

    def _tick(self) -> None:
        with self.around_tick:
            super()._tick()
        self._give_way_if_possible()

    def _give_way_if_possible(self) -> None:
        if not self._way_for or self.verdict is not None or self._pause is not None:
            return
        if self.state in (State.WAITING, State.RUNNING) and self.tree.bt_is_interruptible():
            self.gave_way = True
            (self.abort if self._for_good else self.suspend)(self._way_for)

    def _enter(self, state: State, message: str = "") -> None:
        super()._enter(state, message)
        if state is State.PAUSED:
            self.on_pause(message)
        self.on_change()

    def _has_waited_too_long(self) -> bool:
        """A queue waits for its robot, or else each job in turn would fail."""
        return not self.job and super()._has_waited_too_long()

    def _start(self) -> None:
        if self.verdict is None or self._pause is None:
            super()._start()
