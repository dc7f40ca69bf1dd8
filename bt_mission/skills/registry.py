"""The skills that every factory knows."""

from bt_mission import skills
from bt_mission.engine.node import Node
from bt_mission.skills.arm import MoveJoints
from bt_mission.skills.nav2 import behaviors, docking, navigate

NODES: dict[str, type[Node]] = {
    leaf.__name__: leaf
    for leaf in (
        *(getattr(skills, name) for name in skills.__all__),
        navigate.NavigateToPose,
        navigate.NavigateThroughPoses,
        navigate.FollowWaypoints,
        behaviors.Spin,
        behaviors.BackUp,
        behaviors.DriveOnHeading,
        behaviors.ClearEntireCostmap,
        docking.DockRobot,
        docking.UndockRobot,
        MoveJoints,
    )
}
