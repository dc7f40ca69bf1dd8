"""The blackboard's entries, with their ages."""

from __future__ import annotations

from bt_mission.protocol.values import Values
from bt_mission.ui.panel.parts import Row, Table, column, plain_label, row, text_field
from bt_mission.ui.panel.qt import QHeaderView, QPlainTextEdit, QWidget
from bt_mission.ui.panel.scene import Scene


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    if seconds < 3600:
        return f"{seconds // 60:.0f}:{seconds % 60 // 1:02.0f} min"
    return f"{seconds // 3600:.0f}:{seconds % 3600 // 60:02.0f} h"


class BlackboardPane(QWidget):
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
