"""Talking to the operator."""

from bt_mission.engine.errors import MissingInput
from bt_mission.engine.leaves import Action
from bt_mission.engine.ports import Input
from bt_mission.engine.status import Status
from bt_mission.parsing.problems import printable


class SaySomething(Action):
    """Print `Robot says: <message>`."""

    message = Input(str, description="What to say.")

    def on_start(self) -> Status:
        try:
            lines = self.message.split("\n")
        except MissingInput as error:
            return self.fail(str(error))
        # The text may come from a topic, and must not steer the terminal.
        print("Robot says:", "\n".join(map(printable, lines)), flush=True)
        return Status.SUCCESS
