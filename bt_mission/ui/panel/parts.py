"""Small widgets that the panel's parts share. They show any text as it is, never as markup."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from html import escape
from typing import NamedTuple

from bt_mission.ui.panel.qt import (
    QBoxLayout,
    QEvent,
    QIcon,
    QKeySequence,
    QLabel,
    QLineEdit,
    QModelIndex,
    QPalette,
    QPushButton,
    QShortcut,
    QSize,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    Qt,
    QToolButton,
    QToolTip,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)
from bt_mission.ui.panel.symbols import badge_icon, symbol_icon
from bt_mission.ui.panel.theme import Theme

_MAX_CAPTION = 30


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so it is always given markup, escaped."""
    return f'<p style="white-space: pre-wrap">{escape(text)}</p>'


def plain_label(text: str = "", bold: bool = False) -> QLabel:
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    if bold:
        font = label.font()
        font.setBold(True)
        label.setFont(font)
    return label


def text_field(placeholder: str) -> QLineEdit:
    field = QLineEdit()
    field.setPlaceholderText(placeholder)
    field.setAccessibleName(placeholder)
    field.setClearButtonEnabled(True)
    return field


def shortcut(keys: object, within: QWidget, pressed: Callable[[], object]) -> None:
    """It works only while the focus is inside the widget, so rqt's other panels keep the keys."""
    made = QShortcut(QKeySequence(keys), within)
    made.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    made.activated.connect(pressed)


def row(*parts: QWidget | None, into: QWidget | None = None, margin: int = 0) -> QWidget:
    """None stands for the space that is left over."""
    return _lined_up(QBoxLayout.Direction.LeftToRight, parts, into, margin)


def column(*parts: QWidget | None, into: QWidget | None = None, margin: int = 0) -> QWidget:
    return _lined_up(QBoxLayout.Direction.TopToBottom, parts, into, margin)


def _lined_up(
    direction: QBoxLayout.Direction,
    parts: Sequence[QWidget | None],
    into: QWidget | None,
    margin: int,
) -> QWidget:
    holder = QWidget() if into is None else into
    layout = QBoxLayout(direction, holder)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(5)
    for part in parts:
        if part is None:
            layout.addStretch()
        else:
            layout.addWidget(part)
    return holder


class Button(QToolButton):
    """`look` colours the symbol. Without `text`, the symbol stands alone."""

    def __init__(
        self,
        symbol: str,
        hint: str,
        clicked: Callable[[], object] | None = None,
        text: str = "",
        look: str = "",
    ) -> None:
        super().__init__()
        self._look = look
        self.setText(text)
        self.setToolTip(hint)
        self.setAccessibleName(text or hint)
        self.setAutoRaise(not text)
        self.setToolButtonStyle(
            Qt.ToolButtonStyle.ToolButtonTextBesideIcon
            if text
            else Qt.ToolButtonStyle.ToolButtonIconOnly
        )
        self.set_symbol(symbol)
        if clicked is not None:
            self.clicked.connect(lambda: clicked())

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(4, 4)

    def set_symbol(self, symbol: str) -> None:
        self._symbol = symbol
        theme = Theme(self.palette())
        colour = theme.colour(self._look) if self._look else theme.text
        disabled = self.palette().color(QPalette.ColorGroup.Disabled, QPalette.ColorRole.ButtonText)
        self.setIcon(symbol_icon(symbol, colour, disabled))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.set_symbol(self._symbol)
        super().changeEvent(event)


class Toggle(Button):
    def __init__(
        self, symbol: str, hint: str, toggled: Callable[[bool], object], text: str = ""
    ) -> None:
        super().__init__(symbol, hint, text=text)
        self.setCheckable(True)
        self.toggled.connect(toggled)


class OneClickButton(QPushButton):
    """A double click counts once, even if another button has come under the pointer by then."""

    def __init__(self, text: str, clicked: Callable[[], object]) -> None:
        short = text if len(text) <= _MAX_CAPTION else f"{text[:_MAX_CAPTION]}…"
        super().__init__(short.replace("&", "&&"))
        self.setAccessibleName(text)
        self.setToolTip("" if short == text else tooltip(text))
        self.clicked.connect(lambda: clicked())

    def mouseDoubleClickEvent(self, event: QEvent) -> None:
        event.accept()


class RoomyDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex) -> QSize:
        return super().sizeHint(option, index) + QSize(0, 5)


class Listing(QTreeWidget):
    """A list whose cells give their whole text as a tooltip, and which has the status icons."""

    def __init__(self) -> None:
        super().__init__()
        self._badges: dict[str, QIcon] = {}
        self.setUniformRowHeights(True)
        self.setItemDelegate(RoomyDelegate(self))

    def badge(self, look: str) -> QIcon:
        if look not in self._badges:
            self._badges[look] = badge_icon(look, Theme(self.palette()))
        return self._badges[look]

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._badges = {}
        super().changeEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and (text := self.indexAt(event.pos()).data()):
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return bool(super().viewportEvent(event))


class Row(NamedTuple):
    cells: tuple[str, ...]
    look: str = ""


class Table(Listing):
    """Rows change in place, so that the selection and the scroll position stay."""

    def __init__(self, *headings: str) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self.setHeaderLabels(headings)
        self.setRootIsDecorated(False)
        self.setAlternatingRowColors(True)

    def set_rows(self, rows: list[Row]) -> None:
        while self.topLevelItemCount() > len(rows):
            self.takeTopLevelItem(self.topLevelItemCount() - 1)
        for position, new in enumerate(rows):
            if position >= len(self.rows):
                self.addTopLevelItem(QTreeWidgetItem())
            elif new == self.rows[position]:
                continue
            item = self.topLevelItem(position)
            for place, text in enumerate(new.cells):
                item.setText(place, text)
            if new.look:
                item.setIcon(0, self.badge(new.look))
        self.rows = rows

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            rows, self.rows = self.rows, [Row(())] * len(self.rows)
            self.set_rows(rows)
