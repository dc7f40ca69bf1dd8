"""Jobs, questions and suspended runs in the terminal's viewers."""

import json
import shlex
import signal

from bt_mission.client.summary import RobotSummary
from bt_mission.history.perfetto import write_trace
from bt_mission.history.recording import Recording
from bt_mission.history.transcript import history_lines
from bt_mission.history.why import explanation
from bt_mission.protocol.jobs import JobList
from bt_mission.protocol.status import MissionStatus, OpenQuestion
from bt_mission.ui.terminal.jobs import job_facts
from bt_mission.ui.terminal.pictures import overview
from support.terminal import Terminal
from support.waiting import wait_until

TREES = {
    "Deliver": '<Sequence><Ask name="first" question="Has {to} taken it?" timeout="3000"/>'
    '<Ask name="second" question="Sure?"/><AlwaysFailure/></Sequence>'
}


def test_watch_shows_the_queue_and_a_command_that_answers(serving, spawn):
    serving.write(TREES)
    client, piped = serving.start(), spawn("bt-mission", "watch")
    with Terminal("watch") as terminal:
        for name in ("a", "b"):
            client.submit("Deliver", {"to": "lab"}, id=name)
        terminal.shows("1 queued, 1 running", "to=lab", "min left", "bt-mission answer a CHOICE")
        piped.wait_for_line("job b queued: Deliver to=lab")
        command = piped.wait_for_line("Question: Has lab taken it").split("Answer with: ")[1]
        assert spawn(*shlex.split(command.replace("CHOICE", "yes"))).wait() == 0
        serving.write({"Broken": "<Sequense/>"}, name="more.xml")
        terminal.shows("Question: Sure? [yes, no]", "Problem: ", "more.xml:2")
        piped.wait_for_line("problem: missions/more.xml:2")
        serving.stop(signal.SIGKILL)
        terminal.shows("SILENT")
        assert "Jobs" not in terminal.shows("SILENT").rpartition("SILENT")[2]


def test_the_overview_says_who_asks_and_how_many_jobs_wait():
    questions = (OpenQuestion(1, "Tea?", ("yes", "not now")), OpenQuestion(2, "Cake?", ("no",)))
    robots = [RobotSummary(f"/r{n}", None, MissionStatus("running")) for n in range(9)]
    status = MissionStatus("running", tree="High tea", questions=questions)
    robots[7] = RobotSummary("/r7", None, status, queue=JobList({"queued": 12}, held="paused"))
    assert str(overview(robots, 3)[1]).endswith("12 queued, held  asks: Tea?; asks: Cake?")
    lines = [line for _, line in job_facts(robots[7])]
    assert "The queue is held (paused)" in lines[1]
    assert lines[-1].endswith("bt-mission answer 'High tea' CHOICE --node 2 --robot /r7")


def test_a_suspended_journal_says_that_it_can_be_resumed(serving, tmp_path):
    def go_on(text):
        wait_until(lambda: text in str(serving.client.job("a").questions))
        serving.client.answer("a", "yes")

    serving.write(TREES)
    serving.start().submit("Deliver", {"to": "lab"}, id="a")
    journal = serving.state("a", "running").journal
    serving.restart()
    go_on("taken")
    wait_until(lambda: "Sure" in str(serving.client.job("a").questions))
    serving.stop()
    recording = Recording(journal)
    told = "\n".join(map(str, explanation(recording)))
    assert told.startswith("Deliver was suspended after") and "can be resumed" in told
    assert "Ask 'second'" in told.split("It was at")[1].split("\n\n")[0] and "killed" not in told
    assert list(history_lines(recording, 0, recording.last))[-1].endswith("it can be resumed")
    write_trace(recording, tmp_path / "trace.json")
    names = [
        each["name"] for each in json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    ]
    assert names.count("suspended") == 2 and recording.notes[0] in names

    serving.start()
    go_on("Sure")
    serving.state("a", "failed")
    recording = Recording(journal)
    statuses = map(recording.status_at, range(recording.last + 1))
    stops = [status.failure is not None for status in statuses if status.state == "stopping"]
    assert not stops[0] and stops[-1] and not recording.notes
