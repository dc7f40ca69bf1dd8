"""An action that takes three ticks. While it is RUNNING, its Sequence goes straight to it."""

from bt_mission import Action, Condition, Factory, Status


class Ready(Condition):
    def check(self) -> bool:
        return True


class ThreeTicks(Action):
    def on_start(self) -> Status:
        self.ticks = 1
        return Status.RUNNING

    def on_running(self) -> Status:
        self.ticks += 1
        return Status.SUCCESS if self.ticks == 3 else Status.RUNNING


def register(factory: Factory) -> None:
    factory.register("Ready", Ready)
    factory.register("Action1", lambda: Status.SUCCESS)
    factory.register("Action3", ThreeTicks)
