"""The two kinds of leaf that users subclass."""

from collections.abc import Coroutine

from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SUCCESS, Status, status_of


class Action(Node):
    """A leaf that may take several ticks. No hook may block."""

    bt_suspended = False

    def on_start(self) -> Status:
        """Runs on the first tick, and again on the first after a pause."""
        raise NotImplementedError("an Action must define on_start()")

    def on_running(self) -> Status:
        """Runs on each further tick, for as long as the result is RUNNING."""
        return RUNNING

    def on_halted(self) -> None:
        """Runs when the leaf is interrupted while RUNNING."""

    def bt_tick(self) -> Status:
        state = self.bt_state
        try:
            if state is IDLE:
                status = self.on_start()
            elif state is not RUNNING:
                return state
            elif self.bt_suspended:
                self.bt_suspended = False
                status = self.on_start()
            else:
                status = self.on_running()
        except Exception as error:
            status = self.bt_raised(error)
        if status is self.bt_steady:
            self.bt_state = status
            return status
        return self.bt_settle(status)

    def bt_stop(self) -> None:
        if self.bt_suspended:
            self.bt_suspended = False
        else:
            self.on_halted()

    def bt_suspend(self) -> None:
        super().bt_suspend()
        if self.bt_state is RUNNING and not self.bt_suspended:
            self.bt_suspended = True
            try:
                self.on_halted()
            except Exception as error:
                self.bt_raised(error)

    def bt_restored(self) -> None:
        self.bt_suspended = self.bt_state is RUNNING


class Condition(Node):
    """A leaf that answers at once."""

    bt_kind = "Condition"

    def check(self) -> bool:
        """Runs on every tick. Raise `Failed` in place of returning False to give a reason."""
        raise NotImplementedError("a Condition must define check()")

    def bt_tick(self) -> Status:
        try:
            answer: object = self.check()
            status = SUCCESS if answer is True else FAILURE if answer is False else _verdict(answer)
        except Exception as error:
            status = self.bt_raised(error)
        if status is self.bt_steady:
            self.bt_state = status
            return status
        return self.bt_settle(status)


def _verdict(answer: object) -> Status:
    """What an answer that is not a bool means. Statuses and coroutines would all count as true."""
    if isinstance(answer, Coroutine):
        answer.close()
        raise TypeError("check() cannot be `async def`; to wait, use an AsyncAction")
    status = FAILURE if answer is None else status_of(answer)
    if status is RUNNING:
        raise TypeError("a Condition cannot be RUNNING; to wait, use an Action")
    return status
