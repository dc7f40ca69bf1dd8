"""The operator's buttons."""

from __future__ import annotations

import json
from functools import partial

from bt_mission.protocol.jobs import JobList
from bt_mission.ui.panel.parts import Button, row, text_field
from bt_mission.ui.panel.qt import QMenu, QToolButton, QWidget, QWidgetAction, Signal

# Each command's symbol, colour and hint, and the states in which the mission node takes it.
_COMMANDS = {
    "start": ("running", "success", "Start the mission", "idle succeeded failed aborted suspended"),
    "pause": ("paused", "paused", "Stop the robot, and keep the place", "waiting running"),
    "step": ("step", "running", "Run until one more action has ended", "paused"),
    "resume": ("resume", "running", "Go on from the pause", "paused"),
    "abort": ("aborted", "failure", "End the mission", "waiting running paused stopping"),
}


class Controls(QWidget):
    commanded = Signal(str)
    fired = Signal(str, object)
    breakpoints_edited = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self.buttons = {
            name: Button(symbol, hint, partial(self.commanded.emit, name), name.capitalize(), look)
            for name, (symbol, look, hint, _) in _COMMANDS.items()
        }
        self._names: list[str] = []
        self.breakpoints = Button(
            "breakpoint", "Nodes to pause before", None, "Breakpoints", "failure"
        )
        self.breakpoints.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.breakpoints.setMenu(self._breakpoint_menu())
        self.event_name, self.payload = text_field("Event"), text_field("Payload")
        self.payload.setToolTip("Optional: JSON, or else plain text")
        self.fire = Button("event", "Fire the event in the tree", self._fire, "Fire", "paused")
        for field in (self.event_name, self.payload):
            field.setMaximumWidth(130)
            field.returnPressed.connect(self.fire.click)
        events = (self.event_name, self.payload, self.fire)
        row(*self.buttons.values(), self.breakpoints, None, *events, into=self)
        self.offer(None, silent=False, breakpoints=[])

    def offer(
        self, state: str | None, silent: bool, breakpoints: list[str], queue: JobList | None = None
    ) -> None:
        """Abort stays on offer in silence: the robot may still hear, and may still be moving."""
        for_queue = queue and ("resume" if queue.held else "pause")
        for name, button in self.buttons.items():
            fits = name == for_queue or state in _COMMANDS[name][3].split()
            fits = fits and not (queue and name == "start")
            button.setEnabled(fits and (not silent or name == "abort"))
        self.fire.setEnabled(state in ("running", "paused") and not silent)
        self.breakpoints.setEnabled(state is not None)
        self._names = breakpoints
        self.breakpoints.setText(
            f"Breakpoints ({len(breakpoints)})" if breakpoints else "Breakpoints"
        )

    def _fire(self) -> None:
        name, text = self.event_name.text().strip(), self.payload.text().strip()
        if not name:
            self.event_name.setFocus()
            return
        try:
            payload = json.loads(text) if text else None
        except (ValueError, RecursionError):
            payload = text
        self.fired.emit(name, payload)

    def _breakpoint_menu(self) -> QMenu:
        menu = QMenu(self)
        self.breakpoint_name = text_field("Add by node name")
        self.breakpoint_name.returnPressed.connect(self._add_breakpoint)
        field = QWidgetAction(menu)
        field.setDefaultWidget(row(self.breakpoint_name, margin=4))
        menu.addAction(field)
        menu.aboutToShow.connect(self._list_breakpoints)
        return menu

    def _add_breakpoint(self) -> None:
        if name := self.breakpoint_name.text().strip():
            self.breakpoints_edited.emit([*self._names, name])
        self.breakpoint_name.clear()
        self.breakpoints.menu().close()

    def _list_breakpoints(self) -> None:
        menu = self.breakpoints.menu()
        menu.setPalette(self.palette())
        for action in menu.actions()[1:]:
            menu.removeAction(action)
            action.deleteLater()
        for name in self._names[:30]:
            others = [other for other in self._names if other != name]
            text = f"Remove {name[:60].replace('&', '&&')}"
            menu.addAction(text, partial(self.breakpoints_edited.emit, others))
        if len(self._names) > 1:
            menu.addAction("Remove all", partial(self.breakpoints_edited.emit, []))
        self.breakpoint_name.setFocus()
