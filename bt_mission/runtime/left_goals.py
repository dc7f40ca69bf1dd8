"""Goals that may outlast a mission or its process, as they are stored and taken up again."""

from collections.abc import Iterable

from bt_mission.journal.file import GoalRow
from bt_mission.ros.messages.interfaces import interface_type
from bt_mission.ros.transport.connections import Connections


def open_goals(connections: Connections) -> list[GoalRow]:
    return [
        (goal.uuid, tracker.name, tracker.type_name, goal.accepted)
        for tracker in connections.trackers
        for goal in tracker.goals()
    ]


def left_goal_may_end(connections: Connections) -> bool:
    return any(
        goal.inherited and not tracker.lost
        for tracker in connections.trackers
        for goal in tracker.abandoned_goals()
    )


def cancel_left_goals(connections: Connections, goals: Iterable[GoalRow], age: float) -> list[str]:
    """Gives a sentence for each goal that cannot be cancelled."""
    problems = []
    for uuid, action, type_name, accepted in goals:
        try:
            tracker = connections.action(interface_type(type_name, "action"), action)
            tracker.adopt(uuid, bool(accepted), age)
        except ValueError as error:
            problems.append(f"a goal that was left at '{action}' cannot be cancelled: {error}")
    return problems
