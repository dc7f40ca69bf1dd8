"""The two kinds of leaf that users subclass."""

from collections.abc import Coroutine

from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SUCCESS, Status, status_of


class Action(Node):
    """Subclass this for a leaf that may take several ticks.

    Define `on_start`. If that can return RUNNING, define `on_running` and `on_halted` too.
    No hook may block, since the whole mission has one thread.

    Attributes:
        name: The node's name in the tree file, or else its type.
        tree: The `Tree` that it is in. It is there from `setup` on.
        feedback_message: Text that viewers show beside the node while it runs.
    """

    bt_keeps_result = True
    bt_is_step = True
    bt_suspended = False

    def on_start(self) -> Status:
        """Runs on the first tick. Start the work here, and return RUNNING, SUCCESS or FAILURE.

        It runs again after a suspension, such as a pause or a restart. Make it safe to repeat.
        """
        raise NotImplementedError("an Action must define on_start()")

    def on_running(self) -> Status:
        """Runs on each further tick while the leaf is RUNNING. Return how the work stands."""
        return RUNNING

    def on_halted(self) -> None:
        """Runs when the RUNNING leaf is halted or suspended. Stop the work here.

        It does not run when the leaf ends by itself.
        """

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


class AsksAgain(Node):
    """For an action that stands as a condition, and runs only while it waits for its data.

    A parent such as WhileDoElse does not reset its condition, and would get the first answer.
    """

    bt_keeps_result = False
    bt_is_step = False

    def bt_tick(self) -> Status:
        if self.bt_state is not RUNNING:
            self.bt_state = IDLE
        return super().bt_tick()


class Condition(Node):
    """Subclass this for a leaf that answers yes or no at once. Define `check`."""

    bt_kind = "Condition"
    bt_is_step = True

    def check(self) -> bool:
        """Runs on every tick that reaches the leaf. True is SUCCESS, and False is FAILURE.

        To give a reason, raise `Failed` in place of returning False.
        """
        raise NotImplementedError("a Condition must define check()")

    def bt_tick(self) -> Status:
        try:
            answer: object = self.check()
            if answer is True:
                status = SUCCESS
            elif answer is False:
                status = FAILURE
            else:
                status = _verdict(answer)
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
