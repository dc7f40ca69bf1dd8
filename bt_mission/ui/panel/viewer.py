"""The arrangement that the live panel and the replay share, and the replay. Needs no ROS."""

from __future__ import annotations

import json
from typing import Any

from bt_mission.history.recording import Recording
from bt_mission.protocol.status import MissionStatus
from bt_mission.protocol.wire import display_text
from bt_mission.ui.panel.details import BlackboardPane, Details
from bt_mission.ui.panel.graph import ZOOM_STEP, Graph
from bt_mission.ui.panel.outline import OutlinePane
from bt_mission.ui.panel.qt import (
    QApplication,
    QKeySequence,
    QPalette,
    QSize,
    QSplitter,
    Qt,
    QWidget,
)
from bt_mission.ui.panel.scene import Scene
from bt_mission.ui.panel.theme import dark_palette, state_look
from bt_mission.ui.panel.timeline import Timeline, recorded_history
from bt_mission.ui.panel.widgets import (
    Banner,
    Button,
    Toggle,
    activity,
    column,
    duration,
    plain_label,
    row,
    shortcut,
)


class Viewer(QWidget):
    """The graph, the outline, the details and the timeline, with their settings."""

    def __init__(self, live: bool) -> None:
        super().__init__()
        self.scene = Scene()
        self.graph = Graph(self.scene)
        self.outline = OutlinePane(self.scene)
        self.details = Details(self.scene)
        self.blackboard = BlackboardPane(self.scene)
        self.timeline = Timeline(live)
        self.banner = Banner()
        self.notice = Banner()
        self.tree_name = plain_label(bold=True)
        self.tree_name.setMinimumWidth(1)
        self.situation = plain_label()
        self.situation.setMinimumWidth(1)
        self.situation.setAccessibleName("Where the robot is, and what it holds")
        self._splitters: dict[str, QSplitter] = {}

        side = self.split(
            "side", Qt.Orientation.Vertical, (self.details, 260), (self.blackboard, 380)
        )
        middle = column(self._view_bar(), self.graph)
        self.body = self.split(
            "body", Qt.Orientation.Horizontal, (self.outline, 240), (middle, 800), (side, 340)
        )
        self.setObjectName("MissionPanel")
        self.setAutoFillBackground(True)
        shortcut(QKeySequence.StandardKey.Find, self, self.outline.search.setFocus)

    def sizeHint(self) -> QSize:
        return QSize(1400, 820)

    def make_room(self) -> None:
        """Enlarge the window for a first use: Qt's and rqt's default sizes are cramped."""
        window, screen = self.window(), QApplication.primaryScreen().availableSize()
        window.resize(window.size().expandedTo(self.sizeHint().boundedTo(screen)))

    def split(self, name: str, direction: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
        """A splitter whose sizes are among the settings."""
        splitter = self._splitters[name] = QSplitter(direction)
        for part, _ in parts:
            splitter.addWidget(part)
        splitter.setSizes([size for _, size in parts])
        return splitter

    def announce(self, status: MissionStatus, prefix: str = "", aside: str = "") -> None:
        """Show a status in the banner."""
        title = prefix + status.state.capitalize()
        clock = duration(status.time) if status.run else ""
        self.banner.say(state_look(status.state), title, activity(status), aside or clock)
        self.tree_name.setText(status.tree[:80])
        self.situation.setText(status.robot.text[:200])

    def saved(self) -> str:
        """The settings, as one text: QSettings does not give values back in their types."""
        return json.dumps(self.settings())

    def restore(self, saved: object) -> None:
        """Whatever cannot be understood keeps its default."""
        try:
            settings = json.loads(saved) if isinstance(saved, str) else None
        except (ValueError, RecursionError):
            return
        if isinstance(settings, dict):
            self.apply(settings)

    def settings(self) -> dict[str, Any]:
        """What is kept from one session to the next."""
        sizes = {name: splitter.sizes() for name, splitter in self._splitters.items()}
        return {"sideways": self.sideways.isChecked(), "dark": self.dark.isChecked(), **sizes}

    def apply(self, settings: dict[str, Any]) -> None:
        """Take up what `settings` gave."""
        self.sideways.setChecked(settings.get("sideways") is True)
        self.dark.setChecked(settings.get("dark") is True)
        for name, splitter in self._splitters.items():
            sizes = settings.get(name)
            complete = isinstance(sizes, list) and len(sizes) == splitter.count()
            if complete and all(type(n) is int and 0 < n < 100_000 for n in sizes or ()):
                splitter.setSizes(sizes)

    def _view_bar(self) -> QWidget:
        scene, graph = self.scene, self.graph
        self.follow = Toggle("follow", "Keep the running node in sight", scene.follow)
        self.follow.setChecked(True)
        scene.following_changed.connect(self.follow.setChecked)
        self.sideways = Toggle("sideways", "Grow from left to right", graph.set_sideways)
        self.dark = Toggle("dark", "Dark colours, whatever the desktop's are", self._set_dark)
        return row(
            self.tree_name,
            self.situation,
            None,
            Button("zoom out", "Zoom out (-)", lambda: graph.zoom(1 / ZOOM_STEP)),
            Button("zoom in", "Zoom in (+)", lambda: graph.zoom(ZOOM_STEP)),
            Button("fit", "Show the whole tree (0)", graph.fit),
            Button("fold", "Fold all", lambda: scene.fold_all(True)),
            Button("unfold", "Unfold all", lambda: scene.fold_all(False)),
            self.follow,
            self.sideways,
            self.dark,
        )

    def _set_dark(self, dark: bool) -> None:
        self.setPalette(dark_palette() if dark else QPalette())


class ReplayPanel(Viewer):
    """The panel for a journal. It opens at the run's end, where a failure is explained."""

    def __init__(self, recording: Recording) -> None:
        super().__init__(live=False)
        column(self.banner, self.notice, self.body, self.timeline, into=self, margin=6)
        self.layout().setStretchFactor(self.body, 1)
        self.setWindowTitle(f"Replay of {display_text(recording.path.name)}")
        is_suspended = recording.ending.state == "suspended" and not recording.damaged
        heading = ("suspended", "Resumable") if is_suspended else ("waiting", "Incomplete")
        self.notice.say(*heading, " ".join(recording.notes))
        self.notice.setVisible(bool(recording.notes))
        self.timeline.moved.connect(self._show_position)
        self.timeline.set_history(recorded_history(recording))
        self.timeline.track.setFocus()

    def _show_position(self) -> None:
        moment = self.timeline.history.stop_at(self.timeline.position or 0).moment()
        self.scene.show(moment)
        self.announce(self.scene.status)
