"""How a dry run answers questions."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, ClassVar

from bt_mission.analysis.dry_run.scenario import LeafScript, given_for
from bt_mission.analysis.dry_run.scripted import read_inputs
from bt_mission.engine.listeners import Question, choice_meant
from bt_mission.engine.node import Node
from bt_mission.engine.status import FAILURE, IDLE, RUNNING, SUCCESS, Status
from bt_mission.engine.values import as_text
from bt_mission.nodes.events import Ask


class ScriptedAsk(Ask):
    """Its script says when it is answered. Without one, it takes its first choice at once."""

    bt_scripts: ClassVar[Mapping[str, LeafScript]]
    # Whether the scenario has an answer still to come, which a question should wait for.
    bt_answer_is_due: ClassVar[Callable[[], bool]]
    bt_note_inputs: ClassVar[Callable[[Node, dict[str, Any]], None]]

    def bt_tick(self) -> Status:
        if self.bt_state is IDLE:
            # The question's own start reports a value that does not fit.
            with suppress(ValueError):
                type(self).bt_note_inputs(self, dict(read_inputs(self)))
        return super().bt_tick()

    def outcome(self) -> Status:
        if (status := super().outcome()) is not RUNNING:
            return status
        script = given_for(self.name, self.bt_type, self.bt_scripts)
        unscripted = RUNNING if type(self).bt_answer_is_due() else SUCCESS
        status = unscripted if script is None else script.next()
        if status is FAILURE:
            return self.fail("its scripted outcome is FAILURE")
        if status is SUCCESS:
            self._write((script.outputs if script else {}).get("answer", self.offered[0]))
        return status

    def _write(self, answer: object) -> None:
        # Without `choices` it may be a project's own Ask, which can answer anything.
        if "choices" in self.bt_attributes:
            question = Question(self.bt_index, self.text, self.offered, None)
            answer = choice_meant(question, as_text(answer))
        self.bt_entries[Ask.answer].write(answer)
