"""A field for each input of a mission."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from bt_mission.engine.values import SpeltFloat
from bt_mission.loading.inputs import parse_inputs
from bt_mission.protocol.requests import MissionInput
from bt_mission.ui.panel.parts import plain_label, text_field
from bt_mission.ui.panel.qt import QComboBox, QEvent, QFormLayout, QLineEdit, Qt, QWidget

_UNTYPED = ("", "any")


class InputFields(QWidget):
    def __init__(
        self, inputs: Sequence[MissionInput], places: Sequence[str], texts: Mapping[str, str]
    ) -> None:
        super().__init__()
        self._inputs = inputs
        self.fields: dict[str, QLineEdit] = {}
        layout = QFormLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setVerticalSpacing(2)
        for each in inputs:
            holder, field = _field(_suggestions(each, places))
            holder.setAccessibleName(each.name)
            field.setPlaceholderText(_if_left_empty(each))
            field.setText(texts.get(each.name, ""))
            self.fields[each.name] = field
            layout.addRow(plain_label(each.name, bold=each.required), holder)
            kind = "" if each.type in _UNTYPED else each.type
            if hint := ": ".join(filter(None, [kind, each.description])):
                label = plain_label(hint)
                label.setWordWrap(True)
                label.setAlignment(Qt.AlignmentFlag.AlignTop)
                layout.addRow("", label)

    @property
    def texts(self) -> dict[str, str]:
        return {name: field.text() for name, field in self.fields.items()}

    @property
    def values(self) -> dict[str, Any]:
        """An empty field is left out, so that the robot applies the default or says what lacks."""
        texts = self.texts
        return {i.name: _value(i, texts[i.name]) for i in self._inputs if texts[i.name].strip()}


class _Suggestions(QComboBox):
    def wheelEvent(self, event: QEvent) -> None:
        """Scrolling the form must not send the robot elsewhere."""
        event.ignore()


def _value(given: MissionInput, text: str) -> Any:
    """The robot reads a typed input from its text. Any other is read as `submit` reads it."""
    value = parse_inputs([f"key={text}"])["key"] if given.type in _UNTYPED else text
    return text if isinstance(value, SpeltFloat) else value


def _suggestions(given: MissionInput, places: Sequence[str]) -> Sequence[str]:
    if given.type == "bool":
        return "true", "false"
    return places if given.type in (*_UNTYPED, "str") or given.type.startswith("Pose") else ()


def _if_left_empty(given: MissionInput) -> str:
    if given.default is not None:
        return f"default: {given.default}"
    return "required" if given.required else "optional"


def _field(suggestions: Sequence[str]) -> tuple[QWidget, QLineEdit]:
    if not suggestions:
        field = text_field("")
        return field, field
    box = _Suggestions(editable=True)
    # Completing would turn the "lab" that was typed into the place "lab_2".
    box.setCompleter(None)
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.addItems(list(suggestions))
    box.setCurrentIndex(-1)
    return box, box.lineEdit()
