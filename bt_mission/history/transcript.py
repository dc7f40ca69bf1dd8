"""A run as lines of text, which `replay`, `why` and `watch` give alike."""

from __future__ import annotations

from collections.abc import Iterator

from bt_mission.history.recording import Recording, robot_after
from bt_mission.protocol.outline import OUTCOME_NAMES, UNDER_WAY, NodeInfo
from bt_mission.protocol.status import RobotStatus

# The colour of each state of a mission, in rich's words.
STATE_STYLES = {
    "running": "cyan",
    "succeeded": "green",
    "failed": "red",
    "silent": "red",
    "aborted": "yellow",
    "paused": "yellow",
    "stopping": "yellow",
    "suspended": "yellow",
}


def state_message(state: str, message: str) -> str:
    """A mission's message, with what a reader needs to know of its state."""
    if state != "suspended":
        return message
    return f"{message}; it can be resumed" if message else "it can be resumed"


def timed(time: float, text: str) -> str:
    """A line that starts with a time of the tree's clock."""
    return f"{time:8.1f} s  {text}"


def state_line(time: float, state: str, message: str) -> str:
    """The line for a change of the mission's state."""
    message = state_message(state, message)
    return timed(time, f"mission {state}: {message}" if message else f"mission {state}")


def node_line(time: float, node: NodeInfo, before: str, outcome: str, reason: str) -> str:
    """The line for a node whose letter has changed from `before` to `outcome`."""
    name = "HALTED" if before in UNDER_WAY and outcome == "I" else OUTCOME_NAMES[outcome]
    line = f"{name:8} {node.label}"
    return timed(time, f"{line}: {reason}" if reason else line)


def robot_lines(time: float, before: RobotStatus, now: RobotStatus) -> Iterator[str]:
    """The lines for what is new of the robot. A drive's own line tells that it has set off."""
    if now.whereabouts != before.whereabouts and (now.place or now.is_driving_back):
        yield timed(time, f"{'':8} the robot is {now.whereabouts}")
    if now.load != before.load:
        yield timed(time, f"{'':8} the robot has {now.load or 'no load'}")


def history_lines(recording: Recording, start: int, end: int) -> Iterator[str]:
    """The lines for what the leaves, blackboard, robot and mission did between two positions.

    Of other nodes, only their own failures are told.
    """
    status = recording.status_at(start)
    letters, robot = list(map(status.letter, range(len(recording.outline.nodes)))), status.robot
    for event in recording.events[start:end]:
        if event.kind == "state":
            yield state_line(event.time, event.value or "", event.reason)
        elif event.kind == "value":
            change = "is emptied" if event.value is None else f"= {event.value}"
            yield timed(event.time, f"{'':8} {event.key} {change}")
        elif event.kind == "robot":
            known, robot = robot, robot_after(event, robot)
            yield from robot_lines(event.time, known, robot)
        elif not event.only_dims:
            node, outcome = recording.outline.nodes[event.node], event.value or "I"
            before, letters[event.node] = letters[event.node], outcome
            is_own_failure = bool(node.children and event.reason)
            is_leafs_news = not node.children and (outcome != "I" or before in UNDER_WAY)
            if is_own_failure or is_leafs_news:
                yield node_line(event.time, node, before, outcome, event.reason)
