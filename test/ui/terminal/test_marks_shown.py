"""Suspended nodes, and results of an earlier round, as the terminal's viewers give them."""

import json
import sqlite3
from contextlib import closing

import pytest

from bt_mission.cli.main import main
from bt_mission.client.summary import RobotSummary
from bt_mission.history.recording import Recording
from bt_mission.history.transcript import history_lines
from bt_mission.protocol.status import MissionStatus, RunningLeaf
from bt_mission.ui.terminal.narration import Narrator
from support.recorded import ROUNDS, RecordedRun, interrupted_in_second_round
from support.terminal import Terminal


def words(lines):
    return [" ".join(line.split()[2:]) for line in lines]


def history(recording):
    return words(history_lines(recording, recording.first, recording.last))


def slices(path, name):
    trace = path.with_suffix(".json")
    assert main(["replay", str(path), "--perfetto", str(trace)]) == 0
    events = json.loads(trace.read_text())["traceEvents"]
    found = [event for event in events if event["ph"] == "X" and name in event["name"]]
    return [(event["name"], event["args"]["outcome"]) for event in found]


def test_a_history_tells_of_a_suspension_but_not_of_dimming(tmp_path):
    path = interrupted_in_second_round(tmp_path).finish()
    assert history(Recording(path))[1:11] == [
        "RUNNING Sleep 'fetch'",
        "SUCCESS Sleep 'fetch'",
        "FAILURE AlwaysFailure 'look': it always fails",
        "SUCCESS AlwaysSuccess 'release'",
        "RUNNING Sleep 'fetch'",
        "SUSPENDED Sleep 'fetch'",
        "RUNNING Sleep 'handle'",
        "SUCCESS Sleep 'handle'",
        "RUNNING Sleep 'fetch'",
        "SUCCESS Sleep 'fetch'",
    ]
    assert slices(path, "fetch") == [
        ("Sleep 'fetch'", "SUCCESS"),
        ("Sleep 'fetch'", "SUSPENDED"),
        ("Sleep 'fetch' (suspended)", "RESUMED"),
        ("Sleep 'fetch'", "SUCCESS"),
    ]


def test_the_player_shows_both_marks_without_colour(tmp_path):
    run = interrupted_in_second_round(tmp_path)
    with Terminal("replay", run.path, "--speed", "100") as terminal:
        terminal.shows("‖ Sleep 'fetch'  suspended", "(✓) AlwaysSuccess 'release'", "(✗) Always")


def test_a_tick_that_only_dims_is_no_moment(tmp_path):
    run = RecordedRun(tmp_path, ROUNDS)
    run.tick()
    run.recorder.close()
    moments = len(Recording(run.path).moments)
    rows = [(1, 1, "node", 6, "s", ""), (2, 2, "node", 3, "S", "")]
    add_rows(run.path, rows)
    assert len(Recording(run.path).moments) == moments + 1


def add_rows(path, rows):
    columns = "time, wall, kind, subject, value, reason"
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executemany(f"INSERT INTO history ({columns}) VALUES (?, ?, ?, ?, ?, ?)", rows)


def test_without_marks_a_pause_suspends_what_runs(tmp_path):
    run = RecordedRun(tmp_path, '<Sleep msec="9000"/>')
    run.tick()
    run.recorder.close()
    states = [(1, 1, "state", "mission", "paused", ""), (2, 2, "state", "mission", "running", "")]
    add_rows(run.path, [*states, (3, 3, "node", 0, "S", "")])
    assert history(Recording(run.path))[2:6] == [
        "SUSPENDED Sleep",
        "mission paused",
        "RUNNING Sleep",
        "mission running",
    ]
    assert [ending for _, ending in slices(run.path, "Sleep")] == [
        "SUSPENDED",
        "RESUMED",
        "SUCCESS",
    ]


@pytest.mark.parametrize(
    ("letters", "told"),
    [
        ("RrRrI", ["RUNNING", "SUSPENDED", "RUNNING", "SUSPENDED", "HALTED"]),
        ("SsSs", ["SUCCESS", "SUCCESS"]),
        ("RfRs", ["RUNNING", "FAILURE", "RUNNING", "SUCCESS"]),
        ("f", []),
    ],
)
def test_a_narration_tells_each_result_once(tmp_path, letters, told):
    outline = Recording(RecordedRun(tmp_path, "<AlwaysSuccess/>").finish()).outline
    lines = []
    narrator = Narrator(lines.append)
    for letter in letters:
        marks = {"suspended" if letter == "r" else "earlier_round": {0}} if letter.islower() else {}
        status = MissionStatus("running", run="r", outcomes=letter.upper(), **marks)
        narrator.tell(RobotSummary("/", outline, status), in_fleet=False)
    assert [line.split()[0] for line in words(lines[2:])] == told


def test_an_overview_puts_the_handler_first():
    leaves = RunningLeaf(1, "drive", "2 m to go"), RunningLeaf(2, "handle")
    status = MissionStatus("running", outcomes="RRR", running=leaves, suspended=frozenset([1]))
    assert RobotSummary("/", None, status).activity == "handle, drive: suspended"


def test_a_live_status_keeps_its_letters_and_adds_the_marks(mission, operator):
    body = ROUNDS.replace('"fetch" msec="200"', '"fetch" msec="{t}"').replace('"300"', '"600000"')
    mission(body.replace('"release"', '"release" _post="t := 600000"'), "--set", "t=200")
    operator.status(lambda status: status.get("earlier_round") == [4, 5, 6])
    with Terminal("watch") as terminal:
        operator.fire("alarm")
        status = operator.running("handle")
        assert (status["outcomes"], status["suspended"]) == ("RRRRSFSR", [1, 2, 3])
        assert [leaf["name"] for leaf in status["running"]] == ["fetch", "handle"]
        terminal.shows("‖ Sleep 'fetch'  suspended", "▶ Sleep 'handle'", "(✓) AlwaysSuccess")
        operator.do("pause")
        assert operator.state("paused")["suspended"] == [0, 1, 2, 3, 7]
        terminal.shows("PAUSED", "‖ Sleep 'handle'  suspended")
        operator.do("resume")
        operator.status(lambda status: status["suspended"] == [1, 2, 3])
