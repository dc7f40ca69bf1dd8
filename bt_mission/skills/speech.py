"""Talking to the operator."""

import sys
from contextlib import suppress
from typing import Any

from bt_mission.engine.errors import MissingInput
from bt_mission.engine.leaves import Action
from bt_mission.engine.ports import FilledText
from bt_mission.engine.robot import STAYS
from bt_mission.engine.status import Status
from bt_mission.engine.store import EMPTY, Entry
from bt_mission.engine.values import as_written, field_names, is_indexed
from bt_mission.treefile.problems import printable


class _Speech(FilledText[str]):
    """A port whose keys may be unset, so that a remark such as `No {item} found` can be made."""

    needs_values = False
    is_only_shown = True
    takes_any = True

    def spell(self, value: Any) -> str:
        # A named tuple, such as a pose, is one thing and has its own spelling.
        if is_indexed(value) and not field_names(value):
            return ", ".join(map(as_written, value))
        return as_written(value)

    def _converted(self, entry: Entry) -> Any:
        value = entry.value
        return super()._converted(entry) if value is EMPTY else self.spell(value)


class SaySomething(Action):
    """Print `Robot says: <message>`."""

    bt_motion = STAYS

    message = _Speech(str, description="What to say. Each {key} in it is filled in.")

    def on_start(self) -> Status:
        try:
            lines = self.message.split("\n")
        except MissingInput as error:
            return self.fail(str(error))
        # The text may come from a topic, and must not steer the terminal.
        text = "\n".join(map(printable, lines))
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        # With nobody left to listen, the mission still goes on.
        with suppress(OSError, ValueError):
            print(
                "Robot says:",
                text.encode(encoding, "backslashreplace").decode(encoding),
                flush=True,
            )
        return Status.SUCCESS
