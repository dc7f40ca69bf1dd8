"""Status symbols and button icons. They are drawn, so they need no font and no icon theme."""

from __future__ import annotations

from functools import cache

from bt_mission.ui.panel.qt import (
    QColor,
    QIcon,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
    QPointF,
    QPolygonF,
    QRectF,
    Qt,
)
from bt_mission.ui.panel.theme import HOLLOW_LOOKS, Theme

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


def draw_symbol(painter: QPainter, name: str, area: QRectF, colour: QColor) -> None:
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
