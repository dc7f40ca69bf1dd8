"""The panel for running missions."""

from __future__ import annotations

import time
from functools import partial
from typing import Any, NamedTuple

from rclpy.context import Context

from bt_mission.client.breakpoints import Breakpoints
from bt_mission.client.connection import Connection, NoReply
from bt_mission.client.robot import Robot, Robots
from bt_mission.protocol.requests import Reply
from bt_mission.protocol.status import MissionStatus
from bt_mission.protocol.wire import display_text
from bt_mission.ui.panel.controls import Controls, Overview, Questions
from bt_mission.ui.panel.jobs import JobsPane
from bt_mission.ui.panel.qt import QComboBox, QEvent, QSignalBlocker, Qt, QTimer
from bt_mission.ui.panel.timeline import LiveHistory, Moment
from bt_mission.ui.panel.viewer import Viewer
from bt_mission.ui.panel.widgets import Button, StatusText, Toggle, column, plain_label, row

_POLL_MILLISECONDS, _NOTICE_MILLISECONDS = 15, 5000
_DISCOVERY_SECONDS = 0.5
_LEAST_WIDTH, _ROOM_FOR_FIELDS = 580, 120
_NO_ROBOT = "No mission node has been found.\nIs one running, and with this ROS_DOMAIN_ID?"
_NO_TREE = "No mission has been started yet."


class _Followed(NamedTuple):
    """What the panel keeps for each robot."""

    history: LiveHistory
    breakpoints: Breakpoints


class LivePanel(Viewer):
    """The panel for running missions.

    It shows `namespace`, or the one that it runs in, or else the robot that was last picked.
    """

    def __init__(self, context: Context, namespace: str | None = None) -> None:
        super().__init__(live=True)
        self.robot: Robot | None = None
        self._followed: dict[str, _Followed] = {}
        self._remembered = ""
        # Whether the robot, and the overview's being open, were asked for rather than guessed.
        self._robot_chosen = self._overview_chosen = False
        self._shown: object = None
        self._past = Moment()
        # rqt spins its own node on a pool of threads. This one's callbacks run on Qt's thread.
        self._connection = Connection("bt_mission_panel", context)
        self._robots = Robots(self._connection, self._take_message)
        self._discovered_at = 0.0
        self._poller = QTimer(self, timerType=Qt.TimerType.PreciseTimer, timeout=self._serve)
        self._poller.start(_POLL_MILLISECONDS)
        self._notice_timer = QTimer(self, singleShot=True, timeout=self.notice.hide)
        self._build()
        self._wire()
        own_namespace = self._connection.node.get_namespace()
        if namespace is not None or own_namespace != "/":
            self.pick(namespace or own_namespace)
        self._refresh()

    def pick(self, namespace: str) -> None:
        """Turn to a robot, and stay with it."""
        self._robot_chosen = True
        robot = self._robots.follow(namespace)
        self._switch_to(robot)
        self._remembered = robot.namespace
        self._refresh()

    def shut_down(self) -> None:
        """Leave the ROS graph."""
        if self._poller.isActive():
            self._poller.stop()
            self._connection.close()

    def settings(self) -> dict[str, Any]:
        return {**super().settings(), "robot": self._remembered}

    def apply(self, settings: dict[str, Any]) -> None:
        super().apply(settings)
        if not self._robot_chosen and isinstance(settings.get("robot"), str):
            self._remembered = settings["robot"]

    def resizeEvent(self, _: QEvent) -> None:
        self._show_captions(self.width() >= self._width_with_captions)

    def _show_captions(self, shown: bool) -> None:
        """In a narrow dock the buttons keep only their symbols."""
        for button in (self.all_robots, *self.controls.findChildren(Button)):
            button.setToolButtonStyle(
                Qt.ToolButtonStyle.ToolButtonTextBesideIcon
                if shown
                else Qt.ToolButtonStyle.ToolButtonIconOnly
            )

    def _build(self) -> None:
        self.controls = Controls()
        self.overview = Overview()
        self.picker = QComboBox(toolTip="The robot's namespace", accessibleName="Robot")
        self.picker.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.picker.setMinimumContentsLength(8)
        self.all_robots = Toggle(
            "robots", "One line for each robot", self.overview.setVisible, "Robots"
        )
        self.questions, self.jobs = Questions(), JobsPane()
        self.alerts = StatusText()
        self.alerts.setAccessibleName("Alerts")
        tree = column(self.banner, self.alerts, self.questions, self.body, self.timeline)
        tree.layout().setStretchFactor(self.body, 1)
        robot = self.split("jobs", Qt.Orientation.Vertical, (tree, 500), (self.jobs, 270))
        robot.setCollapsible(0, False)
        halves = self.split("overview", Qt.Orientation.Vertical, (self.overview, 130), (robot, 700))
        halves.setStretchFactor(1, 1)
        top = row(plain_label("Robot"), self.picker, self.all_robots, self.controls)
        top.layout().insertSpacing(3, 14)
        self._width_with_captions = top.minimumSizeHint().width() + _ROOM_FOR_FIELDS
        top.setMinimumWidth(_LEAST_WIDTH)
        column(top, halves, self.notice, into=self, margin=6)
        self.layout().setStretchFactor(halves, 1)
        self.overview.hide()
        self.notice.hide()
        self.scene.can_break = True
        self.setWindowTitle("Mission")

    def _wire(self) -> None:
        self.timeline.moved.connect(self._look_back)
        self.picker.currentTextChanged.connect(self.pick)
        self.overview.picked.connect(self.pick)
        self.all_robots.clicked.connect(self._choose_overview)
        self.controls.commanded.connect(self._control)
        self.controls.fired.connect(self._fire)
        self.questions.answered.connect(lambda fields: self._ask("answer", fields))
        self.jobs.cancelled.connect(lambda job: self._ask("cancel", {"id": job}))
        self.controls.breakpoints_edited.connect(self._replace_breakpoints)
        self.scene.breakpoint_toggled.connect(self._toggle_breakpoint)

    def _serve(self) -> None:
        """Take the messages that have come. Twice a second, also notice new and silent robots."""
        try:
            is_outdated = self._connection.serve()
            if time.monotonic() - self._discovered_at >= _DISCOVERY_SECONDS:
                self._discovered_at, is_outdated = time.monotonic(), True
                self._robots.discover()
            if is_outdated:
                self._refresh()
        except Exception:
            # At Ctrl-C, rclpy shuts rqt's context down from another thread, and rqt's own
            # handler may close the panel between any two lines.
            if self._poller.isActive() and self._connection.node.context.ok():
                raise

    def _about(self, robot: Robot) -> _Followed:
        if robot.namespace not in self._followed:
            self._followed[robot.namespace] = _Followed(LiveHistory(), Breakpoints(robot))
        return self._followed[robot.namespace]

    def _take_message(self, robot: Robot) -> None:
        history, breakpoints = self._about(robot)
        history.record(_present(robot))
        breakpoints.adopt()

    def _switch_to(self, robot: Robot) -> None:
        if robot is not self.robot:
            if self.robot is not None:
                self.robot.watch_values(False)
            self.robot = robot
            robot.watch_values()
            self.notice.hide()
            self.timeline.set_history(self._about(robot).history)

    def _choose_overview(self) -> None:
        self._overview_chosen = True

    def _look_back(self) -> None:
        """The moment is held here, as the history may drop it while it is being looked at."""
        if self.timeline.position is not None:
            self._past = self.timeline.history.stop_at(self.timeline.position).moment()
        self._refresh()

    def _refresh(self) -> None:
        self._list_robots()
        self.timeline.refresh()
        robot = self.robot
        if robot is None:
            self.graph.placeholder = _NO_ROBOT
            self.banner.say("idle", "No robot", "Looking for mission nodes")
            return
        breakpoints = self._about(robot).breakpoints
        state = robot.status.state if robot.status else None
        self.controls.offer(state, robot.silent, breakpoints.names, robot.queue)
        self.questions.show_questions(robot.status or MissionStatus(""), robot.summary.questions)
        self.alerts.say("failure", "\n".join(robot.summary.alerts_beside_queue))
        self.jobs.show_robot(robot)
        # A form that is being filled in must stay with its robot.
        self._robot_chosen |= self.jobs.isAncestorOf(self.focusWidget())
        moment = _present(robot) if self.timeline.position is None else self._past
        self.graph.placeholder = _NO_TREE if state else _NO_ROBOT
        stale = robot.summary.state == "silent" and self.timeline.position is None
        shown = moment, breakpoints.names, stale
        if shown != self._shown:
            self._shown = shown
            nodes = moment.outline.nodes if moment.outline else ()
            self.scene.show(moment, breakpoints.within(nodes), stale)
        self._describe(robot, moment)

    def _describe(self, robot: Robot, moment: Moment) -> None:
        if moment.status is not None and robot.summary.state != "silent":
            prefix = "" if self.timeline.position is None else "Earlier: "
            self.announce(moment.status, prefix, "Its node has gone silent" if robot.silent else "")
            return
        self.tree_name.setText(moment.status.tree[:80] if moment.status else "")
        self.situation.setText(moment.status.robot.text[:200] if moment.status else "")
        if robot.status is None and robot.malformed:
            self.banner.say("silent", "Unreadable", f"{robot.namespace}: {robot.summary.activity}")
            return
        if not robot.silent:
            self.banner.say("waiting", "Connecting", f"Waiting for word from {robot.namespace}")
            return
        text = f"Nothing heard from {robot.namespace} for {robot.quiet_seconds:.0f} s."
        if (last := robot.status) is not None:
            report = f"{last.state}, {last.message}" if last.message else last.state
            text += f" Its last report: {report}."
            if last.state in ("running", "stopping"):
                text += " The robot may still be moving."
        self.banner.say("silent", "Silent", text)

    def _list_robots(self) -> None:
        robots = self._robots.by_name
        if robots and not self._robot_chosen:
            first = self.robot or next(iter(robots.values()))
            self._switch_to(robots.get(self._remembered, first))
        current = self.robot.namespace if self.robot else ""
        with QSignalBlocker(self.picker):
            if self.picker.count() != len(robots):
                self.picker.clear()
                self.picker.addItems(list(robots))
            self.picker.setCurrentText(current)
        self.all_robots.setText(f"Robots ({len(robots)})")
        if len(robots) > 1 and not self._overview_chosen:
            self.all_robots.setChecked(True)
        if self.all_robots.isChecked():
            self.overview.show_robots((robot.summary for robot in robots.values()), current)

    def _control(self, command: str) -> None:
        self.timeline.go_to_end()
        self._ask(command, {})

    def _ask(self, command: str, fields: dict[str, Any]) -> None:
        if (robot := self._take_charge()) is not None:
            robot.ask(command, fields, partial(self._show_reply, robot, command))

    def _fire(self, event: str, payload: Any) -> None:
        if (robot := self._take_charge()) is not None:
            name = f"the event '{display_text(event)}'"
            show = partial(self._show_reply, robot, f"fire {name}", success=f"A node took {name}")
            robot.ask("event", {"event": event, "payload": payload}, show)

    def _toggle_breakpoint(self, index: int) -> None:
        if self.robot is not None:
            breakpoints = self._about(self.robot).breakpoints
            self._replace_breakpoints(breakpoints.toggled(self.scene.nodes, index))

    def _replace_breakpoints(self, names: list[str]) -> None:
        if (robot := self._take_charge()) is not None:
            show = partial(self._show_reply, robot, "set the breakpoints")
            self._about(robot).breakpoints.replace(names, show)
            self._refresh()

    def _take_charge(self) -> Robot | None:
        """Once the user has acted on a robot, the panel never turns to another by itself."""
        self._robot_chosen |= self.robot is not None
        self.notice.hide()
        return self.robot

    def _show_reply(self, robot: Robot, action: str, reply: Reply, success: str = "") -> None:
        """Say that a request failed, or that it succeeded if there is a text for that."""
        name = robot.namespace.rstrip("/")
        if not reply.ok:
            text = f"Cannot {action}: {reply.error}"
            if isinstance(reply, NoReply) and reply.sent:
                text += ". It may have been carried out"
            self.notice.say("failure", "Not done", text, name)
            self.notice.show()
            # A refusal stays until the next request, so that it cannot be missed.
            self._notice_timer.stop()
        elif success:
            self.notice.say("success", "Done", success, name)
            self.notice.show()
            self._notice_timer.start(_NOTICE_MILLISECONDS)


def _present(robot: Robot) -> Moment:
    return Moment(robot.outline, robot.status, robot.values)
