"""The panel's queue, form and questions against a real `serve`, over DDS."""

import signal

import pytest

from bt_mission.client import connection
from bt_mission.client import robot as live
from bt_mission.protocol.jobs import Job, JobList
from bt_mission.protocol.status import MissionStatus, RobotStatus
from bt_mission.ui.panel.jobs import JobsPane
from bt_mission.ui.panel.qt import QApplication, QEvent, QMouseEvent, QPointF, Qt
from support.frames import Broadcaster
from support.panel import QTest, click, enter, listed, offered, press, until, until_banner

ASK = '<Ask question="Has {to} taken it?" choices="yes;no &amp; never" '
ASK += 'answer="{taken}" timeout="3000"/>'
TREES = {
    "Deliver": f'<Sequence>{ASK}<Sleep msec="{{rest}}"/></Sequence>',
    "Nothing": "<AlwaysSuccess/>",
}
MODEL = """<SubTree ID="Deliver"><input_port name="to">Where it goes</input_port>
<input_port name="rest" default="0"/><output_port name="taken"/></SubTree>"""
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def form(panel, serving, monkeypatch):
    monkeypatch.setattr(connection, "ANSWER_SECONDS", 60.0)
    serving.write(TREES, MODEL)
    serving.configure(places={"lab": "1;0", "ward": "2;0"})
    serving.start()
    until(lambda: panel.jobs.form and panel.jobs.form.inputs.fields, "the form")
    return panel.jobs.form


def submit(form, verdict="Accepted", **inputs):
    for name, text in inputs.items():
        enter(form.inputs.fields[name], text)
    click(form.submit)
    until(lambda: form.verdict.text().startswith(verdict), form.verdict.text)
    return form.verdict.text()


def until_jobs(panel, *wanted):
    def rows():
        return tuple((row[1], row[4]) for row in listed(panel.jobs.table))

    until(lambda: rows() == wanted, rows)


def question(panel, text):
    shown = panel.questions.shown.values
    return until(lambda: next((q for q in shown() if text in q.banner.text), None), text)


def end_a_double_click(button):
    at, plain = QPointF(button.rect().center()), Qt.KeyboardModifier.NoModifier
    for kind in (QEvent.Type.MouseButtonDblClick, QEvent.Type.MouseButtonRelease):
        QApplication.sendEvent(button, QMouseEvent(kind, at, at, LEFT, LEFT, plain))


def test_jobs_are_submitted_answered_and_cancelled(panel, form, serving):
    fields = form.inputs.fields
    assert [each.placeholderText() for each in fields.values()] == ["required", "default: 0"]
    assert "'to'" in submit(form, "Refused")
    assert "'rest'" in submit(form, "Refused", to="lab", rest="soon")
    assert form.inputs.texts == {"to": "lab", "rest": "soon"}
    submit(form, rest="")
    end_a_double_click(form.submit)
    fields["to"].parent().setCurrentIndex(1)
    submit(form)
    until_jobs(panel, ("running", "to=lab"), ("queued", "to=ward"))
    assert len(serving.client.jobs()) == 2

    table = panel.jobs.table
    QTest.mouseClick(
        table.viewport(), LEFT, pos=table.visualItemRect(table.topLevelItem(1)).center()
    )
    form.priority.setValue(5)
    form.preempt.setChecked(True)
    urgent = submit(form, to="007").split()[-1]
    asked = question(panel, "Has 007 taken it?")
    assert asked.banner.aside.endswith("min left")
    until(lambda: listed(table)[-1][4] == "to=ward" and len(listed(table)) == 3)
    # The selected job has moved down meanwhile.
    click(panel.jobs.cancel)
    click(asked.buttons["no & never"])
    question(panel, "Has lab taken it?")
    assert serving.client.job(urgent).outputs == {"taken": "no & never"}
    assert [job.state for job in serving.client.jobs()] == ["running", "cancelled", "succeeded"]


def test_an_idle_queue_is_held_and_an_edit_keeps_what_was_typed(panel, form, serving):
    assert offered(panel) == ["pause"]
    press(panel, "pause")
    until(lambda: offered(panel) == ["resume"] and panel.jobs.held.isVisible(), "the hold")
    submit(form, to="lab")
    until_jobs(panel, ("queued", "to=lab"))
    press(panel, "resume")
    until_jobs(panel, ("running", "to=lab"))
    assert not panel.jobs.held.isVisible()

    serving.write({"Added": "<Sequense/>"}, name="more.xml")
    until(lambda: "more.xml:2" in panel.jobs.problems.text(), "the broken edit")
    serving.write({"Added": "<AlwaysSuccess/>"}, name="more.xml")
    until(lambda: form.mission.count() == 3 and not panel.jobs.problems.isVisible(), "the edit")
    assert (form.mission.currentText(), form.inputs.texts["to"]) == ("Deliver", "lab")


def test_an_unconfirmed_job_runs_once_and_a_dead_robot_shows_no_queue(
    panel, form, serving, monkeypatch
):
    serving.process.send_signal(signal.SIGSTOP)
    monkeypatch.setattr(connection, "ANSWER_SECONDS", 0.2)
    submit(form, "Not confirmed", to="lab")
    monkeypatch.setattr(connection, "ANSWER_SECONDS", 60.0)
    serving.process.send_signal(signal.SIGCONT)
    question(panel, "lab")
    submit(form)
    assert len(serving.client.jobs()) == 1

    serving.stop(signal.SIGKILL)
    monkeypatch.setattr(live, "SILENCE_SECONDS", 0)
    until_banner(panel, "Silent")
    assert not (listed(panel.jobs.table) or panel.questions.isVisible() or form.submit.isEnabled())
    assert form.inputs.texts["to"] == "lab"


def test_each_question_of_a_plain_run_is_answered(panel, write_tree, start_node):
    write_tree('<Parallel><Ask question="Tea?"/><Ask question="Cake?"/></Parallel>')
    start_node()
    click(question(panel, "Cake?").buttons["no"])
    until(lambda: len(panel.questions.shown) == 1, "one question to be left")
    assert not panel.jobs.isVisible()
    click(question(panel, "Tea?").buttons["yes"])
    until_banner(panel, "Succeeded")
    assert not panel.questions.isVisible()


def test_the_panel_says_where_the_robot_is_and_what_it_holds(panel):
    robot = RobotStatus("", "driving back to ward", "a load from 'shelf'")
    panel.announce(MissionStatus("running", robot=robot))
    assert panel.situation.text() == "driving back to ward, with a load from 'shelf'"


def test_a_generated_id_and_two_inputs_fit_their_columns(show):
    job = Job("3f9c1e07ab52d6c4", "Deliver", "queued", inputs={"item": "medicine", "to": "theatre"})
    pane = show(JobsPane())
    pane._show_queue(JobList({"queued": 1}, (job,)))
    for place in (0, 4):
        assert pane.table.sizeHintForColumn(place) <= pane.table.columnWidth(place)


def test_an_alert_is_shown_for_as_long_as_it_lasts(panel, form, robot):
    base = Broadcaster(robot)
    until(base.publisher.get_subscription_count)
    sent = base.sent
    until(lambda: base.sent > sent + 25)
    robot.call(base.timer.cancel)
    until(lambda: panel.alerts.text().startswith("The robot's base is silent"))
    robot.call(base.timer.reset)
    until(panel.alerts.isHidden)
