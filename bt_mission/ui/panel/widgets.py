"""Small widgets that the panel's parts share. They show any text as it is, never as markup."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from html import escape
from typing import NamedTuple

from bt_mission.history.transcript import state_message
from bt_mission.protocol.status import MissionStatus
from bt_mission.ui.panel.qt import (
    QBoxLayout,
    QEvent,
    QFont,
    QIcon,
    QKeySequence,
    QLabel,
    QLineEdit,
    QModelIndex,
    QPainter,
    QPalette,
    QPushButton,
    QRectF,
    QShortcut,
    QSize,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    Qt,
    QToolButton,
    QToolTip,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
    text_flags,
)
from bt_mission.ui.panel.theme import Theme, badge_icon, draw_badge, mix, symbol_icon

_MAX_CAPTION = 30
_STATUS_LINES, _STATUS_LETTERS = 3, 400


def tooltip(text: str) -> str:
    """A text as a tooltip. Qt guesses whether one is markup, so it is always escaped markup."""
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
    """Bind keys while the focus is inside the widget. rqt's other panels keep theirs."""
    made = QShortcut(QKeySequence(keys), within)
    made.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    made.activated.connect(pressed)


def row(*parts: QWidget | None, into: QWidget | None = None, margin: int = 0) -> QWidget:
    """Lay widgets out side by side. None stands for the space that is left over."""
    return _lined_up(QBoxLayout.Direction.LeftToRight, parts, into, margin)


def column(*parts: QWidget | None, into: QWidget | None = None, margin: int = 0) -> QWidget:
    """Lay widgets out one below the other, as `row` does side by side."""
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
    """A button with a symbol.

    `look` colours the symbol. Without `text`, the symbol stands alone.
    """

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
    """A button that stays pressed."""

    def __init__(
        self, symbol: str, hint: str, toggled: Callable[[bool], object], text: str = ""
    ) -> None:
        super().__init__(symbol, hint, text=text)
        self.setCheckable(True)
        self.toggled.connect(toggled)


class OneClickButton(QPushButton):
    """A button on which a double click counts once.

    That holds even if another button has come under the pointer by then.
    """

    def __init__(self, text: str, clicked: Callable[[], object]) -> None:
        short = text if len(text) <= _MAX_CAPTION else f"{text[:_MAX_CAPTION]}…"
        super().__init__(short.replace("&", "&&"))
        self.setAccessibleName(text)
        self.setToolTip("" if short == text else tooltip(text))
        self.clicked.connect(lambda: clicked())

    def mouseDoubleClickEvent(self, event: QEvent) -> None:
        event.accept()


class RoomyDelegate(QStyledItemDelegate):
    """Gives a list's rows some space between them."""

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
    """A table's row. `look` names the badge in its first cell."""

    cells: tuple[str, ...]
    look: str = ""


class Table(Listing):
    """A table whose rows change in place, so that the selection and the scroll position stay."""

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


def duration(seconds: float) -> str:
    """A span of time in a few characters."""
    if seconds < 60:
        return f"{seconds:.1f} s"
    if seconds < 3600:
        return f"{seconds // 60:.0f}:{seconds % 60 // 1:02.0f} min"
    return f"{seconds // 3600:.0f}:{seconds % 3600 // 60:02.0f} h"


def activity(status: MissionStatus) -> str:
    """What the mission is doing, or why it is not."""
    leaves = (
        f"{leaf.name}: {leaf.message}" if leaf.message else leaf.name for leaf in status.leaves
    )
    return state_message(status.state, status.message) or "  ·  ".join(leaves)


class Banner(QWidget):
    """A line that says how things stand.

    Its height is fixed, so that nothing moves under the pointer. The tooltip has all the text.
    """

    def __init__(self) -> None:
        super().__init__()
        self.look, self.title, self.text, self.aside = "idle", "", "", ""
        self.setFixedHeight(self.fontMetrics().height() + 16)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def say(self, look: str, title: str, text: str = "", aside: str = "") -> None:
        """Show a title and a text in a look's colour, with `aside` at the right."""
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


class StatusText(QLabel):
    """Text in a look's colour, of a few lines at most. The tooltip has all of it."""

    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setMinimumWidth(1)
        self._look = "idle"
        self.hide()

    def say(self, look: str, text: str) -> None:
        """Show a text. Without one the widget is hidden."""
        shown = "\n".join(text.split("\n")[:_STATUS_LINES])[:_STATUS_LETTERS]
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
