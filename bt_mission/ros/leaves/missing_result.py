"""What stands for the result of a goal that succeeded, if the result itself never came."""

from typing import Any

from bt_mission.engine.errors import Failed

# On success these hold nothing, so their defaults are no guess.
_ERROR_FIELDS = ("error_code", "error_msg", "error_string", "error_message")


class MissingResult:
    """A leaf that does not need the result succeeds. One that reads a field fails, and says why."""

    def __init__(self, result_type: Any, server: str) -> None:
        self._empty = result_type()
        self._server = server

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        default = getattr(self._empty, name)
        if name in _ERROR_FIELDS:
            return default
        raise self.bt_failure()

    def bt_failure(self) -> Failed:
        return Failed(
            f"the action server '{self._server}' lists the goal as succeeded, but its result, "
            "which this leaf needs, did not come or could not be read"
        )
