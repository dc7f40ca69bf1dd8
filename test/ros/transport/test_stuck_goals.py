"""Goals that a server accepts and then neither runs nor ends, until its next goal comes."""

import signal
import sqlite3
from contextlib import closing

import pytest

from support.scripted import NEVER
from support.waiting import wait_until

DRIVE = '<ApproachObject name="drive" target="1;0;0"/>'
OTHER = '<ApproachObject name="other" target="2;0;0"/>'
ON_HALT = f'<OnEvent event="halt" mode="transfer">{DRIVE}{OTHER}</OnEvent>'
BOTH = f"<Sequence>{DRIVE}{OTHER}</Sequence>"
JOURNAL = ("--journal", "run.db")
STUCK = "confirmed the cancel, but has not ended the goal in 1 s"
UNSTARTED = "has given no feedback in 0.5 s"


@pytest.fixture
def first_sticks(navigation):
    navigation.script = lambda goal: (
        setattr(goal, "sticks", True) if goal.number == 1 else goal.end()
    )
    return navigation


def test_next_goal_is_sent_after_the_timeout(mission, first_sticks, operator):
    process = mission(ON_HALT, timeouts={"cancel": 1})
    first_sticks.saw("accepted", 1)
    operator.fire("halt")
    assert process.wait() == 0
    assert process.output.count(STUCK) == 1
    assert first_sticks.events[2:5] == [("cancel", 1), ("stuck", 1), ("goal", 2)]
    assert not first_sticks.running()


def test_refused_cancel_still_blocks(mission, navigation, operator):
    navigation.defaults["refusals"] = 1000
    process = mission(ON_HALT, timeouts={"cancel": 1})
    navigation.saw("accepted", 1)
    operator.fire("halt")
    assert process.wait() == 1
    assert "has not ended its previous goal in 1 s" in process.output
    assert len(navigation.goals) == 1


def test_mission_ends_without_it_and_the_next_uses_the_server(mission, first_sticks, operator):
    process = mission(DRIVE, stay=True, timeouts={"cancel": 1})
    first_sticks.saw("accepted", 1)
    operator.do("abort")
    operator.state("aborted")
    process.wait_for_line("'/navigate_to_pose' confirmed the cancel")
    operator.do("start")
    operator.state("succeeded")
    wait_until(lambda: not first_sticks.running())


@pytest.mark.parametrize(
    ("flag", "cancelled_before"), [("--resume", True), ("--start-over", False)]
)
def test_inherited_one_does_not_keep_a_run_from_starting(
    mission, first_sticks, operator, flag, cancelled_before
):
    """A server does not confirm a second cancel. Only its status list tells of the first."""
    process = mission(DRIVE, *JOURNAL)
    first_sticks.saw("accepted", 1)
    if cancelled_before:
        operator.do("pause")
        first_sticks.saw("stuck", 1)
    process.send_signal(signal.SIGKILL)
    process.wait()
    again = mission(DRIVE, *JOURNAL, flag, timeouts={"cancel": 1})
    wait_until(lambda: "Mission started" in again.output)
    assert STUCK in again.output
    assert again.wait() == 0
    assert [goal.ended for goal in first_sticks.goals] == ["canceled", "succeed"]


@pytest.fixture
def second_is_silent(mission, navigation, operator):
    """Start a tree, and end its first goal once the mission has had its feedback, if any."""

    def start(body=BOTH, *arguments, feedback=True, cancel=1):
        navigation.script = lambda goal: (
            goal.never_start() if goal.number == 2 else setattr(goal, "gives_feedback", feedback)
        )
        process = mission(body, *arguments, timeouts={"feedback": 0.5, "cancel": cancel})
        first = navigation.saw("accepted", 1)
        operator.after_ticks(5)
        first.end()
        navigation.saw("accepted", 2)
        return process

    return start


def test_goal_that_was_never_started_is_journaled_and_sent_again(
    second_is_silent, navigation, tmp_path
):
    process = second_is_silent(BOTH, *JOURNAL)
    again = navigation.saw("accepted", 3)
    with closing(sqlite3.connect(tmp_path / "run.db")) as journal:
        assert (bytes(again.handle.goal_id.uuid),) in journal.execute("SELECT uuid FROM goals")
    again.end()
    assert process.wait() == 0
    assert UNSTARTED in process.output
    assert [(goal.x, goal.ended) for goal in navigation.goals[1:]] == [
        (2, "canceled"),
        (2, "succeed"),
    ]


def test_halt_withdraws_the_goal_that_was_to_be_sent_again(second_is_silent, navigation, operator):
    process = second_is_silent(cancel=3)
    navigation.saw("stuck", 2)
    operator.do("abort")
    assert process.wait() == 1
    assert len(navigation.goals) == 2


def test_silent_goal_that_turns_out_to_succeed_is_not_run_twice(second_is_silent, navigation):
    process = second_is_silent(cancel=60)
    goal = navigation.saw("stuck", 2)
    goal.end()
    goal.sticks = False
    assert process.wait() == 0
    assert len(navigation.goals) == 2


def test_server_that_proves_to_work_in_silence_is_suspected_once(
    second_is_silent, navigation, operator
):
    process = second_is_silent(f"<Sequence>{BOTH}{DRIVE}</Sequence>", cancel=60)
    navigation.script = lambda goal: setattr(goal, "runs_for", 0 if goal.number == 3 else NEVER)
    navigation.saw("stuck", 2).sticks = False
    last = navigation.saw("accepted", 4)
    operator.after_ticks(15)
    last.end()
    assert process.wait() == 0
    assert process.output.count(UNSTARTED) == 1


@pytest.mark.parametrize(
    ("body", "feedback"),
    [(BOTH, False), (f'<Sequence>{DRIVE}<Sleep msec="700"/>{OTHER}</Sequence>', True)],
    ids=["never gave feedback", "after a gap"],
)
def test_other_silence_is_not_suspected(second_is_silent, navigation, operator, body, feedback):
    process = second_is_silent(body, feedback=feedback)
    operator.after_ticks(15)
    navigation.goal(2).end()
    assert process.wait() == 0
    assert not navigation.goal(2).cancel_requested
