"""A line that says how things stand."""

from __future__ import annotations

from bt_mission.history.transcript import state_message
from bt_mission.protocol.status import MissionStatus
from bt_mission.ui.panel.parts import tooltip
from bt_mission.ui.panel.qt import (
    QEvent,
    QFont,
    QLabel,
    QPainter,
    QPalette,
    QRectF,
    QSizePolicy,
    Qt,
    QWidget,
    text_flags,
)
from bt_mission.ui.panel.symbols import draw_badge
from bt_mission.ui.panel.theme import Theme, mix

_VERDICT_LINES, _VERDICT_LETTERS = 3, 400


def activity(status: MissionStatus) -> str:
    """What the mission is doing, or why it is not."""
    leaves = (
        f"{leaf.name}: {leaf.message}" if leaf.message else leaf.name for leaf in status.leaves
    )
    return state_message(status.state, status.message) or "  ·  ".join(leaves)


class Banner(QWidget):
    """Of fixed height, so that nothing moves under the pointer. The tooltip has all the text."""

    def __init__(self) -> None:
        super().__init__()
        self.look, self.title, self.text, self.aside = "idle", "", "", ""
        self.setFixedHeight(self.fontMetrics().height() + 16)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def say(self, look: str, title: str, text: str = "", aside: str = "") -> None:
        if (look, title, text, aside) != (self.look, self.title, self.text, self.aside):
            self.look, self.title, self.text, self.aside = look, title, text, aside
            self.setToolTip(tooltip(text) if text else "")
            self.setAccessibleName(f"{title} {text}")
            self.update()

    def paintEvent(self, _: QEvent) -> None:
        theme, painter = Theme(self.palette()), QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        area = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        painter.setPen(mix(theme.base, theme.colour(self.look), 0.5))
        painter.setBrush(theme.tint(self.look))
        painter.drawRoundedRect(area, 4, 4)
        draw_badge(painter, self.look, QRectF(9, area.center().y() - 9, 18, 18), theme)

        area.adjust(35, 0, -10, 0)
        bold = QFont(self.font())
        bold.setBold(True)
        painter.setFont(bold)
        painter.setPen(theme.colour(self.look))
        area.adjust(
            _write(painter, area, self.title, Qt.AlignmentFlag.AlignLeft, 0.4) + 12, 0, 0, 0
        )
        painter.setFont(self.font())
        painter.setPen(theme.muted)
        area.adjust(
            0, 0, -_write(painter, area, self.aside, Qt.AlignmentFlag.AlignRight, 0.4) - 12, 0
        )
        painter.setPen(theme.text)
        _write(painter, area, self.text, Qt.AlignmentFlag.AlignLeft, 1.0)
        painter.end()


def _write(painter: QPainter, area: QRectF, text: str, side: Qt.AlignmentFlag, share: float) -> int:
    """Take at most a share of the area, and return the width that was taken."""
    metrics = painter.fontMetrics()
    shown = metrics.elidedText(text[:1000], Qt.TextElideMode.ElideMiddle, int(area.width() * share))
    painter.drawText(area, text_flags(side, Qt.AlignmentFlag.AlignVCenter), shown)
    return int(metrics.horizontalAdvance(shown))


class Verdict(QLabel):
    """Text in a look's colour, of a few lines at most. The tooltip has all of it."""

    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setMinimumWidth(1)
        self._look = "idle"
        self.hide()

    def say(self, look: str, text: str) -> None:
        """Without text it is hidden."""
        shown = "\n".join(text.split("\n")[:_VERDICT_LINES])[:_VERDICT_LETTERS]
        self._look = look
        self.setText(shown if shown == text else f"{shown} …")
        self.setToolTip(tooltip(text))
        self.setVisible(bool(text))
        self._colour()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._colour()
        super().changeEvent(event)

    def _colour(self) -> None:
        colour = Theme(self.palette()).colour(self._look)
        if colour != self.palette().color(QPalette.ColorRole.WindowText):
            own = QPalette()
            own.setColor(QPalette.ColorRole.WindowText, colour)
            self.setPalette(own)
