"""The faults that a simulated robot can be given: requests on `sim/faults`. No real robot has it.

Requests and replies have the form of those on `mission/requests`. A reply's `state` is a sentence
on what the simulator did.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from bt_mission.config.schema import Choice, Item, Number, Positive, Record

FAULTS_TOPIC, FAULT_REPLIES_TOPIC = "sim/faults", "sim/replies"


@dataclass(frozen=True)
class Block:
    """Put a round obstacle in the robot's way."""

    at: str = ""
    """A place, or x;y. Without it, the obstacle stands ahead of the robot, on its path."""
    size: Annotated[float, Number(least=0.1, most=10)] = 1.0
    """The obstacle's diameter in metres."""
    seconds: Positive | None = None
    """Simulated seconds until it passes. Without them, it lasts until `clear`."""


@dataclass(frozen=True)
class Drop:
    """Let the load fall beside the robot. When that passes, it is put back where it was taken."""

    seconds: Positive | None = None
    """Simulated seconds until it passes. Without them, it lasts until `clear`."""


@dataclass(frozen=True)
class Shove:
    """Move the robot, with its load, as a person would who needs the room."""

    to: str = ""
    """A place, or x;y;yaw. Without it, the robot goes aside, to where there is room."""
    distance: Annotated[float, Number(least=0.2, most=20)] = 1.0
    """How many metres aside."""


@dataclass(frozen=True)
class Sag:
    """Lower the battery's charge. When that passes, the charge comes back."""

    level: Annotated[float, Number(least=0, most=1)] = 0.2
    """The charge that is left, as a fraction."""
    seconds: Positive | None = None
    """Simulated seconds until it passes. Without them, it lasts until `clear`."""


@dataclass(frozen=True)
class Outage:
    """A fault of a server."""

    server: Literal["navigation", "gripper"] = "navigation"
    """All of Navigation2's servers, or the gripper's."""
    seconds: Positive | None = None
    """Real seconds, as a mission's `timeouts` count. Without them, it lasts until `clear`."""


@dataclass(frozen=True)
class Kill(Outage):
    """Take a server off the ROS graph. It comes back without its goals."""


@dataclass(frozen=True)
class Freeze(Outage):
    """Make a server silent. It stays on the ROS graph, and later goes on where it was."""


@dataclass(frozen=True)
class Clear:
    """Let every fault that still lasts pass now."""


Fault = Block | Drop | Shove | Sag | Outage | Clear
KINDS = {
    kind.__name__.lower(): Record(kind) for kind in (Block, Drop, Shove, Sag, Kill, Freeze, Clear)
}


def read_fault(kind: Any, parameters: dict[str, Any]) -> Fault:
    """The fault of that kind, with those parameters. Raises InputError."""
    name = Choice(KINDS).read(Item(kind, "the kind of fault"))
    fault: Fault = KINDS[name].read(Item(parameters, f"the fault '{name}'"))
    return fault


def describe_faults() -> list[dict[str, Any]]:
    """Each kind's `name`, its `description`, and its `parameters` as a JSON Schema for each."""
    return [
        {
            "name": name,
            "description": record.cls.__doc__,
            "parameters": record.json_schema()["properties"],
        }
        for name, record in KINDS.items()
    ]
