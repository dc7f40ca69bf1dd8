"""The panes beside the tree: the selected node's details, and the blackboard."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from bt_mission.protocol.outline import (
    EARLIER_ROUND,
    OUTCOME_NAMES,
    SUSPENDED,
    NodeInfo,
    entry_of,
    key_in,
)
from bt_mission.protocol.values import Values
from bt_mission.ui.panel.qt import QEvent, QHeaderView, QPlainTextEdit, QTextEdit, QWidget
from bt_mission.ui.panel.scene import Scene
from bt_mission.ui.panel.theme import Theme
from bt_mission.ui.panel.widgets import Row, Table, column, duration, plain_label, row, text_field

_MAX_PORTS = 100


class Details(QTextEdit):
    """The selected node's status, reason, ports, file and line.

    It shows the running node until one is selected. Text enters only through `_span`.
    """

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self._scene = scene
        self._shown = ""
        self.setAccessibleName("Node details")
        self.setReadOnly(True)
        self.document().setDocumentMargin(9)
        scene.changed.connect(self._refresh)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._refresh()

    def _refresh(self) -> None:
        scene = self._scene
        self._theme = Theme(self.palette())
        index = scene.focus if scene.selected is None else scene.selected
        if index is None or not scene.has_tree:
            page = self._muted("Select a node to see its ports, its file and why it failed.")
        else:
            page = "".join(self._page(scene.nodes[index]))
        copying = self.hasFocus() and self.textCursor().hasSelection()
        if page != self._shown and not copying:
            self._shown, scrolled = page, self.verticalScrollBar().value()
            self.setHtml(page)
            self.verticalScrollBar().setValue(scrolled)

    def _page(self, node: NodeInfo) -> Iterator[str]:
        status = self._scene.status
        yield f"<div><big><b>{_span(node.name or node.type)}</b></big></div>"
        kinds = dict.fromkeys([node.type, node.kind, f"#{node.index}"])
        yield f"<div>{self._muted(' · '.join(k for k in kinds if k and k != node.name))}</div>"

        letter = status.letter(node.index)
        outcome = OUTCOME_NAMES[letter]
        if letter in EARLIER_ROUND:
            outcome += " in an earlier round"
        if node.index == status.held_at:
            outcome = "PAUSED before this node"
        colour = self._theme.colour(self._scene.look(node.index)).name()
        mark = self._muted("  · breakpoint") if node.index in self._scene.breakpoints else ""
        yield f'<div style="margin-top: 8px"><b>{_span(outcome, colour)}</b>{mark}</div>'
        if remark := self._remark(node.index):
            yield f"<div>{_span(remark)}</div>"

        yield self._section("Ports", list(self._ports(node))[:_MAX_PORTS])
        if status.failure and status.failure.node == node.index:
            read = [
                (each.key or each.port, _span(each.value or "no value"))
                for each in status.failure.inputs[:_MAX_PORTS]
            ]
            yield self._section("Values when it failed", read)
        if node.file:
            folder, slash, name = node.source.rpartition("/")
            yield self._heading("Source")
            yield f"<div>{self._muted(folder + slash)}{_span(name)}</div>"

    def _remark(self, index: int) -> str:
        status = self._scene.status
        at_work = (leaf for leaf in status.running if status.letter(leaf.node) != SUSPENDED)
        progress = {leaf.node: leaf.message for leaf in at_work}
        final = status.failure.reasons if status.failure else {}
        return progress.get(index) or status.reasons.get(index) or final.get(index, "")

    def _ports(self, node: NodeInfo) -> Iterator[tuple[str, str]]:
        values = {entry.key: entry.value for entry in self._scene.values.entries}
        for port, given in node.attributes.items():
            value = values.get(entry_of(self._scene.nodes, node, key_in(given, port)))
            yield port, _span(given) + (self._muted(" = ") + _span(value) if value else "")

    def _section(self, title: str, rows: list[tuple[str, str]]) -> str:
        cells = "".join(
            f'<tr><td style="padding-right: 10px">{self._muted(name)}</td><td>{markup}</td></tr>'
            for name, markup in rows
        )
        return f'{self._heading(title)}<table cellspacing="0">{cells}</table>' if rows else ""

    def _heading(self, title: str) -> str:
        text = self._muted(title.upper())
        return f'<div style="margin-top: 10px"><small><b>{text}</b></small></div>'

    def _muted(self, text: str) -> str:
        return _span(text, self._theme.muted.name())


def _span(text: str, colour: str = "") -> str:
    style = f"color: {colour}" if colour else ""
    return f'<span style="white-space: pre-wrap; {style}">{escape(text)}</span>'


class BlackboardPane(QWidget):
    """The blackboard's entries, with their ages and a filter."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self._scene = scene
        self._shown: tuple[Values, str] | None = None
        self.search = text_field("Filter")
        self.table = Table("Key", "Value", "Age")
        self.table.setAccessibleName("Blackboard")
        self.omitted = plain_label()
        self.whole_value = QPlainTextEdit(readOnly=True, accessibleName="The selected value")
        self.whole_value.setFixedHeight(6 * self.fontMetrics().lineSpacing())
        heading = row(plain_label("Blackboard", bold=True), self.search)
        column(heading, self.table, self.omitted, self.whole_value, into=self)

        header, letter = self.table.header(), self.fontMetrics().horizontalAdvance("0")
        header.setStretchLastSection(False)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(0, 11 * letter)
        header.resizeSection(2, 8 * letter + 4)
        self.search.textChanged.connect(self._refresh)
        self.table.itemSelectionChanged.connect(self._select)
        scene.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        values, wanted = self._scene.values, self.search.text().casefold()
        if self._shown == (values, wanted):
            return
        self._shown = values, wanted
        rows = [
            Row((entry.key, entry.value, "" if entry.age is None else duration(entry.age)))
            for entry in sorted(values.entries, key=lambda entry: ("/" in entry.key, entry.key))
            if wanted in entry.key.casefold() or wanted in entry.value.casefold()
        ]
        keys = [row.cells[0] for row in rows]
        if keys != [row.cells[0] for row in self.table.rows]:
            widest = self.fontMetrics().horizontalAdvance(max([*keys, "Key" * 3], key=len))
            self.table.setColumnWidth(0, min(widest + 16, self.width() // 2))
        self.table.set_rows(rows)
        self.omitted.setText(f"{values.omitted} more entries were not sent")
        self.omitted.setVisible(values.omitted > 0)
        self._select()

    def _select(self) -> None:
        """The column is too narrow for most values, so the selected one is given below it."""
        text = "".join(f"{item.text(0)} = {item.text(1)}" for item in self.table.selectedItems())
        if text != self.whole_value.toPlainText():
            self.whole_value.setPlainText(text)
        self.whole_value.setVisible(bool(text))
