"""Colours and symbols.

The colours come from the palette, so that they suit light and dark desktops alike. The symbols
are drawn, so they need no font and no icon theme.
"""

from __future__ import annotations

from functools import cache

from bt_mission.ui.panel.qt import (
    QColor,
    QIcon,
    QPainter,
    QPainterPath,
    QPalette,
    QPen,
    QPixmap,
    QPointF,
    QPolygonF,
    QRectF,
    Qt,
)

# On a light and on a dark background. Each is readable as text there.
_HUES = {
    "running": ("#0b63d6", "#5aa9ff"),
    "success": ("#187a3c", "#4cc777"),
    "failure": ("#c9222e", "#ff7b74"),
    "paused": ("#9a6200", "#eab53f"),
    "skipped": ("#7453c4", "#b59df5"),
}
_OUTCOME_LOOKS = {
    "R": "running",
    "S": "success",
    "F": "failure",
    "K": "skipped",
    "r": "suspended",
    "s": "earlier success",
    "f": "earlier failure",
    "k": "earlier skipped",
}
# These are not of the present. Each is drawn hollow and dashed, with another look's symbol.
HOLLOW_LOOKS = {
    "suspended": "paused",
    "earlier success": "success",
    "earlier failure": "failure",
    "earlier skipped": "skipped",
}
_STATE_LOOKS = {
    "running": "running",
    "waiting": "waiting",
    "stopping": "waiting",
    "paused": "paused",
    "succeeded": "success",
    "failed": "failure",
    "aborted": "aborted",
    "cancelled": "aborted",
    "suspended": "suspended",
    "silent": "silent",
}
_SHARED_HUES = {
    "waiting": "paused",
    "aborted": "paused",
    "silent": "failure",
    "asking": "skipped",
    "suspended": "paused",
}
_GRID = 16
_ICON_PIXELS = 64
# Strokes, parted by "|". Each is a line through x,y points; "fill" closes and fills it, and
# "ring" is a circle's x,y and radius.
_DRAWINGS = {
    "running": "fill 5.5,3.5 12.5,8 5.5,12.5",
    "success": "3,8.5 6.5,12 13,4.5",
    "failure": "4,4 12,12 | 12,4 4,12",
    "skipped": "3.5,4 7.5,8 3.5,12 | 9,4 13,8 9,12",
    "paused": "fill 4.5,3.5 5.5,3.5 5.5,12.5 4.5,12.5 | fill 10.5,3.5 11.5,3.5 11.5,12.5 10.5,12.5",
    "waiting": "8,2.5 8,8.5 12,11",
    "aborted": "fill 4,4 12,4 12,12 4,12",
    "silent": "8,2.5 8,9 | 8,13 8,13.2",
    "asking": "5,5 6,3 8,2.3 10,3 11,5 10,7 8,8.3 8,9.7 | 8,13 8,13.2",
    "idle": "ring 8,8,4.5",
    "step": "fill 3.5,4 9,8 3.5,12 | 12.5,3.5 12.5,12.5",
    "back": "fill 12.5,4 7,8 12.5,12 | 3.5,3.5 3.5,12.5",
    "resume": "3,3.5 3,12.5 | fill 7,4 13,8 7,12",
    "event": "fill 9,2 4.5,8.5 8,8.5 7,14 11.5,7.5 8,7.5",
    "breakpoint": "ring 8,8,1 | ring 8,8,2.2 | ring 8,8,3.6",
    "zoom in": "3,8 13,8 | 8,3 8,13",
    "zoom out": "3,8 13,8",
    "fit": "2,6 2,2 6,2 | 10,2 14,2 14,6 | 14,10 14,14 10,14 | 6,14 2,14 2,10",
    "follow": "ring 8,8,4 | 8,1 8,4 | 8,12 8,15 | 1,8 4,8 | 12,8 15,8",
    "sideways": "2,8 7,8 | 14,3 7,3 7,13 14,13 | 7,8 14,8",
    "unfold": "4,6 8,2 12,6 | 4,10 8,14 12,10",
    "fold": "4,2 8,6 12,2 | 4,14 8,10 12,14",
    "robots": "2,3.5 14,3.5 | 2,8 14,8 | 2,12.5 14,12.5",
    "dark": "ring 8,8,6 | fill 8,2 12,4 13.5,8 12,12 8,14",
}


def outcome_look(outcome: str) -> str:
    """The look of a node's letter. A look is the name of both a colour and a symbol."""
    return _OUTCOME_LOOKS.get(outcome, "idle")


def is_earlier(look: str) -> bool:
    """Whether a look is that of an earlier round's result."""
    return look.startswith("earlier ")


def state_look(state: str) -> str:
    """The look of a mission's or a job's state."""
    return _STATE_LOOKS.get(state, "idle")


class Theme:
    """The panel's colours for one palette."""

    def __init__(self, palette: QPalette) -> None:
        self.text = palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.Text)
        self.base = palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.Base)
        self.dark = self.base.lightness() < self.text.lightness()
        self.canvas = self.base if self.dark else mix(self.base, self.text, 0.025)
        self.card = mix(self.base, self.text, 0.07) if self.dark else self.base
        self.line = mix(self.base, self.text, 0.28)
        self.muted = mix(self.base, self.text, 0.64)
        self._hues = {look: QColor(pair[self.dark]) for look, pair in _HUES.items()}

    def colour(self, look: str) -> QColor:
        return self._hues.get(_SHARED_HUES.get(look, look), self.muted)

    def tint(self, look: str) -> QColor:
        """A background on which ordinary text stays readable."""
        if look == "idle":
            return self.card
        if look in HOLLOW_LOOKS:
            return mix(self.canvas, self.colour(look), 0.08 if look == "suspended" else 0.0)
        return mix(self.base, self.colour(look), 0.2 if self.dark else 0.11)


def mix(first: QColor, second: QColor, share: float) -> QColor:
    """The colour that lies `share` of the way from the first to the second."""
    pairs = zip(first.getRgb()[:3], second.getRgb()[:3], strict=True)
    return QColor(*(round(one + (other - one) * share) for one, other in pairs))


def dark_palette() -> QPalette:
    """For desktops that give Qt no dark theme."""
    palette = QPalette(QColor("#343941"), QColor("#282c32"))
    colours = {
        QPalette.ColorRole.Base: "#1b1e23",
        QPalette.ColorRole.AlternateBase: "#22262c",
        QPalette.ColorRole.Highlight: "#2f5f9e",
        QPalette.ColorRole.HighlightedText: "#ffffff",
        QPalette.ColorRole.PlaceholderText: "#8b929c",
    }
    for role, colour in colours.items():
        palette.setColor(role, QColor(colour))
    for role in (
        QPalette.ColorRole.Text,
        QPalette.ColorRole.WindowText,
        QPalette.ColorRole.ButtonText,
    ):
        palette.setColor(role, QColor("#e4e7eb"))
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#727983"))
    return palette


def draw_symbol(painter: QPainter, name: str, area: QRectF, colour: QColor) -> None:
    """Draw a named symbol into an area."""
    painter.save()
    painter.translate(area.topLeft())
    painter.scale(area.width() / _GRID, area.height() / _GRID)
    painter.setPen(
        QPen(colour, 1.7, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)
    )
    for path, filled in _strokes(name):
        painter.setBrush(colour if filled else Qt.BrushStyle.NoBrush)
        painter.drawPath(path)
    painter.restore()


def draw_badge(painter: QPainter, look: str, area: QRectF, theme: Theme) -> None:
    """A status: its symbol on a disc of its colour."""
    if look == "idle":
        draw_symbol(painter, look, area, theme.line)
        return
    if look in HOLLOW_LOOKS:
        _draw_hollow_badge(painter, HOLLOW_LOOKS[look], area, theme.colour(look))
        return
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(look))
    painter.drawEllipse(area)
    inset = area.width() * 0.16
    draw_symbol(painter, look, area.adjusted(inset, inset, -inset, -inset), theme.base)


def _draw_hollow_badge(painter: QPainter, symbol: str, area: QRectF, colour: QColor) -> None:
    edge, inset = area.width() / 28, area.width() * 0.2
    painter.setPen(QPen(colour, 2 * edge))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(area.adjusted(edge, edge, -edge, -edge))
    draw_symbol(painter, symbol, area.adjusted(inset, inset, -inset, -inset), colour)


def symbol_icon(name: str, colour: QColor, disabled: QColor) -> QIcon:
    icon = QIcon()
    for mode, shade in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Disabled, disabled)):
        pixmap, painter = _blank()
        draw_symbol(painter, name, QRectF(pixmap.rect()), shade)
        painter.end()
        icon.addPixmap(pixmap, mode)
    return icon


def badge_icon(look: str, theme: Theme) -> QIcon:
    pixmap, painter = _blank()
    draw_badge(painter, look, QRectF(pixmap.rect()).adjusted(2, 2, -2, -2), theme)
    painter.end()
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


def _blank() -> tuple[QPixmap, QPainter]:
    pixmap = QPixmap(_ICON_PIXELS, _ICON_PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    painter = QPainter(pixmap)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    return pixmap, painter


@cache
def _strokes(name: str) -> list[tuple[QPainterPath, bool]]:
    strokes = []
    for stroke in _DRAWINGS[name].split("|"):
        points = [[float(n) for n in word.split(",")] for word in stroke.split() if "," in word]
        path = QPainterPath()
        if "ring" in stroke:
            x, y, radius = points[0]
            path.addEllipse(QPointF(x, y), radius, radius)
        else:
            path.addPolygon(QPolygonF([QPointF(x, y) for x, y in points]))
        if "fill" in stroke:
            path.closeSubpath()
        strokes.append((path, "fill" in stroke))
    return strokes
