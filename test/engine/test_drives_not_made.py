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


def test_a_handler_that_follows_another_does_not_inherit_its_place():
    handler = (
        """<Sequence><ScriptCondition code="what == 'errand'"/><Drive target="b"/></Sequence>"""
    )
    work = f'<Sequence><Drive target="a"/>{SLEEP}</Sequence>'
    floor = Floor(
        '<Sequence><ForceSuccess><OnEvent event="go" payload="{what}" backlog="2">'
        f"{work}{handler}</OnEvent></ForceSuccess><Say/></Sequence>"
    )
    floor.run(until="Sleep")
    floor.tree.fire("go", "errand")
    floor.run(until="drive b")
    floor.tree.fire("go", "nonsense")
    assert floor.run() is Status.SUCCESS and floor.at == "a"


def place_of_work_after_a_recharge(body, meanwhile=lambda floor: None):
    later = '<Sleep name="later" msec="3000"/><Work/>'
    floor = Floor(
        f"<SuspendingSequence>{CHARGED}<Sequence>{body}{later}</Sequence></SuspendingSequence>"
    )
    meanwhile(floor)
    floor.run(until="later")
    floor.is_charged = False
    assert floor.run() is Status.SUCCESS
    return floor.at


@pytest.mark.parametrize(
    "beside",
    [
        "{}",
        '<OnEvent event="go">{}<Say/></OnEvent>',
        "<ReactiveSequence><AlwaysSuccess/>{}</ReactiveSequence>",
        "<ReactiveSequence><Fallback><AlwaysSuccess/><Charge/></Fallback>{}</ReactiveSequence>",
        '<Repeat num_cycles="2"><SequenceWithMemory><Say/>{}</SequenceWithMemory></Repeat>',
    ],
)
def test_a_branch_that_outlasts_the_drive_beside_it_leaves_the_place_alone(beside):
    beside = beside.format('<Sleep msec="9000"/>')
    assert place_of_work_after_a_recharge(f'<Parallel><Go target="b"/>{beside}</Parallel>') == "b"


def test_so_does_a_handler_beside_it():
    def fire(floor):
        floor.run(until="arrived")
        floor.tree.fire("go")

    work = '<Sequence><Go target="b"/><Sleep name="arrived" msec="3000"/></Sequence>'
    beside = '<OnEvent event="go"><Sleep msec="999000"/><Sleep msec="100"/></OnEvent>'
    body = f'<Parallel success_count="1">{work}{beside}</Parallel>'
    assert place_of_work_after_a_recharge(body, fire) == "b"


@pytest.mark.parametrize(
    "handler",
    [
        '<Fallback><Near target="b"/><Go target="b"/></Fallback>',
        '<Go target="b" _skipIf="true"/>',
        '<Sequence><Go target="b" _skipIf="true"/></Sequence>',
    ],
)
def test_the_steps_after_a_transfer_belong_where_its_drive_was_skipped(handler):
    def fire(floor):
        while floor.x < PLACES["b"]:
            floor.tick()
        floor.tree.fire("go")

    body = f'<OnEvent event="go" mode="transfer"><Go target="d"/>{handler}</OnEvent>'
    assert place_of_work_after_a_recharge(body, fire) == "b"
