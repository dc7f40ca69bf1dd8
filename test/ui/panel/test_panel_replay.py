"""A real run's journal in the panel."""

import itertools
import sys
import time
from types import SimpleNamespace

import pytest

from bt_mission.history.recording import Recording
from bt_mission.ui.panel.qt import QPoint, Qt
from bt_mission.ui.panel.theme import Theme
from bt_mission.ui.panel.viewer import ReplayPanel
from support.operating import tree_text
from support.panel import QTest, blackboard, click, painted_look, until
from support.processes import Process
from support.recorded import RecordedRun, interrupted_in_second_round

TREE = """<Sequence>
<Script code="door := 'open'"/><Wait name="drive" wait_duration="0.3"/>
<Script code="door := 'shut'"/><Wait name="turn" wait_duration="0.3"/>
<ScriptCondition name="door is open" code="door == 'open'"/>
</Sequence>"""


@pytest.fixture(scope="module")
def journal(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    (folder / "tree.xml").write_text(tree_text(TREE))
    run = Process("bt-mission", "run", "tree.xml", "--journal", "run.db", cwd=folder)
    try:
        assert run.wait() == 1, run
    finally:
        run.stop()
    return folder / "run.db"


def test_it_opens_at_the_failure_and_goes_back_through_the_run(show, journal):
    panel = show(ReplayPanel(Recording(journal)))
    assert panel.banner.title == "Failed"
    assert "tree.xml:5" in panel.details.toPlainText()
    assert not panel.notice.isVisible()

    track = panel.timeline.track
    for _ in panel.timeline.history.stops:
        if panel.banner.text != "drive":
            click(panel.timeline.back)
    assert [painted_look(panel, name) for name in ("drive", "turn")] == ["running", "idle"]
    assert blackboard(panel) == {"door": "'open'"}

    turn = next(s for s in panel.timeline.history.stops if "shut" in str(s.moment().values))
    QTest.mouseClick(track, Qt.MouseButton.LeftButton, pos=QPoint(track.x_of(turn.time) + 8, 15))
    assert (panel.banner.text, blackboard(panel)) == ("turn", {"door": "'shut'"})
    click(panel.timeline.play)
    until(lambda: panel.banner.title == "Failed", "the replay to end")
    assert painted_look(panel, "door is open") == "failure"


def test_a_journal_cut_short_is_shown_as_far_as_it_goes(show, journal, tmp_path):
    (tmp_path / "cut.db").write_bytes(journal.read_bytes()[:-100])
    panel = show(ReplayPanel(Recording(tmp_path / "cut.db")))
    assert panel.notice.isVisible()
    assert "cut short" in panel.notice.text
    assert panel.scene.has_tree


def test_the_command_needs_no_ros_and_keeps_its_settings(spawn, journal, tmp_path):
    program = f"""
import sys
sys.modules["rclpy"] = None
from bt_mission.ui.panel.qt import QTimer
from bt_mission.ui.panel.qt import QApplication
from bt_mission.cli.main import main

def look():
    panel = next(each for each in application.topLevelWidgets() if each.isVisible())
    print(panel.banner.title, panel.dark.isChecked())
    panel.dark.click()
    panel.close()

application = QApplication([])
for _ in range(2):
    QTimer.singleShot(0, look)
    assert main(["replay", "--gui", {str(journal)!r}]) == 0
"""
    process = spawn(sys.executable, "-c", program, env={"XDG_CONFIG_HOME": tmp_path})
    assert process.wait() == 0
    assert process.stdout.splitlines() == ["Failed False", "Failed True"]


def test_each_step_is_one_tick_with_what_it_wrote(show, tmp_path, monkeypatch):
    # Ticks that follow each other at once, as wake-ups do, on a simulator's coarse clock.
    stamps = itertools.count(1e9, 1e-5)
    clock = SimpleNamespace(time=lambda: next(stamps), monotonic=time.monotonic)
    monkeypatch.setattr("bt_mission.journal.recorder.time", clock)
    body = '<Loop count="4"><Sequence><Script code="n += 1"/>{}</Sequence></Loop>'
    run = RecordedRun(tmp_path, body.format('<ScriptCondition code="n == 1 || n == 3"/>'), n=0)
    run.tick(3, seconds=0)
    panel = show(ReplayPanel(Recording(run.finish())))
    panel.timeline.go_to(0)
    seen = []
    for _ in range(3):
        click(panel.timeline.forward)
        seen.append((panel.scene.status.outcome(3), blackboard(panel)["n"]))
    assert seen == [("S", "1"), ("F", "2"), ("S", "3")]


def test_the_timeline_marks_a_failure_where_it_happened(show, tmp_path):
    body = '<Sequence><Sleep msec="3000"/><Inverter><AlwaysFailure/></Inverter><Sleep msec="900"/>'
    panel = show(ReplayPanel(Recording(RecordedRun(tmp_path, f"{body}</Sequence>").finish())))
    track, red = panel.timeline.track, Theme(panel.palette()).colour("failure").rgb()
    image = track.grab().toImage()
    marked = [x for x in range(image.width()) if image.pixel(x, image.height() // 2 - 9) == red]
    assert [x / image.width() for x in marked] == pytest.approx([0.76] * 3, abs=0.03)


def test_a_handler_shows_the_body_suspended_and_old_results_stay_dimmed(show, tmp_path):
    panel = show(ReplayPanel(Recording(interrupted_in_second_round(tmp_path).path)))
    names = ("fetch", "release", "handle")
    assert [painted_look(panel, name) for name in names] == [
        "suspended",
        "earlier success",
        "running",
    ]
    assert panel.banner.text == "handle  ·  fetch: suspended"
    assert panel.details.toPlainText().startswith("handle")
    for index, said in ((3, "SUSPENDED"), (5, "FAILURE in an earlier round")):
        panel.scene.select(index)
        assert said in panel.details.toPlainText()
    assert [stop.mark for stop in panel.timeline.history.stops].count("failure") == 1
