"""The tree as cards and lines, in coordinates of its own. Only what is in sight is drawn."""

from __future__ import annotations

from typing import NamedTuple

from bt_mission.analysis.layout import LEVEL_GAP, Box, arrange, route
from bt_mission.protocol.outline import NodeInfo
from bt_mission.ui.panel.qt import (
    QColor,
    QFont,
    QFontMetricsF,
    QLineF,
    QPainter,
    QPen,
    QPointF,
    QPolygonF,
    QRectF,
    Qt,
    text_flags,
)
from bt_mission.ui.panel.scene import Scene
from bt_mission.ui.panel.theme import HOLLOW_LOOKS, Theme, draw_badge, is_earlier, mix

_HEIGHT = 42.0
_MAX_TEXT_WIDTH = 170.0
_TEXT_LEFT, _TEXT_RIGHT = 32.0, 10.0
_CORNERS = {"Condition": _HEIGHT / 2, "Action": 9.0}
# Below this scale text cannot be read, and a card is a patch of its status's colour.
_LEGIBLE_SCALE = 0.35
_STANDING_OUT = ("running", "failure", "paused", "suspended")


class _Caption(NamedTuple):
    """The text of a node's card, and the width that the card needs."""

    title: str
    subtitle: str
    width: float


class Picture:
    """A tree's cards and the lines between them."""

    def __init__(self, scene: Scene, font: QFont) -> None:
        self.cards: dict[int, QRectF] = {}
        self.bounds = QRectF()
        self._scene = scene
        self._sideways = False
        self._boxes: dict[int, Box] = {}
        self._title_font = _sized(font, 13, QFont.Weight.DemiBold)
        self._small_font = _sized(font, 11, QFont.Weight.Normal)
        self._captions: dict[int, _Caption] = {}
        self._branches: dict[int, tuple[QRectF, list[QLineF]]] = {}
        self._descendants = [0] * len(scene.nodes)
        for node in reversed(scene.nodes):
            if node.parent is not None:
                self._descendants[node.parent] += 1 + self._descendants[node.index]

    def lay_out(self, sideways: bool) -> None:
        """Place the cards of the nodes that are not folded away."""
        self._sideways = sideways
        nodes, folded = self._scene.nodes, self._scene.folding.folded
        children = [node.children for node in nodes]
        boxes = arrange(children, lambda n: (self._caption(n).width, _HEIGHT), folded, sideways)
        self._boxes = boxes
        self.cards = {index: QRectF(*box) for index, box in boxes.items()}
        self.bounds = QRectF()
        for card in self.cards.values():
            self.bounds |= card
        opened = (index for index in self.cards if children[index] and index not in folded)
        self._branches = {index: self._branch(nodes[index]) for index in opened}

    def node_at(self, point: QPointF) -> int | None:
        return next((index for index, card in self.cards.items() if card.contains(point)), None)

    def handle_at(self, point: QPointF) -> int | None:
        """The node whose fold handle is there."""
        parents = (index for index in self.cards if self._descendants[index])
        return next((index for index in parents if self.handle(index).contains(point)), None)

    def handle(self, index: int) -> QRectF:
        """The area of a node's fold handle."""
        handle = QRectF(0, 0, 9 + 7 * len(self._handle_text(index)), 15)
        card = self.cards[index]
        handle.moveCenter(QPointF(card.center().x(), card.bottom() + 3))
        if self._sideways:
            handle.moveRight(card.right() + 6)
        return handle

    def paint(
        self, painter: QPainter, sight: QRectF, scale: float, theme: Theme, hovered: int | None
    ) -> None:
        """Draw what lies within `sight`."""
        scene = self._scene
        sight = sight.adjusted(-LEVEL_GAP, -LEVEL_GAP, LEVEL_GAP, LEVEL_GAP)
        self._paint_lines(painter, sight, scale, theme)
        for index, card in self.cards.items():
            if not sight.intersects(card):
                continue
            left_out = scene.matches is not None and index not in scene.matches
            if left_out:
                painter.setOpacity(0.3)
            else:
                painter.setOpacity(0.55 if scene.stale else 1.0)
            if scale < _LEGIBLE_SCALE:
                self._paint_patch(painter, index, scale, theme)
                continue
            self._paint_card(painter, index, theme)
            if index in scene.folding.folded or (index == hovered and self._descendants[index]):
                self._paint_handle(painter, index, theme)
        painter.setOpacity(1.0)

    def _paint_lines(self, painter: QPainter, sight: QRectF, scale: float, theme: Theme) -> None:
        scene = self._scene
        in_sight = [index for index, (area, _) in self._branches.items() if sight.intersects(area)]
        painter.setPen(QPen(theme.line, max(1.3, 0.8 / scale)))
        for index in in_sight:
            painter.drawLines(self._branches[index][1])
        below = [
            (i, child, scene.look(child)) for i in in_sight for child in scene.nodes[i].children
        ]
        # Where paths share a line, the running one is on top.
        for look in ("suspended", "paused", "running"):
            colour = theme.muted if scene.stale else theme.colour(look)
            width = max(2.6, 1 / scale)
            painter.setPen(
                QPen(
                    colour,
                    width,
                    Qt.PenStyle.SolidLine,
                    Qt.PenCapStyle.FlatCap,
                    Qt.PenJoinStyle.RoundJoin,
                )
            )
            for index, child, its_look in below:
                if its_look == look:
                    painter.drawPolyline(QPolygonF(self._route(index, child)))

    def _paint_patch(self, painter: QPainter, index: int, scale: float, theme: Theme) -> None:
        look = self._scene.look(index)
        colour = _edge_colour(look, theme)
        # What matters stays a few pixels large, however far out the view is.
        stands_out = look in _STANDING_OUT or index == self._scene.selected
        grow = 2 / scale if stands_out else 0.4 / scale
        area = self.cards[index].adjusted(-grow, -grow, grow, grow)
        painter.fillRect(area, theme.text if index == self._scene.selected else colour)

    def _paint_card(self, painter: QPainter, index: int, theme: Theme) -> None:
        scene, card = self._scene, self.cards[index]
        node, look = scene.nodes[index], scene.look(index)
        corner = _CORNERS.get(node.kind, 2.5)
        active = look in ("running", "paused") and not node.children
        if active or index == scene.selected:
            ring = QPen(theme.text, 1.6) if index == scene.selected else QPen(Qt.PenStyle.NoPen)
            painter.setPen(ring)
            painter.setBrush(mix(theme.canvas, theme.colour(look), 0.3 if active else 0))
            painter.drawRoundedRect(card.adjusted(-4, -4, 4, 4), corner + 4, corner + 4)

        style = Qt.PenStyle.DashLine if look in HOLLOW_LOOKS else Qt.PenStyle.SolidLine
        painter.setPen(QPen(_edge_colour(look, theme), 2.0 if active else 1.2, style))
        painter.setBrush(theme.tint(look))
        if node.kind == "SubTree":
            painter.drawRoundedRect(card.translated(3, -3), corner, corner)
        painter.drawRoundedRect(card, corner, corner)
        draw_badge(painter, look, QRectF(card.left() + 9, card.center().y() - 8.5, 17, 17), theme)
        self._paint_caption(painter, index, theme)
        if index in scene.breakpoints:
            painter.setPen(QPen(theme.canvas, 1.5))
            painter.setBrush(theme.colour("failure"))
            painter.drawEllipse(card.topLeft() + QPointF(3, 3), 7, 7)

    def _paint_caption(self, painter: QPainter, index: int, theme: Theme) -> None:
        title, subtitle, _ = self._caption(index)
        area = self.cards[index].adjusted(_TEXT_LEFT, 5, 0, -5)
        flags = Qt.AlignmentFlag.AlignLeft, Qt.TextFlag.TextSingleLine, Qt.TextFlag.TextDontClip
        level = Qt.AlignmentFlag.AlignTop if subtitle else Qt.AlignmentFlag.AlignVCenter
        painter.setPen(theme.muted if is_earlier(self._scene.look(index)) else theme.text)
        painter.setFont(self._title_font)
        painter.drawText(area, text_flags(*flags, level), title)
        painter.setPen(theme.muted)
        painter.setFont(self._small_font)
        painter.drawText(area, text_flags(*flags, Qt.AlignmentFlag.AlignBottom), subtitle)

    def _paint_handle(self, painter: QPainter, index: int, theme: Theme) -> None:
        handle = self.handle(index)
        painter.setPen(QPen(theme.muted, 1))
        painter.setBrush(theme.card)
        painter.drawRoundedRect(handle, 7.5, 7.5)
        painter.setPen(theme.text)
        painter.setFont(self._small_font)
        painter.drawText(handle, Qt.AlignmentFlag.AlignCenter, self._handle_text(index))

    def _handle_text(self, index: int) -> str:
        return f"+{self._descendants[index]}" if index in self._scene.folding.folded else "−"

    def _caption(self, index: int) -> _Caption:
        if index not in self._captions:
            node = self._scene.nodes[index]
            title, title_width = _fitted(node.name or node.type, self._title_font)
            subtitle, subtitle_width = _fitted(subtitle_of(node), self._small_font)
            width = _TEXT_LEFT + max(title_width, subtitle_width, 24) + _TEXT_RIGHT
            self._captions[index] = _Caption(title, subtitle, width)
        return self._captions[index]

    def _route(self, parent: int, child: int) -> list[QPointF]:
        points = route(self._boxes[parent], self._boxes[child], self._sideways)
        return [QPointF(x, y) for x, y in points]

    def _branch(self, node: NodeInfo) -> tuple[QRectF, list[QLineF]]:
        """The lines from a node to its children, and the area that they cover."""
        routes = [self._route(node.index, child) for child in node.children]
        lines = [QLineF(*routes[0][:2]), QLineF(routes[0][2], routes[-1][2])]
        lines += [QLineF(*points[2:]) for points in routes]
        area = QPolygonF(routes[0] + routes[-1]).boundingRect().adjusted(-1, -1, 1, 1)
        return area, lines


def subtitle_of(node: NodeInfo) -> str:
    """The type of a node that has a name of its own, else its attributes."""
    if node.name not in ("", node.type):
        return node.type
    return "  ".join(f"{name}={value}" for name, value in node.attributes.items())


def _edge_colour(look: str, theme: Theme) -> QColor:
    return theme.line if look == "idle" or is_earlier(look) else theme.colour(look)


def _sized(font: QFont, pixels: int, weight: QFont.Weight) -> QFont:
    sized = QFont(font)
    sized.setPixelSize(pixels)
    sized.setWeight(weight)
    # Hinted text changes its width with the zoom, and would run out of its card.
    sized.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return sized


def _fitted(text: str, font: QFont) -> tuple[str, float]:
    metrics = QFontMetricsF(font)
    shown = metrics.elidedText(text[:100], Qt.TextElideMode.ElideRight, _MAX_TEXT_WIDTH)
    return shown, metrics.horizontalAdvance(shown)
