"""The selected node: its status, reason, ports, file and line."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from bt_mission.protocol.outline import EARLIER_ROUND, OUTCOME_NAMES, SUSPENDED, NodeInfo
from bt_mission.ui.panel.ports import entry_of_port
from bt_mission.ui.panel.qt import QEvent, QTextEdit
from bt_mission.ui.panel.scene import Scene
from bt_mission.ui.panel.theme import Theme

_MAX_PORTS = 100


class Details(QTextEdit):
    """Shows the running node until one is selected. Text enters only through `_span`."""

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
        outcome = OUTCOME_NAMES[letter] + " in an earlier round" * (letter in EARLIER_ROUND)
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
            value = values.get(entry_of_port(self._scene.nodes, node, port))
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
