"""The robot's own sentences, in an operator's words."""

import pytest

from bt_mission.protocol.alerts import Alert
from bt_mission.protocol.jobs import HoldKind
from bt_mission.ui.web.operator_text import alert_notice, hold_notice, reason_in_words

AT = "/home/a robot/missions/deliver.xml:14: "
ABORTED = "the action server '/r1/navigate_to_pose' aborted the goal"


@pytest.mark.parametrize(
    ("reason", "words"),
    [
        ("cancelled on request", ""),
        ("aborted on request; the load was put down at 'lab'", "The load was put down at lab."),
        ("cancelled on request; its clean-up is under way", "The robot tidies up first."),
        (
            f"{AT}ScriptCondition 'the ward's door is open': \"a == 'b; c'\" is false",
            "The check “the ward's door is open” was not met.",
        ),
        (f'{AT}ScriptCondition: "a" is false', "One of the mission's checks was not met."),
        (f"{AT}IsDoorOpen: the condition is false", "The check “is door open” was not met."),
        (f"{AT}Ask: nobody answered 'Tea?' in time", "Nobody answered 'Tea?' in time."),
        (f"{AT}RingBell: it returned FAILURE; Retry: no more", "The step “ring bell” failed."),
        (
            f"{AT}ApproachObject 'fetch': {ABORTED} (error_code 208, error_msg 'no path')",
            "The step “fetch” failed: the robot gave up (no path).",
        ),
        (
            f"{AT}ApproachObject: {ABORTED} (error_code 206): GOAL_OCCUPIED",
            "The step “approach object” failed: the robot gave up (goal occupied).",
        ),
        (
            f"aborted on request; clean-up PutBack failed: {AT}PutBack: {ABORTED}; "
            "the robot may still carry a load from 'lab'",
            "The robot could not tidy up. The robot may still carry a load from lab.",
        ),
        (
            "waits for the job 'a1': CloseGripper 'grasp' is under way at 'lab'",
            "Waits for the job under way: the robot is at work at lab.",
        ),
        ("the queue is held: 3 jobs in a row failed", "Waits until the robot is resumed."),
        (
            "the queue is held: the job 'a' failed; the robot still carries a load",
            "Waits until the robot is resumed.",
        ),
        ("something that a later release says", "Something that a later release says."),
    ],
)
def test_a_jobs_reason(reason, words):
    assert reason_in_words(reason) == words


@pytest.mark.parametrize("kind", [kind.value for kind in HoldKind])
def test_every_hold_says_what_to_do(kind):
    notice = hold_notice(kind, "the robot's own sentence", "")
    assert notice.is_hold and notice.advice and notice.details == "the robot's own sentence"


def test_an_alert_of_a_later_release_is_shown_as_it_is():
    assert alert_notice(Alert("on_fire", "It burns.")).title == "It burns."
