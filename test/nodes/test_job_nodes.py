"""SuspendingSequence, Uninterruptible, Attempt, Ask and WaitForEvent, and events' receipts."""

import pytest

from bt_mission import Status, TickError
from bt_mission.engine.state import restore, take_snapshot
from bt_mission.engine.status import Mark
from support.trees import Bench

CHARGE = '<Charge _successIf="!low"/>'
ASK = '<Ask question="{who}, is {item} loaded?" answer="{said}" timeout="10"/>'
NAMES = {"who": "Ada", "item": "the tray", "low": False}


def suspending(body, **leaves):
    xml = f"<SuspendingSequence>{CHARGE}{body}</SuspendingSequence>"
    return Bench(xml, values=NAMES, **{"Charge": "RRS", **leaves})


def run_low(bench):
    bench.blackboard["low"] = True
    line = bench.tick()
    bench.blackboard["low"] = False
    return line


def test_suspended_work_goes_on_at_its_leaf_with_the_time_that_it_had():
    body = '<Timeout msec="5000"><Sequence><Load/><Drive/></Sequence></Timeout>'
    bench = suspending(body, Load="S", Drive="R")
    assert bench.tick() == "R Load:start Drive:start"
    bench.clock.advance(2)
    assert run_low(bench) == "R Charge:start Drive:halt"
    assert bench.tree.nodes[-1].bt_mark is Mark.SUSPENDED
    assert bench.tick(after=50) == "R Charge:running"
    assert bench.tick(after=50) == "R Charge:running Drive:start"
    assert bench.tree.nodes[-1].bt_mark is Mark.CURRENT
    assert [bench.tick(after=2.9), bench.tick(after=0.1)] == ["R Drive:running", "F Drive:halt"]


def test_each_of_two_suspended_children_gets_its_own_time_back():
    bench = suspending('<Wait wait_duration="3" _successIf="!wet"/><Wait wait_duration="10"/>')
    bench.blackboard["wet"] = False
    bench.tick()
    bench.blackboard["wet"] = True
    bench.tick(after=4)
    bench.blackboard["wet"] = False
    bench.clock.advance(1)
    run_low(bench)
    results = [bench.tick(after)[0] for after in (50, 50, 2, 5.9, 0.1)]
    assert results == list("RRRRS")


@pytest.mark.parametrize("parent", ["SuspendingSequence", "Attempt"])
def test_after_a_failure_the_next_job_starts_at_the_top(parent):
    steps = "<SequenceWithMemory><Load/><Drive/></SequenceWithMemory>"
    job = f"<ForceSuccess><{parent}>{steps}</{parent}></ForceSuccess>"
    bench = Bench(f'<ForEach items="a;b">{job}</ForEach>', Load="S", Drive="FS")
    assert bench.ticks(3) == ["R Load:start", "R Drive:start Load:start", "S Drive:start"]


def test_a_halt_forgets_every_place_below():
    turns = '<RoundRobin><Note value="x"/><Note value="y"/></RoundRobin>'
    body = f'<Sequence>{turns}<ForEach items="a;b" item="{{i}}"><Sequence><Note value="{{i}}"/>'
    bench = suspending(f"{body}<Drive/></Sequence></ForEach></Sequence>", Drive="RSR")
    first = bench.ticks(2)[0]
    bench.halt()
    assert first == bench.tick() == "R x a Drive:start"


def test_a_queue_finds_a_gap_between_two_uninterruptible_steps():
    inner = "<Uninterruptible><Sequence><Lift/><Uninterruptible><Put/></Uninterruptible></Sequence>"
    bench = Bench(f'<Repeat num_cycles="2">{inner}</Uninterruptible></Repeat>', Lift="RS", Put="RS")
    tree = bench.tree
    bench.tick()
    tree.bt_wants_interruption = True
    tree.suspend()
    assert tree.bt_preemption_bar()
    assert (bench.tick()[-9:], not tree.bt_preemption_bar()) == ("Put:start", False)
    assert (bench.ticks(2), not tree.bt_preemption_bar()) == (["R Put:running", "R"], True)
    tree.bt_wants_interruption = False
    assert (bench.tick(), not tree.bt_preemption_bar()) == ("R Lift:start", False)


def test_suspended_work_can_be_pre_empted_but_a_due_clean_up_cannot():
    stow = "<Uninterruptible><Stow/></Uninterruptible>"
    body = f"<Finally><Uninterruptible><Lift/></Uninterruptible>{stow}</Finally>"
    bench = suspending(body, Lift="R", Stow="RS")
    tree = bench.tree
    bench.tick()
    run_low(bench)
    assert not tree.bt_preemption_bar()
    tree.bt_wants_interruption = True
    tree.halt()
    states = [(not tree.bt_preemption_bar(), tree.clean_up()) for _ in range(3)]
    assert states == [(False, False), (False, True), (True, True)]


def takes_a_number(count: int):
    return True


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ('<Script code="x := job.weight"/>', "has no field 'weight'"),
        ('<AlwaysSuccess _post="x := nothing"/>', "'nothing' has no value"),
        ('<Count count="{job}"/>', "'soon' is not a whole number"),
        ('<Count count="{nothing}"/>', "nothing is stored under 'nothing'"),
        ('<ForEach items="{n}"><AlwaysSuccess/></ForEach>', "needs a list"),
        ('<Wait wait_duration="{n}"/>', "must be 0 or more"),
        ('<Ask question="Is {said} here?" answer="{said}"/>', "stored under 'said'"),
        ("<AlwaysFailure/>", "it always fails"),
    ],
)
def test_attempt_turns_bad_data_into_a_failure_and_halts_what_runs(bad, reason):
    work = f"<Parallel><Finally><Drive/><Stow/></Finally>{bad}</Parallel>"
    xml = f'<Fallback><Attempt reason="{{why}}">{work}</Attempt><Next/></Fallback>'
    values = {"job": "soon", "n": -1}
    bench = Bench(xml, values=values, Drive="R", Stow="S", Next="R", Count=takes_a_number)
    assert bench.tick() == "R Drive:start Drive:halt Next:start Stow:start"
    assert bench.blackboard["why"].startswith("<text>:1: ") and reason in bench.blackboard["why"]
    assert [node.bt_type for node in bench.tree.running] == ["Next", "Fallback"]


def test_attempt_covers_an_error_in_a_clean_up_that_is_handed_over():
    bench = Bench(
        '<Attempt><Finally><Drive/><Script code="x := y"/></Finally></Attempt>', Drive="S"
    )
    assert bench.tick() == "F Drive:start"
    assert "'y' has no value" in bench.why and "clean-up Script" in bench.tree.problems[0]


def test_a_leafs_own_exception_passes_through_attempt():
    bench = Bench("<Attempt><Buggy/></Attempt>", Buggy=lambda: int("x"))
    with pytest.raises(TickError, match="Buggy: ValueError"):
        bench.tick()


def test_an_answer_is_taken_during_a_pause_and_survives_a_crash():
    bench = Bench(ASK, values=NAMES)
    bench.tick()
    bench.clock.advance(4)
    bench.tree.suspend()
    bench.clock.advance(100)
    assert bench.tree.bt_questions() == [(0, "Ada, is the tray loaded?", ("yes", "no"), 6)]
    with pytest.raises(ValueError, match="The choices are: yes, no"):
        bench.tree.bt_answer("maybe")
    assert (bench.tree.bt_answer(" No "), bench.wakes) == ("no", 1)
    with pytest.raises(ValueError, match="no question is open"):
        bench.tree.bt_answer("yes")
    after = Bench(ASK)
    restore(after.tree, take_snapshot(bench.tree))
    assert (after.tick(), after.blackboard["said"]) == ("S", "no")


def test_a_suspended_question_takes_no_answer_and_keeps_its_time():
    bench = suspending(ASK)
    bench.tick()
    run_low(bench)
    assert bench.tree.bt_questions() == []
    with pytest.raises(ValueError, match="is suspended"):
        bench.tree.bt_answer("yes")
    assert [bench.tick(after)[0] for after in (50, 50, 9, 1)] == list("RRRF")
    assert bench.why == "Ask: nobody answered 'Ada, is the tray loaded?' in time"


def test_one_of_two_questions_is_named_by_its_node_and_a_lost_answer_is_reported():
    bench = Bench(f"<Parallel>{ASK}{ASK}</Parallel>", values=NAMES)
    bench.tick()
    with pytest.raises(ValueError, match="several questions are open"):
        bench.tree.bt_answer("yes")
    bench.tree.bt_answer("yes", node=2)
    assert [question.node for question in bench.tree.bt_questions()] == [1]
    bench.halt()
    assert "the answer 'yes'" in bench.tree.problems[0]


def test_a_sender_learns_why_its_event_was_not_taken():
    bench = suspending('<WaitForEvent event="door" payload="{which}"/>')
    deliver = bench.tree.bt_deliver
    assert deliver("dor") == "no node handles the event 'dor'. Did you mean 'door'?"
    assert deliver("door") == "WaitForEvent handles the event 'door', but is not running"
    bench.tick()
    run_low(bench)
    assert deliver("door").endswith("but is suspended")
    bench.ticks(2)
    assert (deliver("door", 3), bench.tree.fire("door", 4)) == ("", False)
    assert (bench.tree.tick(), bench.blackboard["which"]) == (Status.SUCCESS, 3)


@pytest.mark.parametrize(
    ("start", "taken", "why"),
    [
        ('OnEvent event="job" backlog="1"', 2, "its backlog of 1 is full"),
        ('OnEvent event="job" once="true"', 1, "only once"),
        ('StateMachine transitions="A -> B on job"', 100, "its backlog of 100 is full"),
    ],
)
def test_an_event_that_is_refused_or_dropped_says_so(start, taken, why):
    bench = Bench(f"<{start}><A/><B/></{start.split()[0]}>", A="R", B="R")
    bench.tick()
    assert [bench.tree.bt_deliver("job", number) for number in range(taken)] == [""] * taken
    assert why in bench.tree.bt_deliver("job")
    bench.halt()
    assert len(bench.tree.problems) == taken
    assert "'job' with the payload 0 was taken, but never handled" in bench.tree.problems[0]
