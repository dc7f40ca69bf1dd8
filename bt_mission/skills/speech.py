"""Talking to the operator."""

from bt_mission.engine.errors import MissingInput
from bt_mission.engine.leaves import Action
from bt_mission.engine.ports import Input
from bt_mission.engine.status import Status


class SaySomething(Action):
    """Print `Robot says: <message>`."""

    message = Input(str, description="What to say.")

    def on_start(self) -> Status:
        try:
            print(f"Robot says: {self.message}", flush=True)
        except MissingInput as error:
            return self.fail(str(error))
        return Status.SUCCESS
