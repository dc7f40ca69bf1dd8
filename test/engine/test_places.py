"""A step runs at its place, and a load is let go at its own."""

import pytest

from bt_mission import Action, Status
from support.floor import Floor

CHARGED = "<Fallback><Charged/><Charge/></Fallback>"
TO_A, TO_B = '<Drive target="a"/>', '<Drive target="b"/>'
SLEEP = '<Sleep msec="3000"/>'


def sequence(*children):
    return f"<Sequence>{''.join(children)}</Sequence>"


def recharged_at(floor, moment):
    floor.run(until=moment)
    floor.is_charged = False
    return floor.run()


@pytest.mark.parametrize("has_pose", [True, False])
@pytest.mark.parametrize(
    "body",
    [
        f"<SuspendingSequence>{CHARGED}{sequence(TO_B, SLEEP, '<Grasp/>')}</SuspendingSequence>",
        f"<ReactiveSequence>{CHARGED}<SequenceWithMemory>{TO_B}{SLEEP}<Grasp/>"
        "</SequenceWithMemory></ReactiveSequence>",
        sequence(
            TO_B, f"<ReactiveSequence>{CHARGED}{sequence(SLEEP, '<Grasp/>')}</ReactiveSequence>"
        ),
        sequence(TO_B, f"<SuspendingSequence>{CHARGED}{SLEEP}</SuspendingSequence>", "<Grasp/>"),
        '<StateMachine transitions="Drive -> Sleep on SUCCESS; Sleep -> Grasp on SUCCESS;'
        'Sleep -> Charge on low; Charge -> Sleep on SUCCESS">'
        f"{TO_B}{SLEEP}<Grasp/><Charge/></StateMachine>",
        f'<OnEvent event="low">{sequence(TO_B, SLEEP, "<Grasp/>")}<Charge/></OnEvent>',
    ],
)
def test_a_step_that_a_recharge_interrupts_drives_back(body, has_pose):
    floor = Floor(body, has_pose=has_pose)
    floor.run(until="Sleep")
    floor.is_charged = False
    floor.tree.fire("low")
    assert floor.run() is Status.SUCCESS
    assert floor.log == ["drive b", "recharge", "drive b", "grasp at b"]


def test_an_interrupted_drive_goes_straight_on():
    floor = Floor(f"<SuspendingSequence>{CHARGED}{sequence(TO_A, TO_B)}</SuspendingSequence>")
    recharged_at(floor, "drive b")
    assert floor.log == ["drive a", "drive b", "recharge", "drive b"]


def test_a_recharge_before_the_guarded_work_begins_is_no_place_for_it():
    floor = Floor(sequence(TO_B, f"<ReactiveSequence>{CHARGED}<Grasp/></ReactiveSequence>"))
    floor.is_charged = False
    floor.run()
    assert floor.log == ["drive b", "recharge", "drive b", "grasp at b"]


def test_a_recharge_in_a_plain_sequence_is_the_place_of_what_follows():
    floor = Floor(sequence(TO_B, "<Charge/>", "<Work/>"))
    floor.run()
    assert floor.log == ["drive b", "recharge", "work at dock"]


def test_the_way_back_uses_the_target_of_then():
    body = sequence('<Drive target="{to}"/>', SLEEP, "<Grasp/>")
    floor = Floor(f'<OnEvent event="go" payload="{{to}}">{body}<Drive target="{{to}}"/></OnEvent>')
    floor.tree.blackboard["to"] = "a"
    floor.run(until="Sleep")
    floor.tree.fire("go", "c")
    floor.run()
    assert floor.log == ["drive a", "drive c", "drive a", "grasp at a"]


def test_timers_stand_still_and_the_question_is_closed_on_the_way_back():
    asking = '<Timeout msec="4000"><Ask question="Now?" timeout="4"/></Timeout>'
    drive = '<Drive target="exit"/>'
    floor = Floor(f"<SuspendingSequence>{CHARGED}{sequence(drive, asking)}</SuspendingSequence>")
    floor.run(until="Ask")
    floor.is_charged = False
    floor.run(until="recharge")
    floor.run(until="drive exit")
    assert floor.tree.steps.whereabouts() == "driving back to exit"
    assert floor.tree.bt_questions() == []
    floor.run(until="Ask")
    assert floor.at == "exit"
    assert floor.tree.bt_questions()[0].seconds_left == 3


def test_work_that_starts_over_with_a_load_puts_it_back_first():
    deliver = sequence("<Release/>", TO_A, "<Grasp/>", '<Drive target="d"/>', "<Release/>")
    floor = Floor(f"<ReactiveSequence>{CHARGED}{deliver}</ReactiveSequence>")
    assert recharged_at(floor, "drive d") is Status.SUCCESS
    assert [line for line in floor.log if " at " in line] == [
        *("grasp at a", "release at a", "grasp at a", "release at d")
    ]


def test_so_does_a_retry():
    deliver = sequence("<Release/>", TO_A, "<Grasp/>", TO_B, "<AlwaysFailure/>")
    floor = Floor(f'<RetryUntilSuccessful num_attempts="2">{deliver}</RetryUntilSuccessful>')
    floor.run()
    assert "release at a" in floor.log


def test_a_loop_that_carries_a_load_into_its_next_round_lets_it_go_there():
    floor = Floor(
        f'<Repeat num_cycles="2">{sequence("<Release/>", TO_A, "<Grasp/>", TO_B)}</Repeat>'
    )
    floor.run()
    assert "release at b" in floor.log


def test_the_robot_does_not_drive_back_to_open_an_empty_gripper():
    deliver = sequence("<Release/>", '<Drive target="{to}"/>', "<Grasp/>", TO_A, "<Release/>")
    work = f'<ForEach items="b;c" item="{{to}}">{deliver}</ForEach>'
    floor = Floor(f"<ReactiveSequence>{CHARGED}{work}</ReactiveSequence>")
    recharged_at(floor, "drive c")
    assert floor.log[floor.log.index("recharge") + 1] == "drive c"


@pytest.mark.parametrize("test", ['<Near target="{to}"/>', '<ScriptCondition code="here == to"/>'])
@pytest.mark.parametrize("control", ["ReactiveSequence", "SuspendingSequence"])
def test_a_guard_that_only_drives_gives_the_work_its_place(control, test):
    guard = f'<Fallback>{test}<Drive target="{{to}}" _onSuccess="here := to"/></Fallback>'
    floor = Floor(sequence(TO_A, f"<{control}>{guard}{sequence(SLEEP, '<Grasp/>')}</{control}>"))
    floor.tree.blackboard.update(to="b", here="")
    floor.run(until="Sleep")
    floor.tree.blackboard["to"] = "c"
    floor.run()
    assert floor.log == ["drive a", "drive b", "drive c", "grasp at c"]


def test_a_state_that_stops_the_robot_does_not_drive_back():
    work = sequence(TO_A, SLEEP, TO_B, '<Ask question="Done?"/>')
    floor = Floor(
        '<StateMachine transitions="Sequence -> stopped on stop; stopped -> Sequence on go">'
        f'{work}<WaitForEvent name="stopped" event="never"/></StateMachine>'
    )
    for moment, event in [("Sleep", "stop"), ("stopped", "go"), ("Ask", "stop")]:
        floor.run(until=moment)
        floor.tree.fire(event)
    floor.run(until="stopped")
    assert floor.log[-1] == "drive b"


def test_steps_beside_a_drive_have_no_place():
    beside = f'<Parallel><Drive target="d"/>{sequence("<Say/>", SLEEP, "<Say/>")}</Parallel>'
    floor = Floor(sequence(TO_A, beside, "<Grasp/>"))
    assert floor.run() is Status.SUCCESS
    assert [line for line in floor.log if "say" not in line] == ["drive a", "drive d", "grasp at d"]


def test_steps_after_a_drive_that_failed_run_where_it_stopped():
    floor = Floor(sequence(TO_A, f"<Fallback>{TO_B}<Say/></Fallback>"))
    floor.blocked.add("b")
    assert floor.run() is Status.SUCCESS
    assert floor.log == ["drive a", "drive b", "say at a"]


@pytest.mark.parametrize("interruption", ["none", "pause", "restart"])
def test_a_step_fails_if_someone_has_moved_the_robot(interruption):
    floor = Floor(sequence(TO_A, SLEEP, "<Grasp/>"))
    floor.run(until="Sleep")
    {"none": list, "pause": floor.tree.suspend, "restart": floor.restart}[interruption]()
    floor.x += 0.6
    assert floor.run() is Status.FAILURE
    assert floor.tree.failure.reason == "the robot was moved from 'a' (2.00, 0.00) to (2.60, 0.00)"
    assert floor.log == ["drive a"]


def test_less_than_half_a_metre_is_no_move():
    floor = Floor(sequence(TO_A, SLEEP))
    floor.run(until="Sleep")
    floor.x += 0.4
    assert floor.run() is Status.SUCCESS


def test_a_moved_robot_can_call_for_help_but_not_try_again():
    retry = f'<RetryUntilSuccessful num_attempts="2">{sequence(SLEEP, "<Grasp/>")}'
    floor = Floor(
        sequence(TO_A, f"<Fallback>{retry}</RetryUntilSuccessful><Work/><Say/></Fallback>")
    )
    floor.run(until="Sleep")
    floor.x += 1
    assert floor.run() is Status.SUCCESS
    assert floor.log == ["drive a", "say at 3"]


def test_at_drives_back_whoever_has_moved_the_robot():
    floor = Floor(f'<At target="a">{SLEEP}<Work/></At>')
    for moment in ("Sleep", "Work"):
        floor.run(until=moment)
        floor.x += 3
    assert floor.run() is Status.SUCCESS
    assert floor.log == ["drive a"] * 3 + ["work at a"]


def test_a_load_that_is_let_go_as_the_robot_is_moved_is_not_delivered_by_driving_back():
    floor = Floor(sequence(TO_A, "<Grasp/>", '<At target="b"><Release/></At>'))
    floor.run(until="Release")
    floor.x += 1
    assert floor.run() is Status.FAILURE
    assert floor.tree.failure.reason.endswith("to (5.00, 0.00) while it let its load go")


def looking(body):
    """A floor, and where its door was looked at. That is open at the fourth look."""
    looked_at = []

    def door_is_open() -> bool:
        looked_at.append(floor.at)
        return len(looked_at) > 3

    floor = Floor(body, DoorIsOpen=door_is_open)
    while not looked_at:
        floor.tick()
    return floor, looked_at


POLLING = '<RetryUntilSuccessful num_attempts="-1"><DoorIsOpen/></RetryUntilSuccessful>'


def test_a_condition_that_at_polls_is_tested_only_there():
    floor, looked_at = looking(f'<At target="a">{POLLING}</At>')
    floor.x += 3
    assert floor.run() is Status.SUCCESS
    assert looked_at == ["a"] * 4


@pytest.mark.parametrize(
    "body",
    [
        f"<SuspendingSequence>{CHARGED}{sequence(TO_B, POLLING)}</SuspendingSequence>",
        sequence(TO_B, f"<ReactiveSequence>{CHARGED}{POLLING}</ReactiveSequence>"),
        f'<OnEvent event="low">{sequence(TO_B, POLLING)}<Charge/></OnEvent>',
    ],
)
def test_a_condition_after_a_drive_waits_until_the_robot_is_back(body):
    floor, looked_at = looking(body)
    floor.is_charged = False
    floor.tree.fire("low")
    floor.run(until="recharge")
    floor.run(until="drive b")
    floor.restart()
    assert floor.run() is Status.SUCCESS
    assert looked_at == ["b"] * 4


def test_a_shove_is_not_taken_for_a_conditions_answer():
    work = sequence(TO_B, POLLING, SLEEP)
    floor, looked_at = looking(f"<SuspendingSequence>{CHARGED}{work}</SuspendingSequence>")
    floor.x += 1
    assert floor.run() is Status.FAILURE
    assert len(looked_at) == 4 and floor.tree.failure.node.name == "Sleep"


@pytest.mark.parametrize("control", ["ReactiveSequence", "Parallel"])
def test_a_condition_that_watches_over_work_does_so_on_the_way_back_too(control):
    watch = "<KeepRunningUntilFailure><Safe/></KeepRunningUntilFailure>"
    work = f"<{control}>{watch if control == 'Parallel' else '<Safe/>'}{SLEEP}</{control}>"

    def safe() -> bool:
        return floor.log[-2:] != ["recharge", "drive b"]

    body = f"<SuspendingSequence>{CHARGED}{sequence(TO_B, work)}</SuspendingSequence>"
    floor = Floor(body, Safe=safe)
    assert recharged_at(floor, "Sleep") is Status.FAILURE
    assert floor.at != "b"


def test_a_leaf_that_only_says_that_it_releases_notices_a_shove():
    class Lower(Action):
        bt_releases = "gripper"

        def on_start(self):
            return Status.RUNNING

    floor = Floor(sequence(TO_A, "<Grasp/>", TO_B, "<Lower/>"), Lower=Lower)
    floor.run(until="Lower")
    floor.x += 1
    assert floor.run() is Status.FAILURE
    assert floor.tree.failure.reason.endswith("while it let its load go")


def test_a_step_fails_if_the_way_back_does():
    floor = Floor(f"<SuspendingSequence>{CHARGED}{sequence(TO_B, '<Grasp/>')}</SuspendingSequence>")
    floor.run(until="Grasp")
    floor.blocked.add("b")
    floor.is_charged = False
    assert floor.run() is Status.FAILURE
    assert floor.tree.failure.reason == "the robot could not drive back to 'b': no path"


@pytest.mark.parametrize("leaf", ["Creep", "Nudge"])
def test_a_leaf_may_move_the_robot_itself(leaf):
    moving = '<Repeat num_cycles="1"><Creep/></Repeat>' if leaf == "Creep" else "<Nudge/>"
    floor = Floor(sequence(TO_A, moving, "<Grasp/>"))
    assert floor.run() is Status.SUCCESS
    assert floor.log[-1] == "grasp at 3"


def test_a_relative_motion_starts_at_its_place():
    floor = Floor(
        f"<SuspendingSequence>{CHARGED}{sequence(TO_B, SLEEP, '<Nudge/>')}</SuspendingSequence>"
    )
    recharged_at(floor, "Sleep")
    assert floor.log[-1] == "nudge at 5"


def test_the_load_is_assumed_from_the_start_of_a_grasp():
    floor = Floor(sequence(TO_A, "<Grasp/>", "<IsHolding/>", TO_B, "<Release/>", "<IsHolding/>"))
    floor.run(until="Grasp")
    floor.restart()
    assert list(map(str, floor.tree.robot.loads)) == ["a load from 'a'"]
    assert floor.run() is Status.FAILURE
    assert floor.tree.failure.node is floor.tree.nodes[-1]
    assert floor.tree.failure.reason == "the robot holds nothing"


def test_a_lost_load_fails_the_drive_and_then_the_release():
    carry = '<RetryUntilSuccessful num_attempts="2"><Drive target="d"/></RetryUntilSuccessful>'
    floor = Floor(sequence(TO_A, "<Grasp/>", carry, "<Release/>"))
    floor.run(until="drive d")
    floor.tick()
    floor.is_holding = False
    assert floor.run() is Status.FAILURE
    assert floor.log.count("drive d") == 2
    assert str(floor.tree.failure).endswith(
        "Release: the robot has lost a load from 'a', on the way to d, at (3.00, 0.00)"
    )
    assert floor.tree.robot.loads == []


def test_a_load_that_is_taken_out_at_its_place_is_delivered():
    floor = Floor(sequence(TO_A, "<Grasp/>", TO_B, SLEEP, "<Release/>"))
    floor.run(until="Sleep")
    floor.is_holding = False
    assert floor.run() is Status.SUCCESS


def test_when_another_job_may_take_the_robot():
    floor = Floor(
        sequence(
            '<Say name="first"/>',
            TO_A,
            SLEEP,
            "<Grasp/>",
            '<At target="b"><Release/><Work/></At>',
        )
    )
    bars = []
    for moment in ("first", "Drive", "Sleep", "Grasp", "ApproachObject", "Work"):
        floor.run(until=moment)
        bars.append(floor.tree.bt_preemption_bar())
    carries = "the robot carries a load from 'a'"
    assert bars == ["", "", "Sleep is under way at 'a'", carries, carries, ""]


def test_an_uninterruptible_starts_if_the_waiting_job_could_not():
    floor = Floor(sequence(TO_A, "<Grasp/>", "<Uninterruptible><Release/></Uninterruptible>"))
    floor.tree.bt_wants_interruption = True
    assert floor.run() is Status.SUCCESS


def test_a_loop_of_uninterruptible_drives_does_not_hold_a_job_off():
    floor = Floor(f'<Repeat num_cycles="-1"><Uninterruptible>{TO_A}</Uninterruptible></Repeat>')
    floor.tick()
    floor.tree.bt_wants_interruption = True
    for _ in range(10):
        floor.tick()
    assert floor.log == ["drive a"]
    assert floor.tree.bt_preemption_bar() == ""


def test_a_clean_up_that_drives_has_the_robot_before_a_guard_does():
    put_back = '<At target="a"><Release/></At>'
    work = f"<Finally>{sequence(TO_A, '<Grasp/>', TO_B, SLEEP)}{put_back}</Finally>"
    floor = Floor(f"<ReactiveSequence>{CHARGED}{work}</ReactiveSequence>")
    floor.run(until="Sleep")
    floor.is_charged = False
    floor.run(until="release at a")
    floor.run(until="recharge")
    assert not floor.is_charged


def test_a_load_goes_back_to_where_it_was_taken_before_a_guard_drives():
    work = f"<Finally>{sequence(TO_A, '<Grasp/>', TO_B, SLEEP)}<PutBack/></Finally>"
    floor = Floor(f"<ReactiveSequence>{CHARGED}{work}</ReactiveSequence>")
    floor.run(until="Sleep")
    floor.is_charged = False
    floor.run(until="putback at a")
    assert not floor.is_charged and floor.tree.robot.loads == []


def test_a_load_goes_back_through_a_restart_and_a_shove():
    floor = Floor(
        sequence(TO_A, "<Grasp/>", '<Drive target="d"/>', "<PutBack/>", TO_B, "<PutBack/>")
    )
    floor.run(until="drive d")
    floor.run(until="drive a")
    floor.restart()
    floor.run(until="PutBack")
    floor.tree.suspend()
    floor.x += 1
    assert floor.run() is Status.SUCCESS
    assert floor.log[-3:] == ["drive a", "putback at a", "drive b"]


def test_a_load_of_an_unknown_place_is_kept():
    floor = Floor(sequence("<Grasp/>", TO_A, "<PutBack/>"))
    assert floor.run() is Status.FAILURE and floor.is_holding
    assert floor.tree.failure.reason.endswith("so its place is unknown")


def test_a_clean_up_after_a_halt_does_not_drive_back():
    work = f"<Finally>{sequence(TO_B, SLEEP)}<Work/></Finally>"
    floor = Floor(f"<SuspendingSequence>{CHARGED}{work}</SuspendingSequence>")
    floor.run(until="Sleep")
    floor.is_charged = False
    floor.run(until="recharge")
    floor.tick()
    floor.tree.halt()
    while not floor.tree.clean_up():
        pass
    assert floor.log == ["drive b", "recharge", "work at 3"]


def test_a_clean_up_that_failed_is_remembered():
    floor = Floor(f"<Finally>{SLEEP}{TO_A}</Finally>")
    floor.blocked.add("a")
    floor.tick()
    floor.tree.halt()
    while not floor.tree.clean_up():
        floor.clock.advance(1000)
    floor.restart()
    (problem,) = floor.tree.bt_failed_cleanups()
    assert problem.startswith("clean-up Drive failed") and problem.endswith("no path")


WHILE_CHARGED = f"<ReactiveSequence><Charged/>{sequence(SLEEP, '<Grasp/>')}</ReactiveSequence>"


@pytest.mark.parametrize(
    "work",
    [
        sequence(SLEEP, CHARGED, "<Grasp/>"),
        sequence("<Grasp/>", SLEEP, CHARGED, "<Release/>"),
        f"<RecoveryNode>{WHILE_CHARGED}<Charge/></RecoveryNode>",
        f'<RetryUntilSuccessful num_attempts="2"><Fallback>{WHILE_CHARGED}'
        "<ForceFailure><Charge/></ForceFailure></Fallback></RetryUntilSuccessful>",
        f'<Repeat num_cycles="2"><WhileDoElse><Charged/>{sequence(SLEEP, "<Grasp/>")}<Charge/>'
        "</WhileDoElse></Repeat>",
        f'<Parallel success_count="1">{sequence(SLEEP, "<Grasp/>")}'
        f"<KeepRunningUntilFailure>{CHARGED}</KeepRunningUntilFailure></Parallel>",
    ],
)
def test_no_load_is_handled_where_an_optional_recharge_left_the_robot(work):
    floor = Floor(sequence(TO_B, work))
    floor.run(until="Sleep")
    floor.is_charged, was_holding = False, floor.is_holding
    floor.run()
    assert floor.is_holding == was_holding
    assert "Charge has taken the robot away" in str(floor.tree.failure)


@pytest.mark.parametrize("before", [sequence(TO_B, "<Charge/>"), CHARGED])
def test_a_load_can_be_taken_at_the_dock_on_purpose(before):
    floor = Floor(sequence(before, "<Grasp/>", TO_A, "<Release/>"))
    floor.is_charged = False
    assert floor.run() is Status.SUCCESS
    assert "grasp at dock" in floor.log


def started_over(control, *steps):
    """The floor after work that is broken off on its way to d, and starts again."""
    work = sequence(*steps, '<Drive target="d"/>', "<Release/>")
    if control == "guard":
        floor = Floor(f"<ReactiveSequence>{CHARGED}{work}</ReactiveSequence>")
        recharged_at(floor, "drive d")
        return floor
    floor = Floor(f'<RetryUntilSuccessful num_attempts="2">{work}</RetryUntilSuccessful>')
    floor.run(until="drive d")
    floor.blocked.add("d")
    floor.tick()
    floor.blocked.clear()
    floor.run()
    return floor


@pytest.mark.parametrize("control", ["guard", "retry"])
def test_a_gripper_that_opens_on_the_way_to_the_grasp_puts_a_left_over_load_back(control):
    floor = started_over(control, TO_B, "<Release/>", TO_A, "<Grasp/>")
    assert [line for line in floor.log if "release" in line] == ["release at a", "release at d"]


def test_a_tree_may_take_a_left_over_load_elsewhere():
    to_bin = f"<ForceSuccess>{sequence('<IsHolding/>', TO_B, '<Release/>')}</ForceSuccess>"
    assert "release at b" in started_over("guard", to_bin, TO_A, "<Grasp/>").log


@pytest.mark.parametrize("control", ["guard", "retry"])
def test_the_second_of_two_loads_is_not_delivered_as_the_first(control):
    to_c = '<Drive target="c"/>'
    floor = started_over(control, TO_A, "<Grasp/>", TO_B, "<Release/>", to_c, "<Grasp/>")
    assert floor.log.count("release at b") == 1
    assert "the robot still carries a load from 'c'" in str(floor.tree.failure)


@pytest.mark.parametrize("interruption", ["pause", "restart", "urgent job"])
def test_a_question_is_not_open_until_a_moved_robot_is_back(interruption):
    floor = Floor('<At target="b"><Ask question="Now?"/></At>', has_pose="job" not in interruption)
    floor.run(until="Ask")
    floor.tree.suspend()
    assert floor.tree.bt_questions()
    floor.x += 2
    if interruption == "urgent job":
        floor.tree.robot.leave()
    if interruption != "pause":
        floor.restart()
    assert floor.tree.bt_questions() == []
    with pytest.raises(ValueError, match="answer it later"):
        floor.tree.bt_answer("yes")
    floor.run(until="Ask")
    assert floor.at == "b" and floor.tree.bt_answer("yes") == "yes"


def test_verify_tells_a_recharge_from_the_drives_of_a_tree_with_loads():
    steps = Floor(sequence(CHARGED, TO_A, TO_B, "<Grasp/>")).tree.steps
    recharge, to_a, to_b = steps.outline.moving
    assert list(map(steps.motion_like, (recharge, to_a, to_b))) == [recharge, to_a, to_a]


@pytest.mark.parametrize(("after", "kinds"), [("<Work/>", 1), ("<Release/>", 2)])
def test_verify_needs_no_recharge_told_apart_if_only_a_handler_has_loads(after, kinds):
    handler = sequence(TO_B, CHARGED, "<Grasp/>")
    steps = Floor(sequence(f'<OnEvent event="go">{TO_A}{handler}</OnEvent>', after)).tree.steps
    assert len(set(map(steps.motion_like, steps.outline.moving))) == kinds
