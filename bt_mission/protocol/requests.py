"""`mission/requests` and `mission/replies`.

A request is a JSON object with `command`, the fields of that command's class, and `request`, an
id of the sender's choice. Each reply repeats that id. A request may be sent again: it is not
carried out twice.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from bt_mission.config.schema import Anything, Choice, Converted, ListOf, Number, Text
from bt_mission.engine.errors import InputError
from bt_mission.engine.user_types import stored_as
from bt_mission.protocol.events import RobotEvent
from bt_mission.protocol.jobs import Job, JobState, Values
from bt_mission.protocol.orders import ActionTraits, Rejection
from bt_mission.protocol.status import RobotStatus
from bt_mission.protocol.wire import VERSION

REQUESTS_TOPIC, REPLIES_TOPIC = "mission/requests", "mission/replies"
MAX_REQUEST_BYTES = 65_536
# Of a request that begins as `Connection` writes an order or an instant action.
MAX_ORDER_BYTES = 4_000_000
MAX_PAGE_JOBS = 200
_STATES = tuple(state.value for state in JobState)
_MAX_NESTING = 32
_JOB_ID = re.compile(r"[A-Za-z0-9][\w.:+=-]{0,99}", re.ASCII)


class RefusedError(Exception):
    """A request does not fit the state of the mission or the queue."""


def _checked_id(text: str) -> str:
    if not _JOB_ID.fullmatch(text):
        raise ValueError("it takes up to 100 letters, digits and _ . : + = -, and starts with one")
    return text


@dataclass(frozen=True)
class Submit:
    """Queues a job. Answered with the `job` once it is on the disk, and again when it has ended."""

    mission: str
    inputs: dict[str, Any] = field(default_factory=dict)
    # Without one, it follows from the request's id.
    id: Annotated[str, Converted(Text(), _checked_id)] = ""
    priority: Annotated[int, Number(whole=True, least=-(10**6), most=10**6)] = 0
    preempt: bool = False
    # Seconds as a number, or text such as "14:30" and "10m". The robot's calendar reads them.
    at: Annotated[Any, Anything()] = None
    every: Annotated[Any, Anything()] = None
    until: Annotated[Any, Anything()] = None
    # Weekdays, as a list or as text such as "mon,wed,fri".
    on: Annotated[Any, Anything()] = None


@dataclass(frozen=True)
class Cancel:
    """Cancels a job. Answered with the `job`, which runs until the robot has stopped.

    A second cancel, which is one with another request id, ends the job's clean-ups.
    """

    id: str


@dataclass(frozen=True)
class Answer:
    """Answers a question. `id` is the job's or the run's; `node` picks one of several."""

    choice: str
    id: str = ""
    node: int | None = None


@dataclass(frozen=True)
class Event:
    """Fires an event. Refused, with the reason, unless a node takes it."""

    event: str
    payload: Any = None


@dataclass(frozen=True)
class Get:
    """Asks for one job. Answered with the `job`."""

    id: str


@dataclass(frozen=True)
class List:
    """Asks for a page of `jobs`, oldest first. Ask again with its `after` until that is null.

    It has every unfinished job, and the finished ones among the `latest` that were submitted.
    """

    after: Annotated[int, Number(whole=True, least=0, most=2**53)] = 0
    latest: Annotated[int, Number(whole=True, least=0, most=2**53)] = 1000


@dataclass(frozen=True)
class Find:
    """Asks for a page of the `jobs` that fit: the unfinished, then those that ended last.

    Each job has one of the reply's `cursors`. While there are `more`, ask again `after` the last.
    """

    # Any of these. Without one, every state.
    state: Annotated[tuple[str, ...], ListOf(Choice(_STATES), or_one=True)] = ()
    mission: str = ""
    # A span of time, such as "8h". Jobs that ended before it are left out.
    since: Annotated[Any, Anything()] = None
    after: str = ""
    limit: Annotated[int, Number(whole=True, least=1, most=MAX_PAGE_JOBS)] = MAX_PAGE_JOBS


@dataclass(frozen=True)
class Events:
    """Asks for a page of the `events` that follow the one whose id is `after`, oldest first.

    Without that id, or with one that the robot does not know, it starts with the first event.
    """

    after: str = ""


@dataclass(frozen=True)
class Missions:
    """Asks for the `missions` that can be submitted, the `places` and their `poses`."""


@dataclass(frozen=True)
class Control:
    """Lets only a master control's orders move the robot, or else only local jobs."""

    # Without it, a master control gets the robot unless that was decided before.
    master: bool | None = None


@dataclass(frozen=True)
class Order:
    """Passes an `orders.Order` on. Answered once it is on the disk, or with the `rejection`."""

    order: dict[str, Any]
    # The robot's [x, y, yaw], if that is known.
    pose: tuple[float, ...] = ()


@dataclass(frozen=True)
class Instant:
    """Passes an instant `orders.OrderAction` on. `mission/order` says how it fares."""

    action: dict[str, Any]


@dataclass(frozen=True)
class Actions:
    """Asks for the `missions` that can be an order's actions, and for their `traits`."""


@dataclass(frozen=True)
class Start:
    """Starts the mission that the node's parameters name. Answered with the `state`."""


@dataclass(frozen=True)
class Pause:
    """Pauses the mission, and holds the queue if there is one. Answered with the `state`."""


@dataclass(frozen=True)
class Resume:
    """Lets the mission and the queue go on. Answered with the `state`.

    With a `hold`, only if the queue's hold is of that kind: a resume says that it was dealt with.
    """

    hold: str = ""


@dataclass(frozen=True)
class Step:
    """Lets a paused mission go on until one action has ended. Answered with the `state`."""


@dataclass(frozen=True)
class Abort:
    """Halts the mission. With an `id`, only if that is its job's or run's.

    Answered with the `state`.
    """

    id: str = ""


@dataclass(frozen=True)
class Breakpoints:
    """Sets the node's parameter `breakpoints`: names, or `#` and a position."""

    nodes: Annotated[tuple[str, ...], ListOf(Text())] = ()


# Each of these is also a service, `mission/NAME`.
CONTROLS: Mapping[str, type] = {
    each.__name__.lower(): each for each in (Start, Pause, Resume, Step, Abort)
}
COMMANDS: Mapping[str, type] = {
    each.__name__.lower(): each
    for each in (
        Submit,
        Cancel,
        Answer,
        Event,
        Get,
        List,
        Find,
        Events,
        Missions,
        Control,
        Order,
        Instant,
        Actions,
        Breakpoints,
        *CONTROLS.values(),
    )
}


def _signed(value: Any) -> float | None:
    return value if type(value) in (int, float) and abs(value) < float("inf") else None


@stored_as("MissionInput")
@dataclass(frozen=True)
class MissionInput:
    """An input of a mission.

    `type` is `any`, `place`, or a name such as `int` or `list[place]`. `default` and `choices` are
    as a tree file would spell them. `places` are the names that it takes now, besides poses.
    For a list, `choices`, `min` and `max` hold for each item.
    """

    name: str
    type: str = ""
    required: bool = False
    default: str | None = None
    description: str = ""
    choices: tuple[str, ...] = ()
    min: Annotated[float | None, _signed] = None
    max: Annotated[float | None, _signed] = None
    places: tuple[str, ...] = ()


@stored_as("MissionInfo")
@dataclass(frozen=True)
class MissionInfo:
    """A mission that can be submitted."""

    name: str
    inputs: tuple[MissionInput, ...] = ()
    outputs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reply:
    """The robot's answer to a request.

    `request` is empty where the request's id could not be read. `error` says why not `ok`.
    """

    ok: bool
    request: str = ""
    error: str = ""
    # The mission's input that the error is about, if it is about one.
    input: str = ""
    # The mission's state after one of the `CONTROLS`.
    state: str = ""
    job: Job | None = None
    jobs: tuple[Job, ...] = ()
    after: int | None = None
    cursors: tuple[str, ...] = ()
    more: bool = False
    events: tuple[RobotEvent, ...] = ()
    # With the `jobs`: as on `mission/jobs`.
    held: str = ""
    robot: RobotStatus | None = None
    missions: tuple[MissionInfo, ...] = ()
    places: tuple[str, ...] = ()
    # Each place as [x, y, yaw, frame]. An empty frame stands for the configured one.
    poses: Values = field(default_factory=dict)
    rejection: Rejection | None = None
    traits: ActionTraits | None = None
    version: int = VERSION


def read_object(
    text: str, limit: int = MAX_REQUEST_BYTES, noun: str = "the request"
) -> dict[str, Any]:
    """A JSON object that is within a request's limits. Raises InputError."""
    if len(text) > limit or len(text.encode(errors="replace")) > limit:
        raise InputError(f"{noun} is larger than the limit of {limit} bytes")
    try:
        content = json.loads(text, parse_constant=_refuse_constant, parse_float=_finite)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{noun} is not JSON: {error}") from None
    if not isinstance(content, dict):
        example = ', such as {"command": "list"}' if noun == "the request" else ""
        raise InputError(f"{noun} must be a JSON object{example}")
    if not _is_shallow(content, _MAX_NESTING):
        raise InputError(f"{noun} is nested more than {_MAX_NESTING} levels deep")
    return content


def _refuse_constant(text: str) -> None:
    raise ValueError(f"{text} is not a number that JSON has")


def _finite(text: str) -> float:
    if abs(number := float(text)) == float("inf"):
        _refuse_constant(text)
    return number


def _is_shallow(value: Any, levels: int) -> bool:
    if not isinstance(value, (dict, list)):
        return True
    items = value.values() if isinstance(value, dict) else value
    return levels > 0 and all(_is_shallow(item, levels - 1) for item in items)
