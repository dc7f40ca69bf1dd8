"""The names of the error codes in results."""

from typing import Any

_PLANNING = (
    "UNKNOWN INVALID_PLANNER TF_ERROR START_OUTSIDE_MAP GOAL_OUTSIDE_MAP START_OCCUPIED "
    "GOAL_OCCUPIED TIMEOUT NO_VALID_PATH"
)
_NAVIGATING = "UNKNOWN FAILED_TO_LOAD_BEHAVIOR_TREE TF_ERROR TIMEOUT"
# Navigation2 passes on the code of whichever of its servers failed. Each numbers its own from
# a first code. They are listed here, since the generated nav2_msgs has only some of the actions.
_NAV2_RANGES = {
    100: "UNKNOWN INVALID_CONTROLLER TF_ERROR INVALID_PATH PATIENCE_EXCEEDED "
    "FAILED_TO_MAKE_PROGRESS NO_VALID_CONTROL CONTROLLER_TIMED_OUT",
    200: _PLANNING,
    300: f"{_PLANNING} NO_VIAPOINTS_GIVEN",
    400: "UNKNOWN TF_ERROR NO_VALID_GRAPH INDETERMINANT_NODES_ON_GRAPH TIMEOUT NO_VALID_ROUTE "
    "OPERATION_FAILED INVALID_EDGE_SCORER_USE",
    500: "UNKNOWN INVALID_SMOOTHER TIMEOUT SMOOTHED_PATH_IN_COLLISION FAILED_TO_SMOOTH_PATH "
    "INVALID_PATH",
    600: "UNKNOWN TASK_EXECUTOR_FAILED NO_VALID_WAYPOINTS STOP_ON_MISSED_WAYPOINT",
    700: "UNKNOWN TIMEOUT TF_ERROR COLLISION_AHEAD",
    710: "UNKNOWN TIMEOUT TF_ERROR INVALID_INPUT COLLISION_AHEAD",
    720: "UNKNOWN TIMEOUT TF_ERROR COLLISION_AHEAD INVALID_INPUT",
    730: "UNKNOWN TIMEOUT TF_ERROR",
    740: "UNKNOWN TIMEOUT",
    901: "DOCK_NOT_IN_DB DOCK_NOT_VALID FAILED_TO_STAGE FAILED_TO_DETECT_DOCK FAILED_TO_CONTROL "
    "FAILED_TO_CHARGE TIMEOUT",
    999: "UNKNOWN",
    9000: _NAVIGATING,
    9100: _NAVIGATING,
}
_NAV2_CODES = {
    code: name
    for first, names in _NAV2_RANGES.items()
    for code, name in enumerate(names.split(), first)
}


def constants_of(message_type: type) -> dict[str, Any]:
    names = (name for name in dir(message_type) if name.isupper() and "__" not in name)
    values = {name: getattr(message_type, name) for name in names}
    return {name: value for name, value in values.items() if isinstance(value, int | float | str)}


def constant_name(message: Any, value: Any) -> str:
    """Empty unless exactly one constant of the message's type has that value."""
    names = [name for name, each in constants_of(type(message)).items() if each == value]
    return names[0] if len(names) == 1 else ""


def error_name(reply: Any) -> str:
    """The name of a reply's `error_code`; empty if it has none, or that is 0 or unknown."""
    code = getattr(reply, "error_code", 0)
    if hasattr(code, "val"):  # MoveIt's is a message, with constants of its own.
        reply, code = code, code.val
    if not isinstance(code, int) or not code:
        return ""
    is_nav2 = type(reply).__module__.startswith("nav2_msgs.")
    return constant_name(reply, code) or (_NAV2_CODES.get(code, "") if is_nav2 else "")
