"""Colours, taken from the palette so that the panel suits light and dark desktops alike."""

from __future__ import annotations

from bt_mission.ui.panel.qt import QColor, QPalette

# On a light and on a dark background. Each is readable as text there.
_HUES = {
    "running": ("#0b63d6", "#5aa9ff"),
    "success": ("#187a3c", "#4cc777"),
    "failure": ("#c9222e", "#ff7b74"),
    "paused": ("#9a6200", "#eab53f"),
    "skipped": ("#7453c4", "#b59df5"),
}
_OUTCOME_LOOKS = {
    "R": "running",
    "S": "success",
    "F": "failure",
    "K": "skipped",
    "r": "suspended",
    "s": "earlier success",
    "f": "earlier failure",
    "k": "earlier skipped",
}
# These are not of the present. Each is drawn hollow and dashed, with another look's symbol.
HOLLOW_LOOKS = {
    "suspended": "paused",
    "earlier success": "success",
    "earlier failure": "failure",
    "earlier skipped": "skipped",
}
_STATE_LOOKS = {
    "running": "running",
    "waiting": "waiting",
    "stopping": "waiting",
    "paused": "paused",
    "succeeded": "success",
    "failed": "failure",
    "aborted": "aborted",
    "cancelled": "aborted",
    "suspended": "suspended",
    "silent": "silent",
}
_SHARED_HUES = {
    "waiting": "paused",
    "aborted": "paused",
    "silent": "failure",
    "asking": "skipped",
    "suspended": "paused",
}


def outcome_look(outcome: str) -> str:
    """A look is the name of both a colour and a symbol."""
    return _OUTCOME_LOOKS.get(outcome, "idle")


def is_earlier(look: str) -> bool:
    return look.startswith("earlier ")


def state_look(state: str) -> str:
    return _STATE_LOOKS.get(state, "idle")


class Theme:
    def __init__(self, palette: QPalette) -> None:
        self.text = palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.Text)
        self.base = palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.Base)
        self.dark = self.base.lightness() < self.text.lightness()
        self.canvas = self.base if self.dark else mix(self.base, self.text, 0.025)
        self.card = mix(self.base, self.text, 0.07) if self.dark else self.base
        self.line = mix(self.base, self.text, 0.28)
        self.muted = mix(self.base, self.text, 0.64)
        self._hues = {look: QColor(pair[self.dark]) for look, pair in _HUES.items()}

    def colour(self, look: str) -> QColor:
        return self._hues.get(_SHARED_HUES.get(look, look), self.muted)

    def tint(self, look: str) -> QColor:
        """A background on which ordinary text stays readable."""
        if look == "idle":
            return self.card
        if look in HOLLOW_LOOKS:
            return mix(self.canvas, self.colour(look), 0.08 if look == "suspended" else 0.0)
        return mix(self.base, self.colour(look), 0.2 if self.dark else 0.11)


def mix(first: QColor, second: QColor, share: float) -> QColor:
    pairs = zip(first.getRgb()[:3], second.getRgb()[:3], strict=True)
    return QColor(*(round(one + (other - one) * share) for one, other in pairs))


def dark_palette() -> QPalette:
    """For desktops that give Qt no dark theme."""
    palette = QPalette(QColor("#343941"), QColor("#282c32"))
    colours = {
        QPalette.ColorRole.Base: "#1b1e23",
        QPalette.ColorRole.AlternateBase: "#22262c",
        QPalette.ColorRole.Highlight: "#2f5f9e",
        QPalette.ColorRole.HighlightedText: "#ffffff",
        QPalette.ColorRole.PlaceholderText: "#8b929c",
    }
    for role, colour in colours.items():
        palette.setColor(role, QColor(colour))
    for role in (
        QPalette.ColorRole.Text,
        QPalette.ColorRole.WindowText,
        QPalette.ColorRole.ButtonText,
    ):
        palette.setColor(role, QColor("#e4e7eb"))
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#727983"))
    return palette
