"""Two leaves that share a value through ports: one is a class, the other a function."""

from bt_mission import Action, Factory, Output, Status


class ThinkWhatToSay(Action):
    """Work out the answer."""

    text = Output(str)

    def on_start(self) -> Status:
        self.text = "The answer is 42"
        return Status.SUCCESS


def say(message: str) -> None:
    """Say a message."""
    print(f"Robot says: {message}")


def register(factory: Factory) -> None:
    factory.register("ThinkWhatToSay", ThinkWhatToSay)
    factory.register("SaySomething2", say)
