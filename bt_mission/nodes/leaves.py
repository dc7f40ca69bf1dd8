"""Leaves with a fixed result, and leaves that run a script."""

from bt_mission.engine.checking import Reachability, Surroundings
from bt_mission.engine.node import Node
from bt_mission.engine.ports import Input
from bt_mission.engine.status import FAILURE, SUCCESS, Status
from bt_mission.nodes.support import report_assignments, script_of
from bt_mission.script import Program


class AlwaysSuccess(Node):
    """Succeeds at once."""

    def bt_step(self) -> Status:
        return SUCCESS

    def bt_results(self, check: Reachability) -> set[Status]:
        return {SUCCESS}


class AlwaysFailure(Node):
    """Fails at once."""

    bt_fails_on_purpose = True

    def bt_step(self) -> Status:
        if self.bt_steady is not FAILURE:
            self.bt_fail_steadily("it always fails")
        return FAILURE

    def bt_results(self, check: Reachability) -> set[Status]:
        return {FAILURE}


class Script(Node):
    """Runs a script, and succeeds."""

    code = Input(Program, description="The script")

    def bt_prepare(self) -> None:
        self._run = script_of(self, Script.code, Program.bind)

    def bt_step(self) -> Status:
        self._run()
        return SUCCESS

    def bt_results(self, check: Reachability) -> set[Status]:
        return {SUCCESS}


class ScriptCondition(Node):
    """Succeeds if a script's last value is true, and otherwise fails."""

    code = Input(Program, description="The script")

    bt_kind = "Condition"

    def bt_prepare(self) -> None:
        self._holds = script_of(self, ScriptCondition.code, Program.bind_condition)
        self._follows_key = bool(self.bt_entries[ScriptCondition.code].key)

    def bt_tick(self) -> Status:
        """Trees have many of these, so it saves the call of `bt_step`."""
        try:
            status = SUCCESS if self._holds() else FAILURE
            if status is FAILURE and (self.bt_steady is not FAILURE or self._follows_key):
                self.bt_fail_steadily(f'"{self.code}" is false')
        except Exception as error:
            status = self.bt_raised(error)
        if status is self.bt_steady:
            self.bt_state = status
            return status
        return self.bt_settle(status)

    def bt_results(self, check: Reachability) -> set[Status] | None:
        truth = check.truth(self, "code")
        if truth is None:
            return None
        return {SUCCESS if truth else FAILURE}

    def bt_find_slips(self, around: Surroundings) -> None:
        report_assignments(around, self, "code", self.bt_entries[ScriptCondition.code].value)
