"""The tree as an indented list, with a search."""

from __future__ import annotations

from bt_mission.ui.panel.qt import (
    QContextMenuEvent,
    QKeyEvent,
    QModelIndex,
    QPainter,
    QPalette,
    QPointF,
    QSignalBlocker,
    QSize,
    QStyleOptionViewItem,
    Qt,
    QTreeWidgetItem,
    QWidget,
)
from bt_mission.ui.panel.scene import Scene, handle_node_key, open_node_menu
from bt_mission.ui.panel.theme import Theme, is_earlier
from bt_mission.ui.panel.widgets import (
    Listing,
    RoomyDelegate,
    column,
    plain_label,
    row,
    shortcut,
    text_field,
)

# Qt walks its items by recursion, so deeper nodes are listed at this depth.
_MAX_DEPTH = 200


class OutlinePane(QWidget):
    """The list of nodes, below its search field."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self._scene = scene
        self.search = text_field("Search nodes")
        self.count = plain_label()
        self.list = NodeList(scene)
        column(row(self.search, self.count), self.list, into=self)
        self.count.hide()
        self.search.textChanged.connect(self._search)
        self.search.returnPressed.connect(self._select_next_match)
        scene.tree_changed.connect(self._search)
        shortcut("Esc", self.search, self.search.clear)

    def _search(self) -> None:
        self._scene.search(self.search.text())
        self.list.filter()
        self.count.setVisible(self._scene.matches is not None)
        self.count.setText(f"{len(self._scene.matches or ())} found")

    def _select_next_match(self) -> None:
        matches, selected = sorted(self._scene.matches or ()), self._scene.selected
        if matches and self._scene.has_tree:
            later = (index for index in matches if selected is None or index > selected)
            self._scene.select(next(later, matches[0]))


class NodeList(Listing):
    """The tree as an indented list."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.items: list[QTreeWidgetItem] = []
        self._scene = scene
        self._folded: frozenset[int] = frozenset()
        self.setAccessibleName("Tree outline")
        self.setHeaderHidden(True)
        self.setIndentation(13)
        self.setItemDelegate(_StatusDelegate(scene, self))
        self.currentItemChanged.connect(self._select)
        self.itemExpanded.connect(lambda item: self._fold(item, False))
        self.itemCollapsed.connect(lambda item: self._fold(item, True))
        scene.tree_changed.connect(self._fill)
        scene.folds_changed.connect(self._show_folds)
        scene.changed.connect(self._refresh)
        scene.focus_moved.connect(self._scroll_to)

    def filter(self) -> None:
        """While there is a search, list its matches and the paths to them, whatever is folded."""
        scene = self._scene
        wanted = set(range(len(self.items)) if scene.matches is None else scene.matches)
        for node in reversed(scene.nodes):
            if node.index in wanted and node.parent is not None:
                wanted.add(node.parent)
        for index, item in enumerate(self.items):
            if item.isHidden() == (index in wanted):
                item.setHidden(index not in wanted)
        self._show_folds()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (item := self.itemAt(event.pos())) is not None:
            open_node_menu(
                self._scene, item.data(0, Qt.ItemDataRole.UserRole), self, event.globalPos()
            )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not handle_node_key(self._scene, event.key()):
            super().keyPressEvent(event)

    def _fill(self) -> None:
        with QSignalBlocker(self):
            self.items, self._folded = [], frozenset()
            self.clear()
            for node in self._scene.nodes:
                item = QTreeWidgetItem([node.name or node.type])
                item.setData(0, Qt.ItemDataRole.UserRole, node.index)
                if node.parent is not None:
                    parent = self.items[node.parent]
                    (parent if node.depth <= _MAX_DEPTH else parent.parent()).addChild(item)
                self.items.append(item)
            self.addTopLevelItems(self.items[:1])
            self.expandAll()
        # A deep tree scrolls sideways rather than lose its names.
        depth = min(max(node.depth for node in self._scene.nodes), _MAX_DEPTH)
        self.header().setMinimumSectionSize(depth * self.indentation() + 120)

    def _show_folds(self) -> None:
        folded = self._scene.folding.folded if self._scene.matches is None else frozenset()
        with QSignalBlocker(self):
            # With a layout pending, Qt does not lay the list out again for each item.
            self.scheduleDelayedItemsLayout()
            for index in folded ^ self._folded:
                self.items[index].setExpanded(index not in folded)
        self._folded = folded

    def _refresh(self) -> None:
        scene = self._scene
        if self.items and self.items[0].isHidden() != (hidden := self._is_empty()):
            self.items[0].setHidden(hidden)
        item = None if scene.selected is None else self.items[scene.selected]
        if item is not next(iter(self.selectedItems()), None):
            with QSignalBlocker(self):
                self.setCurrentItem(item)
        self.viewport().update()

    def _is_empty(self) -> bool:
        return not self._scene.has_tree or self._scene.matches == frozenset()

    def _scroll_to(self, index: int) -> None:
        # Qt would unfold whatever hides the item.
        if self._scene.matches is None and self._folded.isdisjoint(self._scene.ancestors(index)):
            self.scrollToItem(self.items[index])

    def _select(self, item: QTreeWidgetItem | None) -> None:
        if item is not None and self.hasFocus():
            self._scene.select(item.data(0, Qt.ItemDataRole.UserRole))

    def _fold(self, item: QTreeWidgetItem, folded: bool) -> None:
        index = item.data(0, Qt.ItemDataRole.UserRole)
        self._folded = self._folded | {index} if folded else self._folded - {index}
        if self._scene.matches is None:
            self._scene.fold(index, folded)


class _StatusDelegate(RoomyDelegate):
    """Reads the status as a row is painted, so that rows out of sight cost nothing."""

    def __init__(self, scene: Scene, listing: Listing) -> None:
        super().__init__(listing)
        self._scene = scene

    def initStyleOption(self, option: QStyleOptionViewItem, row: QModelIndex) -> None:
        super().initStyleOption(option, row)
        index = row.data(Qt.ItemDataRole.UserRole)
        look = self._scene.look(index)
        option.features |= QStyleOptionViewItem.ViewItemFeature.HasDecoration
        option.icon, option.decorationSize = self.parent().badge(look), QSize(15, 15)
        if look in ("running", "paused") or index in (self._scene.matches or ()):
            option.font.setBold(True)
        if is_earlier(look):
            option.palette.setColor(QPalette.ColorRole.Text, Theme(option.palette).muted)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, row: QModelIndex) -> None:
        super().paint(painter, option, row)
        if row.data(Qt.ItemDataRole.UserRole) in self._scene.breakpoints:
            theme = Theme(option.palette)
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.base)
            painter.setBrush(theme.colour("failure"))
            painter.drawEllipse(
                QPointF(option.rect.right() - 9, option.rect.center().y() + 1), 5, 5
            )
            painter.restore()
