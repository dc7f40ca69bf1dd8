"""A bad request is refused to its sender with the cause, and harms no job."""

import json
import sys

import pytest
from std_msgs.msg import String

from bt_mission.client import Client, NoAnswer, Refused
from bt_mission.jobs.store import read_folder_id
from support.operating import LATCHED
from support.serving import LIBRARY, to
from support.waiting import wait_until


def submit(**fields):
    return json.dumps({"request": "r", "command": "submit", "mission": "Nothing", **fields})


BAD = [
    ("", "", "is not JSON"),
    ('{"request": "r", "command": "submit"', "r", "is not JSON"),
    ("[1]", "", "must be a JSON object"),
    ("[" * 30_000, "", "is not JSON"),
    ('{"request": 5}', "", "'request' must be text"),
    ('{"request": "r"}', "r", "'command' must be one of"),
    ('{"request": "r", "command": "sumbit"}', "r", "Did you mean 'submit'"),
    (submit(inputs={"a": "x" * 70_000}), "r", "larger than the limit"),
    (submit(inputs={"a": json.loads("[" * 40 + "]" * 40)}), "r", "nested"),
    (submit(inputs={"a": float("nan")}), "r", "NaN"),
    (submit(inputs=[1]), "r", "must be a mapping"),
    (submit(priorty=1), "r", "Did you mean 'priority'"),
    (submit(priority=1.5), "r", "whole number"),
    (submit(priority=10**30), "r", "priority"),
    (submit(preempt="yes"), "r", "true or false"),
    (submit(id="../up"), "r", "letters, digits"),
    (submit(at="25:61"), "r", "is not a time"),
    (submit(every="0.1s"), "r", "1 s or more"),
    (submit(mission="\ud800"), "r", "mission"),
    (submit(mission="Nothin"), "r", "Did you mean 'Nothing'"),
    (submit(mission="Go"), "r", "'to'"),
    (submit(mission="Go", inputs={"to": "1;0", "too": 1}), "r", "'too'"),
    (submit(mission="Nap", inputs={"ms": "long"}), "r", "whole number"),
    (submit(id="first"), "r", "belongs to another request"),
    ('{"request": "r", "command": "cancel", "id": "\\ud800"}', "r", "no job"),
    ('{"request": "r", "command": "answer", "choice": "yes"}', "r", "question"),
    ('{"request": "r", "command": "event", "event": "x"}', "r", "'x'"),
    ('{"request": "r", "command": "abort", "id": "second"}', "r", "'second' is not running"),
    ('{"request": "r", "command": "start"}', "r", "serves jobs"),
    ('{"request": "r", "command": "step"}', "r", "no job is paused"),
    ('{"request": "r", "command": "breakpoints", "nodes": {}}', "r", "list"),
]


def test_over_plain_topics(serving, navigation, robot):
    serving.write(LIBRARY | {"Nap": '<Sleep msec="{ms}"/>'})
    serving.start()
    requests = robot.publisher(String, "mission/requests")
    replies = robot.collect(String, "mission/replies")
    listings = robot.collect(String, "mission/jobs", LATCHED)
    first = submit(request="mine", id="first", mission="Go", inputs=to(1))
    wait_until(lambda: replies or requests.publish(String(data=first)), interval=0.3)
    navigation.saw("accepted", 1)

    def reply_to(text):
        count = len(replies)
        requests.publish(String(data=text))
        news = lambda: [json.loads(each.data) for each in replies[count:]]  # noqa: E731
        return wait_until(lambda: [each for each in news() if each["request"] != "mine"])[0]

    for text, request_id, cause in BAD:
        reply = reply_to(text)
        assert (reply["ok"], reply["request"]) == (False, request_id), text[:80]
        assert cause in reply["error"], text[:80]
    assert reply_to('{"request": "b", "command": "breakpoints", "nodes": ["absent"]}')["ok"]
    # A late copy of the pause does not undo the resume.
    for name, state in (("pause", "paused"), ("resume", "running"), ("pause", "paused")):
        assert reply_to(json.dumps({"request": name, "command": name}))["state"] == state
    assert reply_to(submit())["job"]["id"] == reply_to(submit())["job"]["id"]
    navigation.goal(2).end()
    ended = [("mine", "succeeded"), ("r", "succeeded")]

    def last_two():
        return [json.loads(each.data) for each in replies[-2:]]

    wait_until(lambda: [(r["request"], r["job"]["state"]) for r in last_two()] == ended)
    wait_until(lambda: json.loads(listings[-1].data)["counts"]["succeeded"] == 2)
    assert len(navigation.goals) == 2
    assert json.loads(listings[-1].data)["folder_id"] == read_folder_id(serving.folder / "state")


def test_a_full_queue_refuses_new_jobs(serving, navigation):
    serving.configure(jobs={"max_queued": 1})
    robot = serving.start()
    robot.submit("Go", to(1))
    navigation.goal(1)
    robot.submit("Go", to(2), id="kept")
    with pytest.raises(Refused, match="the queue is full"):
        robot.submit("Go", to(3))
    assert robot.submit("Go", to(2), id="kept").state == "queued"


def test_a_full_disk_refuses_new_jobs_and_keeps_the_accepted(serving, navigation, operator):
    # A limit on file size fails writes as a full disk does, and needs no privileges.
    code = (
        "import resource, signal; signal.signal(signal.SIGXFSZ, signal.SIG_IGN)\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, 900_000))\n"
        "from bt_mission.cli.main import main; raise SystemExit(main())"
    )
    robot = serving.start(prefix=(sys.executable, "-c", code))
    operator.do("pause")
    accepted = []
    with pytest.raises(Refused, match="cannot be written"):
        while len(accepted) < 1000:
            accepted.append(robot.submit("Nothing").id)
    serving.restart()
    operator.meet_restarted_node()
    operator.do("resume")
    robot.wait(accepted[-1], 60)
    assert [(job.id, job.state) for job in robot.jobs()] == [(i, "succeeded") for i in accepted]


def test_a_client_says_when_there_is_no_robot_or_several(serving):
    with pytest.raises(NoAnswer, match="no mission node was found"):
        Client(timeout=0.2)
    serving.start()
    other = serving.launch("--ros-args", "-r", "__ns:=/rover", state="other")
    other.wait_for_line("Ready for jobs")
    with Client("rover", timeout=60) as rover:
        assert rover.jobs() == []
    with pytest.raises(Refused, match="several robots, so name one: /, /rover"):
        wait_until(lambda: Client(timeout=60).close())


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (lambda s: (s.folder / "missions/library.xml").unlink(), "no mission"),
        (lambda s: s.configure(jobs={"idle": "Nothin"}), "Did you mean 'Nothing'"),
        (lambda s: (s.folder / "state").write_text(""), "cannot be opened"),
    ],
)
def test_serve_refuses_what_it_cannot_use(serving, prepare, cause):
    prepare(serving)
    process = serving.launch()
    assert process.wait() == 2
    assert cause in process.stderr
