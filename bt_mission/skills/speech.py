"""Talking to the operator."""

import sys
from contextlib import suppress

from bt_mission.engine.errors import MissingInput
from bt_mission.engine.leaves import Action
from bt_mission.engine.node import STAYS
from bt_mission.engine.ports import FilledText
from bt_mission.engine.status import Status
from bt_mission.treefile.problems import printable


class _Speech(FilledText[str]):
    """A port whose keys may be unset, so that a remark such as `No {item} found` can be made."""

    needs_values = False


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
