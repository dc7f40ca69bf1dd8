"""A user's own types and leaves. The stored values name this file and its classes."""

import enum
from dataclasses import dataclass, field
from typing import NamedTuple

from bt_mission import Decorator


class Colour(enum.Enum):
    RED = "r"


class Doors(enum.Flag):
    FRONT = 1
    BACK = 2


class Shelf(NamedTuple):
    row: int
    colour: Colour


@dataclass
class Parcel:
    shelf: Shelf
    notes: list = field(default_factory=list)

    @dataclass(frozen=True)
    class Label:
        text: str


class Remember(Decorator):
    """Takes the entry `given` into its place, and gives it back as `kept` after its child."""

    progress_fields = ("value",)
    value = None

    def on_tick(self):
        self.value = self.value or self.blackboard["given"]
        status = self.tick_child()
        self.blackboard["kept"] = self.value if status.name == "SUCCESS" else None
        return status


def register(factory):
    factory.register("Remember", Remember)
