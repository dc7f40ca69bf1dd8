"""The files that are open: their drafts, the one history of edits, and what the disk holds."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bt_mission.engine.errors import TreeError
from bt_mission.loading.catalog import looks_like_trees
from bt_mission.treefile.files import Stamp, stamp_of
from bt_mission.treefile.problems import quoted
from bt_mission.ui.web.editor.differences import merged
from bt_mission.ui.web.editor.disk import Change, Conflict, DraftStore, Folders, Saver, text_on_disk
from bt_mission.ui.web.editor.drafts import Draft, is_blank, starter
from bt_mission.ui.web.editor.xml_text import Refusal, XmlText, new_id

MAX_STEPS = 1000
_MAX_CHARACTERS_IN_STEPS = 100_000_000


class Focus(NamedTuple):
    """What a page shows: a file by its name, one of its trees by number, and the selected nodes."""

    file: str = ""
    tree: int = 0
    selection: tuple[int, ...] = ()


class _Version(NamedTuple):
    """A draft without its parsed form, for the history."""

    text: str
    ids: tuple[int, ...] | None


@dataclass(frozen=True)
class Step:
    """One entry of the history: the versions that undoing or redoing it brings back."""

    label: str
    # None for a file that did not exist.
    versions: dict[str, _Version | None]
    focus: Focus
    other_focus: Focus
    # Steps in a row with one gesture, such as the letters typed into a field, are undone as one.
    gesture: str = ""


@dataclass
class OpenFile:
    """A file with its draft. A text of None says that the file does not exist."""

    draft: Draft
    # The text from which the draft has come, and the one that the disk has now.
    base: str | None
    on_disk: str | None
    stamp: Stamp = None
    # Why the disk's text is not known.
    failure: TreeError | None = None

    @property
    def is_changed(self) -> bool:
        if self.base is None:
            return True
        return self.draft.text not in (self.base, _opened(self.draft.path, self.base))

    @property
    def has_conflict(self) -> bool:
        return self.is_changed and (self.on_disk != self.base or self.failure is not None)

    @property
    def disk_hash(self) -> str:
        """Names the disk's text, so that a choice about it holds for no later one."""
        return hashlib.sha256(ascii(self.on_disk).encode()).hexdigest()

    def with_both_changes(self) -> Draft | None:
        """The draft with the disk's changes too, if they go together."""
        if self.base is None or self.on_disk is None:
            return None
        text = merged(self.base, self.draft.text, self.on_disk)
        draft = None if text is None else Draft(self.draft.path, text)
        return draft if draft and not draft.error else None


class Workspace:
    """The tree files of some folders, by their real paths. Only `save` changes any of them."""

    def __init__(self, folders: Folders, store: DraftStore, saver: Saver) -> None:
        self.folders = folders
        self.files: dict[str, OpenFile] = {}
        self.undoable: list[Step] = []
        self.redoable: list[Step] = []
        # It changes whenever anything that a page shows does.
        self.revision = new_id()
        # Why the drafts would not outlive the server; empty if they would.
        self.store_failure = ""
        self._store, self._saver = store, saver
        self._other_files: dict[str, Stamp] = {}
        self.refresh()
        self._restore_drafts()

    def file(self, name: str) -> OpenFile:
        """The file that the page calls so. Raises Refusal."""
        for path, file in self.files.items():
            if self.folders.name_of(path) == name:
                return file
        raise Refusal(f"{quoted(name)} is not one of the editor's files")

    def drafts(self) -> list[Draft]:
        """Those of the tree files."""
        return [file.draft for path, file in self.files.items() if path != self.folders.config]

    def texts(self) -> dict[str, str]:
        """Each tree file's text as it would be saved."""
        return {d.path: d.text for d in self.drafts() if not self.files[d.path].failure}

    def changes(self) -> list[Change]:
        changed = (file for file in self.files.values() if file.is_changed)
        return [Change(file.draft.path, file.base, file.draft.text) for file in changed]

    def refresh(self) -> None:
        """Take up what has changed on the disk. A draft stays, and then has a conflict."""
        config = filter(None, [self.folders.config])
        pending = list(dict.fromkeys([*self.folders.candidates(), *config, *self.files]))
        for path in pending:
            self._refresh(path)
            if path in self.files:
                pending += [each for each in self._included_by(path) if each not in pending]

    def commit(
        self, label: str, drafts: Sequence[Draft], before: Focus, after: Focus, gesture: str = ""
    ) -> None:
        """Make these the files' drafts, as one step of the history."""
        changed = [draft for draft in drafts if draft.text != self._text_of(draft.path)]
        if not changed:
            return
        last = self.undoable[-1] if self.undoable and not self.redoable else None
        versions = self._versions(draft.path for draft in changed)
        if gesture and last and (last.gesture, last.versions.keys()) == (gesture, versions.keys()):
            self.undoable[-1] = replace(last, other_focus=after)
        else:
            self.undoable.append(Step(label, versions, before, after, gesture))
        self.redoable.clear()
        self._limit_history()
        for draft in changed:
            self._put(draft)

    def undo(self) -> Focus:
        """Gives where the change was. Raises Refusal."""
        return self._travel(self.undoable, self.redoable, "undo")

    def redo(self) -> Focus:
        """Gives where the change is. Raises Refusal."""
        return self._travel(self.redoable, self.undoable, "redo")

    def save(self) -> list[Change]:
        """Save every changed file, since a renaming is only right in all. Raises Refusal."""
        self.refresh()
        self.require_no_conflict()
        changes = self.changes()
        self.folders.require_only_places(changes)
        try:
            if changes:
                self._saver.save(changes)
        finally:
            for change in changes:
                self.files[change.path].stamp = None
            self.refresh()
        if self.undoable:
            self.undoable[-1] = replace(self.undoable[-1], gesture="")
        return changes

    def require_no_conflict(self) -> None:
        """Raises Conflict."""
        for path, file in self.files.items():
            if file.has_conflict:
                raise Conflict(f"{self.folders.name_of(path)} has changed on the disk")

    def resolve(self, file: OpenFile, choice: str, disk_hash: str, focus: Focus) -> None:
        """End a conflict with "mine", "theirs" or "both". It writes nothing. Raises Refusal."""
        path = file.draft.path
        self._refresh(path)
        if not file.has_conflict or disk_hash != file.disk_hash:
            raise Conflict(f"{self.folders.name_of(path)} has changed on the disk once more")
        if file.failure:
            raise Refusal(f"{self.folders.name_of(path)}: {file.failure.message}")
        drafts = {"mine": file.draft, "both": file.with_both_changes()}
        if file.on_disk is not None:
            drafts["theirs"] = Draft(path, _opened(path, file.on_disk))
        if (draft := drafts.get(choice)) is None:
            raise Refusal(f"{quoted(choice)} does not end this conflict")
        file.base = file.on_disk
        self.commit("Take the disk's changes", [draft], focus, focus)
        self._note_change(path)

    def discard(self, file: OpenFile, focus: Focus) -> None:
        """Go back to what the disk has. It can be undone."""
        path = file.draft.path
        self.undoable.append(Step("Discard the changes", self._versions([path]), focus, focus))
        self.redoable.clear()
        file.base = file.on_disk
        if file.on_disk is None:
            del self.files[path]
        else:
            file.draft = Draft(path, _opened(path, file.on_disk))
        self._note_change(path)

    def _text_of(self, path: str) -> str | None:
        return self.files[path].draft.text if path in self.files else None

    def _versions(self, paths: Iterable[str]) -> dict[str, _Version | None]:
        files = {path: self.files.get(path) for path in paths}
        return {p: _Version(f.draft.text, f.draft.ids) if f else None for p, f in files.items()}

    def _put(self, draft: Draft) -> None:
        self.files.setdefault(draft.path, OpenFile(draft, None, None)).draft = draft
        self._note_change(draft.path)

    def _note_change(self, path: str) -> None:
        self.revision = new_id()
        file = self.files.get(path)
        try:
            if file and file.is_changed:
                self._store.keep(Change(path, file.base, file.draft.text))
            else:
                self._store.drop(path)
            self.store_failure = ""
        except OSError as error:
            self.store_failure = f"{self._store.folder}: {error.strerror}"

    def _travel(self, source: list[Step], destination: list[Step], verb: str) -> Focus:
        self.refresh()
        if not source:
            raise Refusal(f"there is nothing to {verb}")
        step = source.pop()
        back = Step(step.label, self._versions(step.versions), step.other_focus, step.focus)
        destination.append(back)
        self.revision = new_id()
        for path, version in step.versions.items():
            if version and version.ids:
                self._put(Draft.of(XmlText(path, *version)))
            elif version:
                self._put(Draft(path, version.text))
            # The editor deletes no file, so one that has been saved since stays.
            elif path in self.files and self.files[path].base is None:
                del self.files[path]
                self._note_change(path)
        return step.focus

    def _limit_history(self) -> None:
        del self.undoable[:-MAX_STEPS]
        sizes = [sum(len(v.text) for v in step.versions.values() if v) for step in self.undoable]
        total = sum(sizes)
        while total > _MAX_CHARACTERS_IN_STEPS and len(sizes) > 1:
            total -= sizes.pop(0)
            del self.undoable[0]

    def _forget_steps_on(self, path: str) -> None:
        """Undoing one would silently take back what someone else has written since."""
        for steps in (self.undoable, self.redoable):
            touching = [number for number, step in enumerate(steps) if path in step.versions]
            del steps[: max(touching, default=-1) + 1]

    def _refresh(self, path: str) -> None:
        file, stamp = self.files.get(path), stamp_of(path)
        if stamp is not None and stamp == (file.stamp if file else self._other_files.get(path)):
            return
        failure = None
        try:
            text = text_on_disk(path)
        except TreeError as error:
            text, failure = "", error
        if file is None:
            if self._is_wanted(path, text):
                self._open(path, text, stamp, failure)
            else:
                self._other_files[path] = stamp
            return
        file.stamp = stamp
        if (text, str(failure)) == (file.on_disk, str(file.failure)):
            return
        if file.is_changed:
            file.on_disk, file.failure = text, failure
            if text == file.draft.text:
                file.base = text
            self._note_change(path)
            return
        self._forget_steps_on(path)
        if text is None:
            del self.files[path]
            self.revision = new_id()
        else:
            self._open(path, text, stamp, failure)

    def _is_wanted(self, path: str, text: str | None) -> bool:
        if text is None:
            return path in self.folders.named
        if path == self.folders.config:
            return True
        is_new_xml = is_blank(text) and path.lower().endswith(".xml")
        return path in self.folders.named or is_new_xml or looks_like_trees(text)

    def _open(self, path: str, text: str | None, stamp: Stamp, failure: TreeError | None) -> None:
        draft = Draft(path, "" if failure else _opened(path, text))
        draft.error = failure or draft.error
        self.files[path] = OpenFile(draft, text, text, stamp, failure)
        self.revision = new_id()

    def _included_by(self, path: str) -> Iterator[str]:
        draft = self.files[path].draft
        if not draft.is_editable:
            return
        for include in map(draft.xml.elements.get, draft.xml.children(draft.xml.root, "include")):
            if include and not include.get("ros_pkg"):
                spelt = include.get("path").replace("\\", "/")
                real = os.path.realpath(os.path.join(os.path.dirname(path), spelt))
                if self.folders.reaches(real):
                    yield real

    def _restore_drafts(self) -> None:
        for path, base, text in self._store.all():
            is_ours = self.folders.reaches(path) or path == self.folders.config
            if is_ours and (path in self.files or not os.path.lexists(path)):
                draft = Draft(path, text)
                file = self.files.setdefault(path, OpenFile(draft, None, None))
                file.draft, file.base = draft, text if file.on_disk == text else base
                self._note_change(path)


def _opened(path: str, text: str | None) -> str:
    """An empty XML file is shown as one with an empty tree."""
    is_empty = is_blank(text or "") and path.lower().endswith(".xml")
    return starter(path, text or "") if is_empty else text or ""
