"""The panel as an rqt plugin."""

from __future__ import annotations

from typing import Any

from rqt_gui_py.plugin import Plugin

from bt_mission.ui.panel.live import LivePanel
from bt_mission.ui.panel.qt import QTimer

_SETTINGS_KEY = "panel"


class MissionPlugin(Plugin):
    """The plugin that rqt loads. Its methods are those that rqt calls."""

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self.setObjectName("MissionPlugin")
        self.panel = LivePanel(context.node.context)
        if context.serial_number() > 1:
            self.panel.setWindowTitle(f"{self.panel.windowTitle()} ({context.serial_number()})")
        context.add_widget(self.panel)

    def shutdown_plugin(self) -> None:
        self.panel.shut_down()

    def save_settings(self, plugin_settings: Any, instance_settings: Any) -> None:
        instance_settings.set_value(_SETTINGS_KEY, self.panel.saved())

    def restore_settings(self, plugin_settings: Any, instance_settings: Any) -> None:
        self.panel.restore(instance_settings.value(_SETTINGS_KEY))
        if not instance_settings.contains(_SETTINGS_KEY):
            # rqt sizes its window after this call.
            QTimer.singleShot(0, self.panel.make_room)
