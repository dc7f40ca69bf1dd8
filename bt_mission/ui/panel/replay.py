"""A journal in the panel. Needs no ROS."""

from __future__ import annotations

from bt_mission.history.recording import Recording
from bt_mission.protocol.wire import display_text
from bt_mission.ui.panel.history import recorded_history
from bt_mission.ui.panel.parts import column
from bt_mission.ui.panel.viewer import Viewer


class ReplayPanel(Viewer):
    """Opens at the run's end, which is where a failure is explained."""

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
