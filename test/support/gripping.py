"""A scripted gripper, and what it and the scripted base say became of the items."""

from control_msgs.action import GripperCommand

PLACES = {"shelf": [1, 0], "ward": [2, 0], "store": [3, 0], "lab": [4, 0]}
FETCH = '<OpenGripper/><ApproachObject target="{from}"/><CloseGripper/>'
DELIVER = f'<Sequence>{FETCH}<ApproachObject target="{{to}}"/><OpenGripper/></Sequence>'


def gripping(robot, navigation):
    """Serve a gripper. Gives a list of each grasp and release, with the x of the last drive."""
    handled = []

    def script(goal):
        closes = goal.request.command.position == 0
        goal.end(position=0.04 if closes else 0.08, stalled=closes, reached_goal=not closes)
        last = navigation.goals[-1] if navigation.goals else None
        at = last.x if last and last.ended == "succeed" else "elsewhere"
        if closes or (handled and handled[-1][0] == "grasp"):
            handled.append(("grasp" if closes else "release", at))

    robot.action(GripperCommand, "gripper_controller/gripper_cmd", script=script)
    return handled
