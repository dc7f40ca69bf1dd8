"""The panel's buttons against a real mission node, over DDS."""

import signal

from bt_mission.client.robot import SILENCE_SECONDS
from bt_mission.ui.panel.qt import QPoint, Qt
from support.panel import (
    QTest,
    blackboard,
    click,
    click_node,
    enter,
    index_of,
    listed,
    offered,
    painted_look,
    press,
    until,
    until_banner,
)

ERRAND = """<Sequence name="errand">
<Script name="plan" code="room := 'kitchen'"/>
<Script name="pack" code="bags := 2"/>
<OnEvent event="arrived" mode="transfer" payload="{floor}">
  <Wait name="drive" wait_duration="1000"/>
  <SubTree ID="Enter" where="{room}" door="shut"/>
</OnEvent>
</Sequence>"""
ENTER = """<BehaviorTree ID="Enter"><Sequence>
<SaySomething name="greet" message="{where}"/><SaySomething name="report" message="{door}"/>
<ScriptCondition name="door is open" code="door == 'open'"/>
</Sequence></BehaviorTree>"""


def fire(panel, event, payload=""):
    enter(panel.controls.event_name, event)
    enter(panel.controls.payload, payload)
    click(panel.controls.fire)


def toggle_breakpoint(panel, name):
    click_node(panel, name)
    QTest.keyClick(panel.graph, Qt.Key.Key_F9)


def test_start_pause_resume_and_abort(panel, write_tree, start_node, monkeypatch):
    assert panel.banner.title == "No robot"
    assert offered(panel) == []
    write_tree(ERRAND, ENTER)
    node = start_node(autostart="false")
    until_banner(panel, "Idle")
    assert offered(panel) == ["start"]

    press(panel, "start")
    until_banner(panel, "Running", "drive")
    looks = [painted_look(panel, name) for name in ("pack", "drive", "greet")]
    assert looks == ["success", "running", "idle"]
    assert offered(panel) == ["pause", "abort"]
    until(lambda: blackboard(panel).get("room") == "'kitchen'", "the blackboard")
    assert all(age.endswith(" s") for _, _, age in listed(panel.blackboard.table))

    press(panel, "pause")
    until_banner(panel, "Paused")
    assert offered(panel) == ["step", "resume", "abort"]
    press(panel, "resume")
    until_banner(panel, "Running", "drive")
    press(panel, "abort")
    until_banner(panel, "Aborted", "on request")
    assert painted_look(panel, "drive") == "idle"
    node.wait_for_line("Mission aborted")

    # A result stands when its node leaves, as that of `run` always does.
    node.send_signal(signal.SIGKILL)
    monkeypatch.setattr("bt_mission.client.robot.SILENCE_SECONDS", 0)
    click(panel.all_robots)
    until(lambda: "gone silent" in panel.banner.aside and listed(panel.overview), "the silence")
    assert (panel.banner.title, offered(panel)) == ("Aborted", [])
    _, state, _, _, doing, _ = listed(panel.overview)[0]
    assert state == "aborted" and doing.startswith("nothing heard") and doing.endswith("on request")


def test_an_event_leads_to_a_failure_that_is_explained(panel, write_tree, start_node):
    write_tree(ERRAND, ENTER)
    start_node()
    until_banner(panel, "Running", "drive")
    fire(panel, "arived")
    until(panel.notice.isVisible, "the refusal")
    assert panel.notice.title == "Not done" and "'arrived'" in panel.notice.text
    fire(panel, "arrived", "3")
    until(lambda: panel.notice.title == "Done" and "A node took" in panel.notice.text)
    until_banner(panel, "Failed", "door is open")
    assert painted_look(panel, "door is open") == "failure"
    details = panel.details.toPlainText()
    for fact in ("FAILURE", "\"door == 'open'\" is false", "'shut'", "tree.xml:12"):
        assert fact in details
    until(lambda: blackboard(panel).get("floor") == "3", "the payload")
    for name, port in (("greet", "{where} = 'kitchen'"), ("report", "{door} = 'shut'")):
        click_node(panel, name)
        assert port in panel.details.toPlainText()

    track = panel.timeline.track
    drive = next(stop for stop in panel.timeline.history.stops if stop.state == "running")
    QTest.mouseClick(track, Qt.MouseButton.LeftButton, pos=QPoint(0, 15))
    assert panel.banner.title.startswith("Earlier")
    while panel.timeline.history.stop_at(panel.timeline.position) is not drive:
        click(panel.timeline.forward)
    assert panel.banner.title == "Earlier: Running"
    assert painted_look(panel, "door is open") == "idle"
    assert offered(panel) == ["start"]
    click(panel.timeline.present)
    assert panel.banner.title == "Failed"


def test_it_follows_missions_and_restarts_and_breakpoints_hold_from_the_first_tick(
    panel, write_tree, start_node, monkeypatch
):
    write_tree(ERRAND, ENTER)
    node = start_node(autostart="false")
    until_banner(panel, "Idle")
    enter(panel.controls.breakpoint_name, "plan")
    QTest.keyClick(panel.controls.breakpoint_name, Qt.Key.Key_Return)
    press(panel, "start")
    until_banner(panel, "Paused", "before Script 'plan'")
    assert painted_look(panel, "plan") == "paused"
    press(panel, "step")
    until_banner(panel, "Paused", "before Script 'pack'")
    assert painted_look(panel, "plan") == "success"

    toggle_breakpoint(panel, "plan")
    toggle_breakpoint(panel, "drive")
    wanted = {index_of(panel, "drive")}
    until(lambda: panel.scene.status.breakpoints == wanted, "the node to take the breakpoint")
    press(panel, "abort")
    until_banner(panel, "Aborted")
    assert panel.scene.breakpoints == wanted

    write_tree('<Sequence name="other"><Wait name="drive" wait_duration="1000"/></Sequence>')
    press(panel, "start")
    until_banner(panel, "Paused", "before Wait 'drive'")
    assert listed(panel.outline.list) == [("other",), ("drive",)]
    press(panel, "resume")
    until_banner(panel, "Running", "drive")

    node.send_signal(signal.SIGKILL)
    monkeypatch.setattr("bt_mission.client.robot.SILENCE_SECONDS", SILENCE_SECONDS)
    until_banner(panel, "Silent", "The robot may still be moving")
    assert offered(panel) == ["abort"]
    start_node(autostart="false")
    until_banner(panel, "Idle")
    press(panel, "start")
    until_banner(panel, "Paused", "before Wait 'drive'")


def test_a_breakpoint_that_another_removed_does_not_come_back(open_panel, write_tree, start_node):
    write_tree(ERRAND, ENTER)
    node = start_node()
    mine, other = open_panel(), open_panel()
    for panel in (mine, other):
        until_banner(panel, "Running", "drive")
    for panel, count in ((mine, 1), (other, 0)):
        panel.scene.breakpoint_toggled.emit(index_of(panel, "plan"))
        until(lambda n=count: all(len(p.scene.status.breakpoints) == n for p in (mine, other)))
    node.stop()
    start_node(autostart="false")
    until_banner(mine, "Idle")
    press(mine, "start")
    until_banner(mine, "Running", "drive")


def test_a_refused_start_says_why(panel, write_tree, start_node):
    write_tree("<Sequense/>")
    start_node(autostart="false")
    press(panel, "start")
    until(panel.notice.isVisible, "the refusal")
    assert "tree.xml:2" in panel.notice.text
    assert "Did you mean 'Sequence'?" in panel.notice.text


def test_a_frozen_panel_does_not_hold_the_mission_up(panel, write_tree, start_node):
    busy = '<Repeat num_cycles="300"><Wait wait_duration="0.001"/></Repeat>'
    write_tree(f'<Sequence><Wait name="before" wait_duration="0"/>{busy}</Sequence>')
    node = start_node(breakpoints="before", tick_rate=200)
    until_banner(panel, "Paused")
    press(panel, "resume")
    until(lambda: "Mission resumed" in node.output, "the node to resume")
    node.wait_for_line("Mission succeeded")  # Qt does not run meanwhile.
    until_banner(panel, "Succeeded")


def test_the_overview_lists_every_robot_and_buttons_act_on_the_picked_one(
    panel, open_panel, write_tree, start_node
):
    def states():
        return [(row[0], row[1], row[4]) for row in listed(panel.overview)]

    write_tree(ERRAND, ENTER)
    start_node("--robots", "robot10,robot2")
    running = [(name, "running", "Wait 'drive'") for name in ("/robot2", "/robot10")]
    until(lambda: states() == running, states)
    assert panel.overview.isVisible()
    second = panel.overview.visualItemRect(panel.overview.topLevelItem(1)).center()
    QTest.mouseClick(panel.overview.viewport(), Qt.MouseButton.LeftButton, pos=second)
    assert panel.picker.currentText() == "/robot10"
    press(panel, "abort")
    until(lambda: states() == [running[0], ("/robot10", "aborted", "on request")], states)

    reopened = open_panel()
    reopened.restore(panel.saved())
    until_banner(reopened, "Aborted")
    QTest.keyClick(reopened.picker, Qt.Key.Key_Up)
    until_banner(reopened, "Running", "drive")
