"""The steps that follow a drive which has failed, was cut short, or was skipped."""

import pytest

from bt_mission import Status
from support.floor import PLACES, Floor

CHARGED = "<Fallback><Charged/><Charge/></Fallback>"
FETCH, TO_D = '<Drive target="a"/><Grasp/>', '<Drive target="d"/>'
SLEEP = '<Sleep msec="3000"/>'
IGNORED = f"<ForceSuccess>{TO_D}</ForceSuccess>"


def blocked_on_the_way(body):
    floor = Floor(body)
    floor.run(until="drive d")
    floor.tick()
    floor.blocked.add("d")
    return floor


@pytest.mark.parametrize("control", ["Sequence", "SequenceWithMemory"])
@pytest.mark.parametrize(
    "carry",
    [
        IGNORED,
        f"{IGNORED}<Say/>",
        f"{IGNORED}<Nudge/>",
        f'{IGNORED}<Drive target="c" _skipIf="true"/>',
        f"<Fallback>{TO_D}<Say/></Fallback>",
        f"<Fallback>{TO_D}<Nudge/></Fallback>",
        f'<ForceSuccess><Timeout msec="1">{TO_D}</Timeout></ForceSuccess>',
        f"<ReactiveSequence><Charged/>{IGNORED}</ReactiveSequence>",
        f'<Parallel success_count="1" failure_count="2">{TO_D}{SLEEP}</Parallel>',
        '<ForceSuccess><At target="d"><Say/></At></ForceSuccess>',
    ],
)
def test_a_load_is_kept_after_a_drive_that_was_passed_over(control, carry):
    floor = blocked_on_the_way(f"<{control}>{FETCH}{carry}<Release/></{control}>")
    assert floor.run() is Status.FAILURE and floor.is_holding
    assert (
        floor.tree.failure.reason == "the robot did not reach 'd', where it was to let its load go"
    )


def test_so_it_is_in_the_next_state():
    floor = blocked_on_the_way(
        '<StateMachine transitions="Sequence -> Release on SUCCESS">'
        f"<Sequence>{FETCH}{IGNORED}</Sequence><Release/></StateMachine>"
    )
    assert floor.run() is Status.FAILURE and floor.is_holding


def test_so_it_is_after_a_handler_and_a_restart():
    work = f"<Sequence>{FETCH}{IGNORED}{SLEEP}<Release/></Sequence>"
    floor = blocked_on_the_way(f'<OnEvent event="go">{work}<Drive target="b"/></OnEvent>')
    floor.run(until="Sleep")
    floor.tree.fire("go")
    floor.run(until="drive b")
    floor.restart()
    assert floor.run() is Status.FAILURE and floor.is_holding


def test_nothing_is_taken_there_either():
    floor = blocked_on_the_way(f"<Sequence>{IGNORED}<Release/><Grasp/></Sequence>")
    assert floor.run() is Status.FAILURE and not floor.is_holding
    assert floor.tree.failure.reason == "the robot did not reach 'd', where it was to take a load"


@pytest.mark.parametrize(
    ("carry", "at"),
    [
        (f"<Fallback>{TO_D}<Sequence><Say/><Release/></Sequence></Fallback>", "3"),
        (f"<Finally>{TO_D}<Release/></Finally>", "3"),
        (f'<Fallback>{TO_D}<Drive target="c"/></Fallback><Release/>', "c"),
        (f'<Fallback>{TO_D}<Near target="3"/></Fallback><Release/>', "3"),
        (f'<SequenceWithMemory>{IGNORED}<Near target="3"/><Release/></SequenceWithMemory>', "3"),
        (f'<ReactiveFallback><Near target="3"/>{TO_D}</ReactiveFallback><Release/>', "3"),
        (f'<WhileDoElse><Near target="3"/><Release/>{TO_D}</WhileDoElse>', "3"),
    ],
)
def test_a_tree_can_say_where_else_the_load_may_go(carry, at):
    floor = blocked_on_the_way(f"<Sequence>{FETCH}{carry}</Sequence>")
    floor.run()
    assert floor.log[-1] == f"release at {at}"


GO = '<Go target="b"/>'
SKIPS = [
    '<Go target="b" _skipIf="true"/>',
    '<Go target="b" _successIf="true"/>',
    f'<Sequence _skipIf="true">{GO}<Say/></Sequence>',
    f'<Fallback><Near target="b"/>{GO}</Fallback>',
    f'<ReactiveFallback><Near target="b"/>{GO}</ReactiveFallback>',
    f'<IfThenElse><Near target="b"/><AlwaysSuccess/>{GO}</IfThenElse>',
    f'<Precondition if="false" else="SUCCESS">{GO}</Precondition>',
]


def standing_at_b(body):
    floor = Floor(body)
    floor.x = PLACES["b"]
    return floor


@pytest.mark.parametrize("skip", SKIPS)
@pytest.mark.parametrize(
    "body",
    [
        "<SuspendingSequence>{guard}<Sequence>{skip}{work}</Sequence></SuspendingSequence>",
        "<ReactiveSequence>{guard}<SequenceWithMemory>{skip}{work}</SequenceWithMemory>"
        "</ReactiveSequence>",
        "<Sequence>{skip}<ReactiveSequence>{guard}<Sequence>{work}</Sequence></ReactiveSequence>"
        "</Sequence>",
    ],
)
def test_the_steps_after_a_skipped_drive_belong_where_the_robot_stood(body, skip):
    floor = standing_at_b(body.format(guard=CHARGED, skip=skip, work=f"{SLEEP}<Work/>"))
    floor.tick()
    floor.is_charged = False
    floor.run(until="recharge")
    floor.restart()
    assert floor.run() is Status.SUCCESS
    assert floor.log[-2:] == ["drive b", "work at b"]


@pytest.mark.parametrize("skip", SKIPS)
def test_they_hold_an_urgent_job_off_and_notice_a_shove(skip):
    floor = standing_at_b(f"<Sequence>{skip}{SLEEP}</Sequence>")
    floor.run(until="Sleep")
    assert floor.tree.bt_preemption_bar() == "Sleep is under way at 'where Go was skipped'"
    floor.x += 1
    assert floor.run() is Status.FAILURE


def test_the_robots_pose_may_come_only_after_the_skip():
    work = f"<Sequence>{SKIPS[0]}{SLEEP}<Work/></Sequence>"
    floor = standing_at_b(f"<SuspendingSequence>{CHARGED}{work}</SuspendingSequence>")
    for floor.has_pose in (False, True):
        floor.tick()
    floor.is_charged = False
    assert floor.run() is Status.SUCCESS and floor.log[-1] == "work at b"


def test_a_skipped_drive_leaves_an_earlier_place_as_it_is():
    work = f'<Sequence><Go target="a"/><Go target="b" _skipIf="true"/>{SLEEP}<Work/></Sequence>'
    floor = Floor(f"<SuspendingSequence>{CHARGED}{work}</SuspendingSequence>")
    floor.run(until="Sleep")
    floor.is_charged = False
    floor.run()
    assert floor.log == ["drive a", "recharge", "drive a", "work at a"]


def test_a_drive_that_a_guard_ends_gives_its_place_and_may_roll_on():
    drive = '<ReactiveFallback><Near target="b"/><Go target="d"/></ReactiveFallback>'
    work = f"<Sequence>{drive}{SLEEP}<Work/></Sequence>"
    floor = Floor(f"<SuspendingSequence>{CHARGED}{work}</SuspendingSequence>")
    floor.run(until="Sleep")
    floor.x += 1
    floor.tick()
    floor.is_charged = False
    assert floor.run() is Status.SUCCESS
    assert floor.log == ["drive d", "recharge", "drive b", "work at b"]
