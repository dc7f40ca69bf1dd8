"""The feed of events, as a client reads it."""

import signal

from support.waiting import wait_until


def test_questions_holds_and_ends_come_in_order_and_outlive_a_kill(serving):
    serving.write({"Twice": '<Repeat num_cycles="2"><Ask question="Taken?"/></Repeat>'})
    robot = serving.start()
    robot.submit("Twice", id="a")
    for count in (1, 2):
        wait_until(lambda count=count: len(robot.events()) == count)
        robot.answer("a", "yes")
    robot.wait("a", 60)
    robot.pause()
    robot.submit("Twice", id="b")
    robot.cancel("b")
    events = robot.events()
    assert [(event.kind, event.job and event.job.id) for event in events] == [
        ("job_asks", "a"),
        ("job_asks", "a"),
        ("job_ended", "a"),
        ("queue_held", None),
        ("job_ended", "b"),
    ]
    assert events[0].message == "Job a asks: Taken?"
    assert events[0].details["choices"] == ["yes", "no"]

    serving.restart(signal.SIGKILL)
    assert robot.events(events[1].id) == events[2:]


def test_a_job_that_waits_for_the_robot_until_too_late_fails_and_tells(serving):
    serving.configure(wait_for=["absent"])
    robot = serving.start()
    robot.submit("Nothing", id="a", until="+3s")
    assert robot.wait("a", 60).reason.startswith("too late: it had not started by")
    assert [(event.kind, event.job.state) for event in robot.events()] == [("job_ended", "failed")]
