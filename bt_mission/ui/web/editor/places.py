"""The configuration's places in the editor: what the map shows, and its edits."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from bt_mission.engine.errors import InputError
from bt_mission.messages.poses import Pose2D
from bt_mission.ui.web.editor.drafts import Draft
from bt_mission.ui.web.editor.edits import Outcome
from bt_mission.ui.web.editor.places_text import PlacesText
from bt_mission.ui.web.editor.renaming import Renaming, checked_place_name
from bt_mission.ui.web.editor.xml_text import Refusal

_FARTHEST = 1e8


class PlaceEdits:
    """One version of the configuration. Every edit raises Refusal."""

    def __init__(self, draft: Draft, frame: str) -> None:
        """`frame` is that of a place which names none."""
        self.draft, self._frame = draft, frame
        self.error = str(draft.error or "")
        self.parsed: PlacesText | None = None
        try:
            self.parsed = None if self.error else PlacesText(draft.path, draft.text)
        except InputError as error:
            self.error = str(error)

    def shown(self) -> dict[str, Any]:
        places = self.parsed.places if self.parsed else {}
        listed = [{"name": n, "at": at[:3], "frame": self.frame_of(n)} for n, at in places.items()]
        return {"places": listed, "frame": self._frame, "error": self.error}

    def frame_of(self, name: str) -> str:
        """Of a place, which may be a new one."""
        pose = self._text.places.get(name)
        return ((pose and pose.frame) or self._frame).lstrip("/")

    def add(self, name: str, at: Sequence[Any]) -> Outcome:
        edited = self._text.added(checked_place_name(name), _pose(at, None))
        return Outcome(f"Add the place {name}", [_draft(edited)])

    def move(self, name: str, at: Sequence[Any]) -> Outcome:
        old = self._text.places
        edited = self._text.moved(name, _pose(at, old.get(name)))
        others = [each for each in old if each != name and edited.places[each] != old[each]]
        notes = [f"Moved with it, through an anchor: {', '.join(others)}."] if others else []
        return Outcome(f"Move the place {name}", [_draft(edited)], notes=notes)

    def remove(self, name: str) -> Outcome:
        return Outcome(f"Delete the place {name}", [_draft(self._text.removed(name))])

    def rename(self, old: str, new: str, renaming: Renaming) -> Outcome:
        """In the trees too. A name that is no place's is only replaced there."""
        outcome = renaming.place(old, new)
        if old == new or old not in self._text.places:
            return outcome
        drafts = [*outcome.drafts, _draft(self._text.renamed(old, new))]
        notes = list(outcome.notes)
        if repr(old) in self._text.other_settings:
            notes.append(f"Another setting of {self.draft.name} still says '{old}'.")
        return Outcome(outcome.label, drafts, notes=notes)

    @property
    def _text(self) -> PlacesText:
        if self.parsed is None:
            raise Refusal(f"the configuration must be mended first: {self.error}")
        return self.parsed


def _draft(edited: PlacesText) -> Draft:
    return Draft(edited.path, edited.text)


def _pose(at: Sequence[Any], old: Pose2D | None) -> Pose2D:
    """To the millimetre. A number that has not changed keeps all its digits."""
    if len(at) != 3 or not all(type(n) in (int, float) and abs(n) < _FARTHEST for n in at):
        raise Refusal("a place needs x, y and a heading, as numbers below 100,000,000")
    x, y, yaw = round(at[0], 3), round(at[1], 3), round(math.remainder(at[2], math.tau), 4)
    # Adding zero turns -0.0 into 0.0.
    numbers = [x + 0.0, y + 0.0, yaw + 0.0]
    if old is not None:
        numbers = [was if was == at[n] else numbers[n] for n, was in enumerate(old[:3])]
    return Pose2D(numbers[0], numbers[1], numbers[2])
