"""Jobs in their order: priorities, pre-emption, cancels, questions and the idle mission."""

import json

import pytest

from bt_mission.client import Refused
from support.serving import DRIVE, LIBRARY, to
from support.waiting import wait_until


def visited(navigation):
    return [(goal.x, goal.ended) for goal in navigation.goals]


def test_higher_priority_goes_first_and_then_the_older(serving, navigation):
    robot = serving.start()
    robot.submit("Go", to(1))
    first = navigation.goal(1)
    jobs = [robot.submit("Go", to(x), priority=p) for x, p in [(2, -1), (3, 0), (4, 5), (5, 0)]]
    assert {job.state for job in jobs} == {"queued"}
    navigation.defaults["runs_for"] = 0
    first.end()
    assert robot.wait(jobs[0].id, 60).state == "succeeded"
    assert [goal.x for goal in navigation.goals] == [1, 4, 3, 5, 2]


def test_a_failed_job_explains_itself_and_leaves_nothing_for_the_next(serving, navigation):
    memory = f'<SequenceWithMemory><ApproachObject target="1;0"/>{DRIVE}</SequenceWithMemory>'
    serving.write({"Carry": memory})
    robot = serving.start()
    failing, following = robot.submit("Carry", to(2)), robot.submit("Carry", to(3))
    navigation.goal(1).end()
    second = navigation.goal(2)
    navigation.defaults["runs_for"] = 0
    second.end("abort")
    assert robot.wait(following.id, 60).state == "succeeded"
    assert [goal.x for goal in navigation.goals] == [1, 2, 1, 3]
    failed = robot.job(failing.id)
    assert failed.state == "failed"
    assert "library.xml:2: ApproachObject: the action server" in failed.reason


def test_preemption_suspends_with_no_clean_up_and_the_job_goes_on_first(serving, navigation):
    robot = serving.start()
    slow = robot.submit("Tidy", to(1))
    navigation.saw("accepted", 1)
    equal = robot.submit("Go", to(2), preempt=True)
    higher = robot.submit("Go", to(3), priority=9)
    urgent = robot.submit("Go", to(4), priority=1, preempt=True)
    navigation.saw("accepted", 2)
    assert urgent.id in serving.state(slow.id, "suspended").reason
    navigation.defaults["runs_for"] = 0
    navigation.goal(2).end()
    robot.wait(equal.id, 60)
    assert [goal.x for goal in navigation.goals] == [1, 4, 1, 9, 3, 2]
    assert {robot.job(job.id).state for job in (slow, higher, urgent)} == {"succeeded"}


def test_nothing_preempts_an_uninterruptible_step_even_across_a_restart(serving, navigation):
    step = f"<Uninterruptible>{DRIVE}</Uninterruptible>"
    serving.write(LIBRARY | {"Lift": f"<Sequence>{step}{step}</Sequence>"})
    robot = serving.start()
    lift = robot.submit("Lift", to(1))
    navigation.saw("accepted", 1)
    robot.submit("Go", to(5), priority=1, preempt=True)
    serving.restart()
    navigation.saw("accepted", 2)
    navigation.defaults["runs_for"] = 0
    navigation.goal(2).end()
    robot.wait(lift.id, 60)
    assert visited(navigation) == [(1, "canceled"), *((x, "succeed") for x in (1, 5, 1))]


def test_cancelling_queued_running_and_suspended_jobs(serving, navigation):
    robot = serving.start()
    suspended = robot.submit("Tidy", to(1))
    navigation.saw("accepted", 1)
    running = robot.submit("Tidy", to(2), priority=1, preempt=True)
    queued = robot.submit("Go", to(3))
    navigation.saw("accepted", 2)
    assert [robot.cancel(job.id).state for job in (queued, suspended)] == ["cancelled"] * 2
    navigation.defaults["runs_for"] = 0
    robot.cancel(running.id)
    last = robot.wait(robot.submit("Go", to(4)).id, 60)
    assert [goal.x for goal in navigation.goals] == [1, 2, 9, 9, 4]
    assert [job.state for job in robot.jobs()] == ["cancelled"] * 3 + ["succeeded"]
    assert robot.cancel(running.id).reason == "cancelled on request"
    with pytest.raises(Refused, match="has already succeeded"):
        robot.cancel(last.id)


def test_abort_cancels_the_job_and_start_is_refused(serving, navigation, operator):
    robot = serving.start()
    job = robot.submit("Go", to(1))
    assert operator.running("ApproachObject")["job"] == job.id
    assert "submit" in operator.call("start").message
    operator.do("abort")
    assert (robot.wait(job.id, 60).state, navigation.running()) == ("cancelled", [])


def test_a_question_outputs_and_keys_that_outlive_a_job(serving):
    ask = '<Ask question="Take {what}?" answer="{taken}"/><Script code="count += 1"/>'
    ports = '<input_port name="what"/><output_port name="taken"/><output_port name="count"/>'
    serving.write({"Hand": f"<Sequence>{ask}</Sequence>"}, f'<SubTree ID="Hand">{ports}</SubTree>')
    serving.configure(blackboard={"count": 0}, jobs={"keep": ["count"]})
    robot = serving.start()
    for count, choice in enumerate(["yes", "no"], 1):
        job = robot.submit("Hand", {"what": "tea"})
        (asked,) = wait_until(lambda: robot.job(job.id).questions)  # noqa: B023
        assert (asked.question, asked.choices) == ("Take tea?", ("yes", "no"))
        for job_id, answer, cause in [(job.id, "maybe", "yes"), ("other", "yes", "not running")]:
            with pytest.raises(Refused, match=cause):
                robot.answer(job_id, answer)
        robot.answer(job.id, choice)
        assert robot.wait(job.id, 60).outputs == {"taken": choice, "count": count}
        serving.restart()


def test_a_preempted_job_sees_the_kept_keys_of_the_urgent_one(serving, navigation):
    add = '<Script code="count += 1"/>'
    models = '<SubTree ID="Slow"><input_port name="to"/><output_port name="count"/></SubTree>'
    serving.write({"Slow": f"<Sequence>{add}{DRIVE}{add}</Sequence>", "Add": add}, models)
    serving.configure(blackboard={"count": 0}, jobs={"keep": "count"})
    robot = serving.start()
    slow = robot.submit("Slow", to(1))
    navigation.saw("accepted", 1)
    navigation.defaults["runs_for"] = 0
    robot.submit("Add", priority=1, preempt=True)
    assert robot.wait(slow.id, 60).outputs == {"count": 3}


def test_any_job_displaces_the_idle_mission_which_then_starts_anew(serving, navigation):
    serving.write(LIBRARY | {"Park": '<ApproachObject target="7;0"/>'})
    serving.configure(jobs={"idle": "Park"})
    robot = serving.start()
    navigation.saw("accepted", 1)
    robot.submit("Go", to(1), priority=-5)
    navigation.goal(2).end()
    navigation.saw("accepted", 3)
    assert visited(navigation) == [(7, "canceled"), (1, "succeed"), (7, "")]
    assert [job.mission for job in robot.jobs()] == ["Go"]


def test_inputs_are_described_and_checked_against_the_places_as_they_are_now(
    serving, navigation, spawn
):
    ports = '<input_port name="to"/><input_port name="cooling" type="int" min="-9" default="5"/>'
    body = f'<Sequence><ScriptCondition code="cooling == 60"/>{DRIVE}</Sequence>'
    serving.write({"Go": body}, f'<SubTree ID="Go">{ports}</SubTree>')
    serving.configure(places={"ward": [1, 0]}, blackboard={"cooling": 60})
    robot = serving.start()
    place, cooling = robot.missions()[0].inputs
    assert (place.type, place.places) == ("place", ("ward",))
    assert (cooling.default, cooling.min, cooling.max) == ("60", -9, None)
    with pytest.raises(Refused, match="Did you mean 'ward'") as refusal:
        robot.submit("Go", {"to": "wrad"})
    assert refusal.value.input == "to"

    robot.pause()
    gone = robot.submit("Go", {"to": "ward"})
    serving.configure(places={"lab": [2, 0]}, blackboard={"cooling": 60})
    new = robot.submit("Go", {"to": "lab"})
    assert robot.missions()[0].inputs[0].places == ("lab",)
    navigation.defaults["runs_for"] = 0
    robot.resume()
    assert robot.wait(new.id, 60).state == "succeeded"
    assert "waits: the input 'to'" in robot.job(gone.id).reason
    serving.configure(places={"lab": [2, 0], "ward": [1, 0]}, blackboard={"cooling": 60})
    assert robot.wait(gone.id, 60).state == "succeeded"
    assert visited(navigation) == [(2, "succeed"), (1, "succeed")]

    command = ("bt-mission", "run", "missions/library.xml", "--config", "config.yaml")
    serving.stop()
    run = spawn(*command, "--set", "to=lob", cwd=serving.folder)
    run.wait_for_line("Did you mean 'lab'")
    assert run.wait() == 2


def test_timed_and_repeating_jobs(serving):
    robot = serving.start()
    later = robot.submit("Nothing", at="+1h")
    soon = robot.submit("Nothing", at="+0.5s")
    robot.submit("Nothing", id="round", every="1s")
    assert robot.wait(soon.id, 60).started >= soon.at
    wait_until(lambda: "round@2" in [job.id for job in robot.jobs()], interval=0.1)
    assert robot.cancel("round").state == "cancelled"
    assert [job.id for job in robot.jobs() if not job.finished] == [later.id]


def test_the_commands(serving, spawn):
    serving.write(LIBRARY | {"Check": '<Ask question="Fine?"/>', "Fail": "<AlwaysFailure/>"})
    serving.start()

    def command(*words):
        process = spawn("bt-mission", *words)
        return process.wait(), process

    assert command("submit", "Fail", "--wait", "--robot", "/")[0] == 1
    code, submitted = command("submit", "Check", "--id", "a")
    assert (code, submitted.stdout) == (0, "a\n")
    assert command("submit", "Go", "--id", "b", "--at", "+1h", "to=1.10;2", "--robot=/")[0] == 0
    assert "asks: Fine? [yes, no]" in command("jobs", "--robot=/")[1].stdout
    assert command("answer", "a", "yes", "--robot=/")[0] == 0
    assert command("submit", "Check", "--id", "a", "--wait", "--robot=/")[0] == 0
    assert command("cancel", "b", "--robot=/")[1].stdout == "Job b cancelled\n"
    code, refused = command("submit", "Chek", "--robot=/")
    assert (code, "Did you mean 'Check'" in refused.stderr) == (2, True)
    jobs = json.loads(command("jobs", "--json", "--robot=/")[1].stdout)
    assert [(job["state"], job["inputs"]) for job in jobs] == [
        ("failed", {}),
        ("succeeded", {}),
        ("cancelled", {"to": "1.10;2"}),
    ]
    assert {"id", "mission", "priority", "outputs", "reason"} <= jobs[0].keys()


def test_under_run_events_and_answers_are_served_and_jobs_refused(serving, mission):
    process = mission('<Sequence><WaitForEvent event="door"/><Ask question="Go?"/></Sequence>')
    process.wait_for_line("WaitForEvent is running")
    with pytest.raises(Refused, match="Did you mean 'door'"):
        serving.client.fire("dor")
    with pytest.raises(Refused, match="takes no jobs"):
        serving.client.submit("Main")
    serving.client.fire("door")
    process.wait_for_line("Ask is running")
    serving.client.answer("Main", "yes")
    assert process.wait() == 0
