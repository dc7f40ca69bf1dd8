"""Reading journals: whole, in use, trimmed and cut short."""

import json
import os
import random
import sqlite3
from contextlib import closing
from itertools import combinations
from pathlib import Path

import pytest

from bt_mission.cli.main import main
from bt_mission.history.recording import Recording
from bt_mission.journal import recorder
from bt_mission.journal.file import JournalError
from bt_mission.ui.terminal.replay import Player
from support.recorded import RecordedRun, counting
from support.terminal import Terminal

FAILING = (
    '<Sequence><Sleep msec="1000"/><Script code="door := 3"/><Sleep msec="1000"/>'
    '<ScriptCondition name="[red]open[/red] :smile: \x9b2J" code="door == 4"/></Sequence>'
)


def count_at(recording, position):
    return int(recording.values_at(position).entries[0].value)


def test_every_position_gives_the_tree_as_it_was(tmp_path):
    run = RecordedRun(tmp_path, counting(1000), count=0)
    seen = {}
    for _ in range(300):
        run.tick()
        outcomes = "".join(node.bt_outcome.name[0] for node in run.tree.nodes)
        seen[run.clock()] = outcomes, run.tree.blackboard["count"]
    recording = Recording(run.finish())
    for time, expected in seen.items():
        position = recording.position_at(time + 0.01)
        assert (recording.status_at(position).outcomes, count_at(recording, position)) == expected
    assert recording.status_at(recording.last).state == "succeeded" and not recording.notes


def test_two_steady_guards_record_nothing_in_ten_minutes(tmp_path):
    guards = '<ScriptCondition code="safe"/><Inverter><ScriptCondition code="!safe"/></Inverter>'
    body = f'<ReactiveSequence>{guards}<Sleep msec="9000000"/></ReactiveSequence>'
    run = RecordedRun(tmp_path, body, safe=True)
    run.tick()
    at_first = Recording(run.path).events
    run.tick(6000)
    assert Recording(run.path).events == at_first
    run.tree.blackboard["safe"] = False
    later = Recording(run.finish()).events[len(at_first) :]
    assert (1, "F") in [(event.node, event.value) for event in later]


def test_a_journal_in_use_is_read_without_touching_it(tmp_path):
    run = RecordedRun(tmp_path, counting(50), count=0)
    run.tick(20)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    recording = Recording(run.path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert count_at(recording, recording.last) == run.tree.blackboard["count"]
    assert "has not finished" in recording.notes[0]
    assert Recording(run.finish()).ending.state == "succeeded"


def test_a_killed_writers_files_open_in_a_read_only_folder(tmp_path):
    run = RecordedRun(tmp_path, counting(50), count=0)
    run.tick(20)
    (folder := tmp_path / "read only?").mkdir()
    for name in ("run.db", "run.db-wal"):
        (folder / name).write_bytes((tmp_path / name).read_bytes())
        (folder / name).chmod(0o444)
    folder.chmod(0o555)
    recording = Recording(folder / "run.db")
    assert count_at(recording, recording.last) == run.tree.blackboard["count"]
    assert sorted(os.listdir(folder)) == ["run.db", "run.db-wal"]
    folder.chmod(0o755)
    run.finish()


def test_a_truncated_journal_replays_as_far_as_it_goes(tmp_path):
    path = RecordedRun(tmp_path, counting(5), count=0).finish()
    with closing(sqlite3.connect(path)) as connection, connection:
        # So many that the table's index has several levels, whose pages come late in the file.
        rows = [(n, n, "value", "count", str(n), "x" * 400) for n in range(1, 6000)]
        connection.executemany("INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)
    whole, data = Recording(path), path.read_bytes()
    for share in (0.1, 0.5, 0.99):
        path.write_bytes(data[: int(len(data) * share)])
        cut = Recording(path)
        assert cut.events == whole.events[: cut.last]
        assert share - 0.03 < cut.last / whole.last < 1
        assert "cut short" in cut.notes[0]


def test_any_damage_is_read_round_or_refused(tmp_path, capsys):
    path = RecordedRun(tmp_path, counting(60), count=0).finish()
    data, chance, codes = path.read_bytes(), random.Random(1), set()
    for attempt in range(60):
        damaged = bytearray(data[: chance.randrange(len(data))] if attempt % 2 else data)
        for _ in range(0 if attempt % 2 else 30):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        path.write_bytes(damaged)
        codes |= {main([command, str(path)]) for command in ("why", "replay")}
        codes.add(main(["replay", str(path), "--perfetto", str(tmp_path / "trace.json")]))
    assert codes == {0, 2} and "\x1b" not in capsys.readouterr().out


def test_trimmed_history_is_said_and_starts_from_the_right_state(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(recorder, "MAX_HISTORY_ROWS", 200)
    path = RecordedRun(tmp_path, counting(600), count=0, early="kept").finish()
    recording = Recording(path)
    start = recording.status_at(recording.first)
    assert (start.state, start.outcome(0)) == ("running", "R") and start.time > 10
    assert recording.values_at(recording.first).entries[1].value == "'kept'"
    for command in ("why", "replay"):
        assert main([command, str(path)]) == 0
        assert "was dropped, to keep the journal small" in capsys.readouterr().out


def test_what_is_no_journal_is_refused_with_the_cause(tmp_path):
    path = RecordedRun(tmp_path, "<AlwaysSuccess/>").finish()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    (tmp_path / "empty").touch()
    causes = {
        "run.db": "from a later release",
        "rum.db": "no such journal. Did you mean 'run.db'",
        "tree.xml": "not a bt_mission journal",
        "empty": "not a bt_mission journal",
        ".": "not a bt_mission journal",
    }
    for name, cause in causes.items():
        with pytest.raises(JournalError, match=cause):
            Recording(tmp_path / name)


def test_a_jobs_id_or_state_folder_is_answered_with_where_its_journal_is(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "state" / "journals").mkdir(parents=True)
    with pytest.raises(JournalError, match=r"journals/mail-2\.db in the folder of"):
        Recording(Path("mail-2"))
    with pytest.raises(JournalError, match=r"a state folder.* is state/journals/ID\.db"):
        Recording(Path("state"))


def test_the_player_steps_seeks_and_changes_speed(tmp_path):
    recording = Recording(RecordedRun(tmp_path, FAILING).finish())
    player = Player(recording, speed=1.0)
    player.press("+")
    player.advance(0.75)
    assert [leaf.node for leaf in recording.status_at(player.position).running] == [3]
    middle = player.position
    player.press("f")
    assert recording.status_at(player.position).outcome(4) == "F" and not player.playing
    player.press("left")
    assert player.position == middle
    player.press("end")
    player.press(" ")
    assert (player.position, player.playing) == (recording.first, True)


def test_replay_in_a_terminal_follows_the_keys_and_shows_names_as_text(tmp_path):
    path = RecordedRun(tmp_path, FAILING).finish()
    with Terminal("replay", path, "--speed", 0.001) as terminal:
        terminal.shows("· ScriptCondition '[red]open[/red] :smile: \\x9b2J'", "q quit")
        terminal.press("\x1b[F")
        terminal.shows("FAILED", "✗ ScriptCondition", "door = 3")
        terminal.press("q")
        assert terminal.wait() == 0
        assert terminal.echoes and "\x9b".encode() not in terminal.raw


def test_a_perfetto_trace_has_slices_that_nest(tmp_path):
    body = (
        '<Parallel success_count="2"><Sleep name="long" msec="9000"/>'
        '<Sequence><Sleep name="one" msec="1000"/><Script code="n := 7"/>'
        '<Sleep name="two" msec="2000"/></Sequence><Sleep name="beside" msec="2000"/></Parallel>'
    )
    path, trace = RecordedRun(tmp_path, body).finish(), tmp_path / "trace.json"
    assert main(["replay", str(path), "--perfetto", str(trace)]) == 0
    events = json.loads(trace.read_text())["traceEvents"]
    slices = {event["name"]: event for event in events if event["ph"] == "X"}
    assert slices["Sleep 'two'"]["dur"] == pytest.approx(2e6, abs=1.1e5)
    assert slices["Sleep 'long'"]["args"]["outcome"] == "HALTED"
    assert slices["Sleep 'one'"]["tid"] == slices["Sequence"]["tid"]
    for pair in combinations(slices.values(), 2):
        outer, inner = sorted(pair, key=lambda event: (event["ts"], -event["dur"]))
        end = outer["ts"] + outer["dur"]
        assert outer["tid"] != inner["tid"] or not inner["ts"] < end < inner["ts"] + inner["dur"]
    assert [(e["name"], e["args"]) for e in events if e["ph"] == "C"] == [("n", {"value": 7})]


def test_a_trace_never_takes_a_journals_place(tmp_path, capsys):
    path = RecordedRun(tmp_path, "<AlwaysSuccess/>").finish()
    for target, cause in ((path, "overwrite a journal"), (tmp_path / "no/t", "cannot be written")):
        assert main(["replay", str(path), "--perfetto", str(target)]) == 2
        assert cause in capsys.readouterr().err
    assert Recording(path).ending.state == "succeeded"


def test_a_header_that_claims_terabytes_does_not_hold_the_reader_up(tmp_path):
    path = RecordedRun(tmp_path, counting(200), count=0).finish()
    data = bytearray(path.read_bytes()[:-5000])
    data[28] = 0x20  # The first byte of the number of pages.
    path.write_bytes(data)
    recording = Recording(path)
    assert recording.damaged and count_at(recording, recording.last) > 100


def test_rows_of_another_programs_making_are_left_out(tmp_path):
    path = RecordedRun(tmp_path, "<AlwaysSuccess/>").finish()
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            "CREATE TABLE copied AS SELECT * FROM history; DROP TABLE history;"
            "ALTER TABLE copied RENAME TO history; UPDATE history SET id = 'x' WHERE kind = 'node'"
        )
    assert {event.kind for event in Recording(path).events} == {"state"}


@pytest.mark.parametrize("name", ["x" * 300, "~no such user/run.db"], ids=len)
def test_a_path_that_cannot_be_looked_up_is_refused(name, capsys):
    assert main(["why", name]) == 2
    assert "journal" in capsys.readouterr().err


def test_a_replay_whose_history_is_lost_still_gives_the_result(tmp_path, capsys):
    path = RecordedRun(tmp_path, FAILING).finish()
    with closing(sqlite3.connect(path)) as journal:
        (page,) = journal.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = 'history'"
        ).fetchone()
    path.write_bytes(path.read_bytes()[: (page - 1) * 4096])
    assert main(["replay", str(path)]) == 0
    assert "up to 0.0 s.\nThe run ended as failed, at 2." in capsys.readouterr().out
