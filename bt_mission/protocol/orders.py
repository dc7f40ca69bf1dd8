"""`mission/order` and `mission/master_control`: a robot's orders, in no version's spelling.

Ids are a master control's, and must go back to it as they came. So they have not been through
`display_text`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Annotated, Any

from bt_mission.protocol.jobs import Values
from bt_mission.protocol.wire import VERSION

ORDER_TOPIC, MASTER_CONTROL_TOPIC = "mission/order", "mission/master_control"
# The mission of every job that carries out an order.
ORDER_MISSION = "FollowOrder"
# Of those that are still ahead, and of those that have not ended.
MAX_NODES = MAX_ACTIONS = 1000

NONE, SOFT, HARD = BLOCKING_TYPES = "NONE", "SOFT", "HARD"
WAITING, RUNNING, FINISHED, FAILED = "WAITING", "RUNNING", "FINISHED", "FAILED"

# The instant actions that are no missions.
CANCEL_ORDER, START_PAUSE, STOP_PAUSE = "cancelOrder", "startPause", "stopPause"
STATE_REQUEST, FACTSHEET_REQUEST = "stateRequest", "factsheetRequest"
BUILT_IN_ACTIONS = {
    CANCEL_ORDER: "Stop, and drop the order.",
    START_PAUSE: "Stop, and keep the order.",
    STOP_PAUSE: "Go on after startPause.",
    STATE_REQUEST: "Send the state.",
    FACTSHEET_REQUEST: "Send the factsheet.",
}

VALIDATION_ERROR, ORDER_ERROR = "validationError", "orderError"
ORDER_UPDATE_ERROR, NO_ROUTE_ERROR = "orderUpdateError", "noRouteError"

# Who has the robot. Nobody has said so on a robot that has never had a master control.
MASTER, LOCAL = "master", "local"


def _exact(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def _number(value: Any) -> float | None:
    return value if type(value) in (int, float) and abs(value) < 1e300 else None


Id = Annotated[str, _exact]
Signed = Annotated[float, _number]


@dataclass(frozen=True)
class Waypoint:
    """A node of an order, with the edge that leads to it."""

    id: Id
    # The edge's is one less.
    sequence_id: int
    released: bool = True
    # The first node of an update needs none.
    has_position: bool = True
    x: Signed = 0.0
    y: Signed = 0.0
    theta: Annotated[float | None, _number] = None
    # Metres and radians. Zero stands for the robot's own tolerance.
    deviation: float = 0.0
    theta_deviation: float = 0.0
    # None for an order's first node.
    edge_id: Annotated[str | None, _exact] = None
    # The direction of the edge, and its limit in metres per second, or zero.
    heading: Signed = 0.0
    max_speed: float = 0.0


@dataclass(frozen=True)
class OrderAction:
    """An action of a node or an edge, or an instant one. Its `type` is a mission's ID."""

    id: Id
    type: Id
    blocking: str = HARD
    # That of its node or edge. None for an instant action.
    sequence_id: int | None = None
    inputs: Values = field(default_factory=dict)
    status: str = WAITING
    # The mission's outputs as JSON, or why it failed.
    result: Id = ""

    @property
    def is_open(self) -> bool:
        return self.status in (WAITING, RUNNING)

    @property
    def is_instant(self) -> bool:
        return self.sequence_id is None

    @property
    def is_of_edge(self) -> bool:
        return self.sequence_id is not None and self.sequence_id % 2 == 1


@dataclass(frozen=True)
class Order:
    """An order or an update, as a master control has sent it."""

    id: Id
    update_id: int
    nodes: tuple[Waypoint, ...]
    actions: tuple[OrderAction, ...] = ()
    map_id: Id = ""


@dataclass(frozen=True)
class Rejection:
    """Why an order was not taken. `action_id` names the action that is at fault, if one is."""

    type: str
    reason: str
    action_id: Id = ""


@dataclass(frozen=True)
class OrderState:
    """A robot's order, and how far it has come. The queue's file stores it by these names."""

    # MASTER, LOCAL or empty.
    control: str = ""
    order_id: Id = ""
    update_id: int = 0
    last_node: Waypoint | None = None
    # The nodes that are still ahead: first the base, and then the horizon.
    nodes: tuple[Waypoint, ...] = ()
    actions: tuple[OrderAction, ...] = ()
    map_id: Id = ""
    # The job that carries it out, and whether work has come since that was submitted.
    job: str = ""
    has_grown: bool = False
    is_cancelled: bool = False
    # Why the order cannot go on. Its nodes stay, since they were not reached.
    failure: str = ""
    # The parameters `loadId` and `loadType` of the action that last took a load.
    load_id: Id = ""
    load_type: Id = ""


@dataclass(frozen=True)
class OrderStatus:
    """`mission/order`. It is published once it is on the disk."""

    order: OrderState
    # Whether it takes orders: a master control has it, and no local job is left to finish.
    is_automatic: bool = False
    # As on `mission/jobs`.
    held: str = ""
    hold_kind: str = ""
    # What holds each load, such as "gripper".
    loads: tuple[str, ...] = ()
    # What keeps its job waiting at the robot, such as a server or a question.
    awaited: str = ""
    # It changes whenever the missions do.
    library: int = 0
    version: int = VERSION


@dataclass(frozen=True)
class ActionTraits:
    """What the missions do to the robot, each as a list of their names."""

    moving: tuple[str, ...] = ()
    loading: tuple[str, ...] = ()


@dataclass(frozen=True)
class MasterControlLink:
    """`mission/master_control`, which `bt-mission vda5050` publishes about once a second."""

    # Its URL, without a user's name.
    broker: str
    # Such as "uagv/v2/acme/robot1".
    topic: str = ""
    protocol: str = ""
    is_connected: bool = False
    # Why it is not connected.
    problem: str = ""
    # The errors of the last state, each as "type: description".
    errors: tuple[str, ...] = ()
    version: int = VERSION
