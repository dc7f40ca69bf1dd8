"""The window onto the tree's picture: zooming, panning, following and picking."""

from __future__ import annotations

from bt_mission.ui.panel.picture import Picture
from bt_mission.ui.panel.qt import (
    QApplication,
    QContextMenuEvent,
    QEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPointF,
    QRectF,
    QSizePolicy,
    Qt,
    QToolTip,
    QTransform,
    QWheelEvent,
    QWidget,
    position_of,
    text_flags,
)
from bt_mission.ui.panel.scene import Scene, handle_node_key, open_node_menu
from bt_mission.ui.panel.theme import Theme
from bt_mission.ui.panel.widgets import tooltip

ZOOM_STEP = 1.25
_MARGIN = 20
_MAX_SCALE = 3.0
# A tree that does not fit at the lesser scale is shown in part, so that it can still be read.
_MIN_FITTED_SCALE, _MAX_FITTED_SCALE = 0.65, 1.15
_ARROWS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Right)
# Where each of those arrows moves the selection.
_MOVES = ("parent", "child", "previous", "next")
_MOVES_SIDEWAYS = ("previous", "next", "parent", "child")


class Graph(QWidget):
    """The view of the tree's picture, which the user zooms, pans and picks in."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.scale = 1.0
        self.sideways = False
        self.placeholder = ""
        self.picture = Picture(scene, self.font())
        self._scene = scene
        self._centre = QPointF()
        # Until the user zooms or pans, the view adapts to the window and to the tree.
        self._automatic = True
        self._hovered: int | None = None
        self._pressed_at: QPointF | None = None
        self._dragging = False
        self.setAccessibleName("Tree graph")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(200, 120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        scene.tree_changed.connect(self._take_tree)
        scene.folds_changed.connect(self._lay_out)
        scene.changed.connect(self.update)
        scene.focus_moved.connect(self._bring_into_sight)
        scene.revealed.connect(self._reveal)

    def transform(self) -> QTransform:
        """From the picture's coordinates to the widget's."""
        middle = QRectF(self.rect()).center() - self._centre * self.scale
        return QTransform(self.scale, 0, 0, self.scale, middle.x(), middle.y())

    def set_sideways(self, sideways: bool) -> None:
        self.sideways = sideways
        self._take_tree()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """Scale the view, keeping the point `about` in its place."""
        fixed = self._centre if about is None else self._in_picture(about)
        least = min(self._fitting_scale(), 0.25)
        scale = max(least, min(self.scale * factor, _MAX_SCALE))
        self._centre = fixed + (self._centre - fixed) * (self.scale / scale)
        self.scale, self._automatic = scale, False
        self._keep_tree_in_sight()

    def fit(self) -> None:
        """Show the whole tree."""
        self.scale, self._centre = self._fitting_scale(), self.picture.bounds.center()
        self._automatic = self.scale >= _MIN_FITTED_SCALE
        self.update()

    def paintEvent(self, _: QEvent) -> None:
        theme, painter = Theme(self.palette()), QPainter(self)
        painter.fillRect(self.rect(), theme.canvas)
        painter.setPen(theme.line)
        painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
        painter.setClipRect(self.rect().adjusted(1, 1, -1, -1))
        if self._scene.has_tree:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(self.transform())
            self.picture.paint(painter, self._sight(), self.scale, theme, self._hovered)
        else:
            painter.setPen(theme.muted)
            area = self.rect().adjusted(_MARGIN, 0, -_MARGIN, 0)
            painter.drawText(
                area,
                text_flags(Qt.AlignmentFlag.AlignCenter, Qt.TextFlag.TextWordWrap),
                self.placeholder,
            )
        painter.end()

    def resizeEvent(self, _: QEvent) -> None:
        self._adapt()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.RightButton:
            self._pressed_at, self._dragging = position_of(event), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = position_of(event)
        if self._pressed_at is None:
            hovered = self._handle_at(at)
            hovered = self._node_at(at) if hovered is None else hovered
            if hovered != self._hovered:
                self._hovered = hovered
                self.update()
            return
        moved = at - self._pressed_at
        if self._dragging or moved.manhattanLength() >= QApplication.startDragDistance():
            self._pressed_at, self._dragging, self._automatic = at, True, False
            self._centre -= moved / self.scale
            self._scene.follow(False)
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self._keep_tree_in_sight()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked, self._pressed_at = self._pressed_at is not None and not self._dragging, None
        self.unsetCursor()
        if clicked and (index := self._handle_at(position_of(event))) is not None:
            self._toggle_fold(index)
        elif clicked:
            self._scene.select(self._node_at(position_of(event)))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        at = position_of(event)
        if self._handle_at(at) is None and (index := self._node_at(at)) is not None:
            self._toggle_fold(index)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (index := self._node_at(QPointF(event.pos()))) is not None:
            open_node_menu(self._scene, index, self, event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoom(1 / ZOOM_STEP if key == Qt.Key.Key_Minus else ZOOM_STEP)
        elif key == Qt.Key.Key_0:
            self.fit()
        elif key in _ARROWS and self._scene.has_tree:
            self._scene.select(self._neighbour(_ARROWS.index(key)))
        elif not handle_node_key(self._scene, key):
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            index = self._node_at(QPointF(event.pos()))
            text = "" if index is None else tooltip(self._description(index))
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return bool(super().event(event))

    def _description(self, index: int) -> str:
        node = self._scene.nodes[index]
        lines = [node.label, *(f"{name} = {value}" for name, value in node.attributes.items())]
        return "\n".join([*lines, self._scene.status.reasons.get(index, "")]).strip()

    def _neighbour(self, arrow: int) -> int:
        if self._scene.selected is None:
            return 0
        node = self._scene.nodes[self._scene.selected]
        move = (_MOVES_SIDEWAYS if self.sideways else _MOVES)[arrow]
        if move == "child":
            return node.children[0] if node.children else node.index
        if move == "parent" or node.parent is None:
            return node.parent or 0
        siblings = self._scene.nodes[node.parent].children
        place = siblings.index(node.index) + (1 if move == "next" else -1)
        return siblings[max(0, min(place, len(siblings) - 1))]

    def _take_tree(self) -> None:
        self.picture, self._automatic = Picture(self._scene, self.font()), True
        self.scale = _MAX_FITTED_SCALE
        self._lay_out()

    def _toggle_fold(self, index: int) -> None:
        self._hovered = index
        self._scene.fold(index, index not in self._scene.folding.folded)
        self._bring_into_sight(index)

    def _lay_out(self) -> None:
        """The node nearest to the middle, or under the pointer, stays where it is."""
        before = self.picture.cards
        self.picture.lay_out(self.sideways)
        after = self.picture.cards
        if kept := [index for index in before if index in after]:
            anchor = min(kept, key=lambda n: (before[n].center() - self._centre).manhattanLength())
            anchor = self._hovered if self._hovered in kept and self.underMouse() else anchor
            self._centre += after[anchor].center() - before[anchor].center()
        # Folds come and go as the action moves, and the view must not pump in and out with them.
        self._adapt(largest=self.scale)

    def _adapt(self, largest: float = _MAX_FITTED_SCALE) -> None:
        if self._automatic:
            self.scale = max(_MIN_FITTED_SCALE, min(self._fitting_scale(), largest))
        if self._automatic and self._scene.following:
            self._bring_into_sight(self._scene.focus or 0)
        self._keep_tree_in_sight()

    def _reveal(self, index: int) -> None:
        if not self._sight().intersects(self.picture.cards[index]):
            self._automatic = False
            self._scene.follow(False)
        self._bring_into_sight(index)

    def _bring_into_sight(self, index: int) -> None:
        if not self.picture.cards:
            return
        shown = next(n for n in [index, *self._scene.ancestors(index)] if n in self.picture.cards)
        card = self.picture.cards[shown]
        if not self._sight().contains(card):
            self._centre = card.center()
            self._keep_tree_in_sight()

    def _keep_tree_in_sight(self) -> None:
        """An automatic view wastes no room beside the tree; the user may pan its edge halfway."""
        bounds, sight = self.picture.bounds, self._sight()
        share = 0.5 if self._automatic else 0.0
        slack = _MARGIN / self.scale
        x = min(sight.width() * share - slack, bounds.width() / 2)
        y = min(sight.height() * share - slack, bounds.height() / 2)
        self._centre = QPointF(
            max(bounds.left() + x, min(self._centre.x(), bounds.right() - x)),
            max(bounds.top() + y, min(self._centre.y(), bounds.bottom() - y)),
        )
        self.update()

    def _fitting_scale(self) -> float:
        bounds = self.picture.bounds
        across = (self.width() - 2 * _MARGIN) / max(bounds.width(), 1)
        down = (self.height() - 2 * _MARGIN) / max(bounds.height(), 1)
        return float(max(1e-5, min(across, down, _MAX_FITTED_SCALE)))

    def _sight(self) -> QRectF:
        return QRectF(self._in_picture(QPointF()), self._in_picture(self.rect().bottomRight()))

    def _in_picture(self, point: QPointF) -> QPointF:
        return self._centre + (QPointF(point) - QRectF(self.rect()).center()) / self.scale

    def _node_at(self, point: QPointF) -> int | None:
        return self.picture.node_at(self._in_picture(point)) if self._scene.has_tree else None

    def _handle_at(self, point: QPointF) -> int | None:
        return self.picture.handle_at(self._in_picture(point)) if self._scene.has_tree else None
