"""What a goal or call waits for before it is sent, for how long, and what its leaf is told."""

from typing import NamedTuple

from bt_mission.ros.settings import Timeouts

# Time for discovery to find a server of the right type beside one of another.
_MISMATCH_SECONDS = 1.0


class Wait(NamedTuple):
    seconds: float
    awaited: str
    # Follows the server's name, once the time is over.
    problem: str


def for_server(timeouts: Timeouts, described: str, type_name: str, mismatch: str) -> Wait:
    limit = timeouts.server
    if mismatch:
        return Wait(min(limit, _MISMATCH_SECONDS), described, mismatch)
    return Wait(limit, described, f"of type {type_name} did not appear in {limit:g} s")


def for_previous_goal(timeouts: Timeouts, name: str) -> Wait:
    limit = timeouts.cancel
    problem = f"has not ended its previous goal in {limit:g} s, so this one was not sent"
    return Wait(limit, f"the previous goal of '{name}' to end", problem)


def for_standstill(timeouts: Timeouts, blocker: str) -> Wait:
    limit, awaited = timeouts.cancel, f"the halted goal of '{blocker}'"
    problem = (
        f"was not asked to move: {awaited} has not ended in {limit:g} s, "
        "so the robot may still be moving"
    )
    return Wait(limit, f"{awaited} to end", problem)
