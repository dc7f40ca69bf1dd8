"""`mission/requests` and `mission/replies`.

A request is a JSON object with `command`, the fields of that command's class, and `request`, an
id of the sender's choice. Each reply repeats that id. A request may be sent again: it is not
carried out twice.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from bt_mission.config.schema import Anything, Converted, Number, Text
from bt_mission.engine.user_types import stored_as
from bt_mission.protocol.jobs import Job, Values
from bt_mission.protocol.wire import VERSION

REQUESTS_TOPIC, REPLIES_TOPIC = "mission/requests", "mission/replies"
MAX_REQUEST_BYTES = 65_536
_JOB_ID = re.compile(r"[A-Za-z0-9][\w.:+=-]{0,99}", re.ASCII)


def _checked_id(text: str) -> str:
    if not _JOB_ID.fullmatch(text):
        raise ValueError("it takes up to 100 letters, digits and _ . : + = -, and starts with one")
    return text


@dataclass(frozen=True)
class Submit:
    """Answered with the `job` once it is on the disk, and once more when the job has ended."""

    mission: str
    inputs: dict[str, Any] = field(default_factory=dict)
    # Without one, it follows from the request's id.
    id: Annotated[str, Converted(Text(), _checked_id)] = ""
    priority: Annotated[int, Number(whole=True, least=-(10**6), most=10**6)] = 0
    preempt: bool = False
    # Seconds as a number, or text such as "14:30" and "10m". The robot's calendar reads them.
    at: Annotated[Any, Anything()] = None
    every: Annotated[Any, Anything()] = None


@dataclass(frozen=True)
class Cancel:
    """Answered with the `job`. A running one is `cancelled` only once the robot has stopped."""

    id: str


@dataclass(frozen=True)
class Answer:
    """`id` is the job's, or the run's. `node` picks one of several open questions."""

    choice: str
    id: str = ""
    node: int | None = None


@dataclass(frozen=True)
class Event:
    """Refused, with the reason, unless a node takes it."""

    event: str
    payload: Any = None


@dataclass(frozen=True)
class Get:
    """Answered with the `job`."""

    id: str


@dataclass(frozen=True)
class List:
    """Answered with a page of `jobs`, oldest first. Ask again with its `after` until that is null.

    It has every unfinished job, and the finished ones among the `latest` that were submitted.
    """

    after: Annotated[int, Number(whole=True, least=0, most=2**53)] = 0
    latest: Annotated[int, Number(whole=True, least=0, most=2**53)] = 1000


@dataclass(frozen=True)
class Missions:
    """Answered with the `missions` that can be submitted, the `places` and their `poses`."""


@dataclass(frozen=True)
class Start:
    """Starts the mission that the node's parameters name. Answered with the `state`."""


@dataclass(frozen=True)
class Pause:
    """Pauses the mission, and holds the queue if there is one. Answered with the `state`."""


@dataclass(frozen=True)
class Resume:
    """Lets the mission and the queue go on. Answered with the `state`."""


@dataclass(frozen=True)
class Step:
    """Lets a paused mission go on until one action has ended. Answered with the `state`."""


@dataclass(frozen=True)
class Abort:
    """Halts the mission. With an `id`, only if that is its job's or run's.

    Answered with the `state`.
    """

    id: str = ""


# Each of these is also a service, `mission/NAME`.
CONTROLS: Mapping[str, type] = {
    each.__name__.lower(): each for each in (Start, Pause, Resume, Step, Abort)
}
COMMANDS: Mapping[str, type] = {
    each.__name__.lower(): each
    for each in (Submit, Cancel, Answer, Event, Get, List, Missions, *CONTROLS.values())
}


@stored_as("MissionInput")
@dataclass(frozen=True)
class MissionInput:
    """`type` is empty where any value will do. `default` is as a tree file would spell it."""

    name: str
    type: str = ""
    required: bool = False
    default: str | None = None
    description: str = ""


@stored_as("MissionInfo")
@dataclass(frozen=True)
class MissionInfo:
    name: str
    inputs: tuple[MissionInput, ...] = ()
    outputs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reply:
    """`request` is empty where the request's id could not be read. `error` says why not `ok`."""

    ok: bool
    request: str = ""
    error: str = ""
    # The mission's state after one of the `CONTROLS`.
    state: str = ""
    job: Job | None = None
    jobs: tuple[Job, ...] = ()
    after: int | None = None
    missions: tuple[MissionInfo, ...] = ()
    places: tuple[str, ...] = ()
    # Each place as [x, y, yaw, frame]. An empty frame stands for the configured one.
    poses: Values = field(default_factory=dict)
    version: int = VERSION
