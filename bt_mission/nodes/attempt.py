"""A step that bad data can fail, without ending the mission."""

from __future__ import annotations

from traceback import walk_tb

from bt_mission.engine.errors import MissingInput, TickError
from bt_mission.engine.failure import Failure
from bt_mission.engine.node import DecoratorNode
from bt_mission.engine.ports import Output, Port
from bt_mission.engine.status import FAILURE, Status
from bt_mission.script.operators import ScriptError

_SHIPPED_NODES = ("bt_mission.nodes.", "bt_mission.skills.", "bt_mission.ros.")


class Attempt(DecoratorNode):
    """Runs its child. An error in a script or a port below it is FAILURE, as the child's own is.

    After an error it halts everything below. After either kind of failure it writes `reason`,
    and every node below forgets its place, so the next attempt starts at the top. An exception
    in a leaf's own Python code still ends the mission.
    """

    reason = Output(str, default=None, description="Receives where and why the child failed")

    bt_gives_way = True

    def bt_step(self) -> Status:
        try:
            status = self.bt_tick_child()
        except TickError as error:
            if not self.bt_catches(error):
                raise
            crashed, self.tree.crashed = self.tree.crashed or self.child, None
            failure = Failure.raised_in(crashed)
            self.bt_stop()
            failure.show(below=self)
            status, self.bt_cause = FAILURE, self.child
        if status is FAILURE:
            self.reason = str(Failure.below(self.child))
            self.bt_forget()
        return status

    def bt_stop(self) -> None:
        for error in self.tree.halt_branch(self.child):
            if not self.bt_catches(error):
                raise error
            self.tree.crashed = None
            self.tree.note_problem(self, f"while halting: {error}")

    def bt_catches(self, error: TickError) -> bool:
        cause = error.__cause__
        if isinstance(cause, (ScriptError, MissingInput)):
            return True
        return isinstance(cause, (ValueError, TypeError)) and _is_about_a_port(cause)


def _is_about_a_port(error: Exception) -> bool:
    """Whether a port refused a value, or a shipped node did with no user's code involved."""
    frames = [frame for frame, _ in walk_tb(error.__traceback__)]
    if any(frame.f_code is Port.__get__.__code__ for frame in frames):
        return True
    modules = [frame.f_globals.get("__name__", "") for frame in frames]
    is_ours = all(module.startswith("bt_mission.") for module in modules)
    return is_ours and any(module.startswith(_SHIPPED_NODES) for module in modules)
