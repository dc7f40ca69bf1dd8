"""The editor behind the page: it makes the edits that are asked for, and says what to draw."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from bt_mission.config.skills import NavigationSettings
from bt_mission.engine.errors import InputError, Source
from bt_mission.loading.catalog import Catalog
from bt_mission.treefile.files import legible, with_newlines
from bt_mission.treefile.problems import Problem
from bt_mission.ui.web.editor.conversion import Conversion
from bt_mission.ui.web.editor.differences import changed_lines
from bt_mission.ui.web.editor.drafts import Draft, Item, starter
from bt_mission.ui.web.editor.edits import Edits, Outcome
from bt_mission.ui.web.editor.places import PlaceEdits
from bt_mission.ui.web.editor.project import Options, Project
from bt_mission.ui.web.editor.renaming import Renaming
from bt_mission.ui.web.editor.trials import Trial
from bt_mission.ui.web.editor.view import Faces, Lines, inputs_of, names_in, new_faces, nodes_of
from bt_mission.ui.web.editor.vocabulary import Vocabulary
from bt_mission.ui.web.editor.workspace import Focus, OpenFile, Workspace
from bt_mission.ui.web.editor.xml_text import Refusal, new_id

_MOST_MATCHES = 200
# Up to here, a check is too short to be worth a request of its own.
_MOST_NODES_CHECKED_AT_ONCE = 200
_LINES_AROUND_AN_ERROR, _LONGEST_LINE = 8, 300


class Editor:
    """A workspace with the project that gives its names their meaning. It is for one thread."""

    def __init__(self, workspace: Workspace, options: Options) -> None:
        """Raises InputError."""
        self.workspace = workspace
        self._stamps = options.stamps()
        self.project = Project(options)
        # Why the configuration's last edit is not in force; empty if it is.
        self.config_error = ""
        self._generation = new_id()
        self._catalog: Catalog | None = None
        self._catalogued: dict[str, Draft] = {}
        self._vocabularies: dict[str, Vocabulary] = {}
        self._faces = Faces()
        self._palette_version = 0
        self._checked: tuple[object, list[dict[str, Any]]] = (None, [])
        self._places: PlaceEdits | None = None

    @property
    def revision(self) -> int:
        """It changes whenever anything that a page shows does."""
        return max(self.workspace.revision, self._generation)

    def refresh(self) -> None:
        """Take up what has changed on the disk: trees, the configuration and models."""
        self.workspace.refresh()
        self._follow_places()
        options = self.project.options
        if (stamps := options.stamps()) != self._stamps:
            self._stamps, self.config_error = stamps, ""
            try:
                self.project, self._places = Project(options), None
            except InputError as error:
                self.config_error = str(error)
        elif not self._catalog or not self._catalog.has_changed():
            return
        self._catalog, self._generation = None, new_id()

    def settled(self, focus: Focus) -> Focus:
        """The focus, on a file and a tree that exist."""
        files = {self._name(draft): draft for draft in self.workspace.drafts()}
        if focus.file in files:
            return focus._replace(tree=max(0, min(focus.tree, len(files[focus.file].trees) - 1)))
        wanted = self.project.options.main_tree
        for name, draft in files.items():
            for number, tree in enumerate(draft.trees):
                if tree.name == wanted or (not wanted and draft.main_tree in (tree, None)):
                    return Focus(name, number)
        return Focus(next(iter(files), ""))

    def draft(self, focus: Focus) -> Draft:
        """Raises Refusal."""
        return self.workspace.file(focus.file).draft

    def tree(self, focus: Focus) -> Item:
        """Raises Refusal."""
        trees = self.draft(focus).trees
        if not 0 <= focus.tree < len(trees):
            raise Refusal("that tree is no longer in the file")
        return trees[focus.tree]

    def edits(self, focus: Focus) -> Edits:
        """Raises Refusal."""
        draft = self.draft(focus)
        return Edits(draft, self._vocabulary(draft))

    def input_edits(self, focus: Focus) -> Edits:
        """The edits of the file that declares the tree's inputs."""
        draft = self._home_of_inputs(self.draft(focus), self.tree(focus))
        return Edits(draft, self._vocabulary(draft))

    def renaming(self) -> Renaming:
        self._catalog_for(None)
        return Renaming(self.workspace.drafts(), self._vocabulary)

    def place_edits(self) -> PlaceEdits:
        """Raises Refusal."""
        if (places := self._follow_places()) is None:
            raise Refusal("places can be edited only in a YAML file that --config names")
        return places

    def rename_place(self, old: str, new: str) -> Outcome:
        """In every tree, and in the configuration if there is one. Raises Refusal."""
        places = self._follow_places()
        return (
            places.rename(old, new, self.renaming()) if places else self.renaming().place(old, new)
        )

    def vocabularies(self) -> dict[Draft, Vocabulary]:
        """Each tree file's."""
        self._catalog_for(None)
        return {draft: self._vocabulary(draft) for draft in self.workspace.drafts()}

    def tree_names(self) -> Collection[str]:
        return self._catalog_for(None).owners

    def new_file(self, name: str) -> Outcome:
        """Raises Refusal."""
        path = self._new_path(name)
        return Outcome(f"Create {name}", [Draft(path, starter(path))])

    def converted(self, focus: Focus, name: str) -> Outcome:
        """Raises Refusal."""
        conversion = Conversion(self.project, self._catalog_for(None), self.draft(focus))
        return conversion.to(self._new_path(name))

    def apply(self, outcome: Outcome, focus: Focus, gesture: str = "") -> Focus:
        """Make an edit a step of the history. Gives what the page is to show then."""
        after = focus
        for draft in outcome.drafts:
            if draft.path not in self.workspace.files:
                after = Focus(self.workspace.folders.name_of(draft.path))
            elif outcome.selection and outcome.selection[0] in draft.items:
                first = draft.items[outcome.selection[0]]
                *_, tree = (first, *first.ancestors())
                after = Focus(focus.file, draft.trees.index(tree), tuple(outcome.selection))
        self.workspace.commit(outcome.label, outcome.drafts, focus, after, gesture)
        return after

    def view(
        self,
        focus: Focus,
        folded: Collection[int],
        sideways: bool,
        may_put_off_check: bool = False,
        known_faces: Collection[int] = (),
    ) -> dict[str, Any]:
        """All that the page shows, but for the palette and what runs in the background.

        If the check is put off, `problems` is None: the page draws while it asks for `check`.
        """
        workspace, focus, places = self.workspace, self.settled(focus), self._follow_places()
        shown: dict[str, Any] = {
            **focus._asdict(),
            "revision": self.revision,
            "downwards": not sideways,
            "files": list(map(self._listed, workspace.files.values())),
            "undo": workspace.undoable[-1].label if workspace.undoable else "",
            "redo": workspace.redoable[-1].label if workspace.redoable else "",
            "configError": self.config_error,
            "site": places and {**places.shown(), "file": self._name(places.draft)},
            "storeFailure": workspace.store_failure,
        }
        shown |= {name: [] for name in ("nodes", "slots", "inputs", "keys", "places", "problems")}
        if not focus.file:
            return shown
        draft = self.draft(focus)
        if draft.error:
            return shown | {"problems": self.check(draft), "excerpt": _excerpt(draft)}
        vocabulary = self._vocabulary(draft)
        shown |= {"format": vocabulary.dialect, "isEditable": draft.is_editable}
        shown["palette"] = f"{self._palette_version} {focus.file}"
        is_long = len(draft.xml.ids if draft.is_editable else ()) > _MOST_NODES_CHECKED_AT_ONCE
        is_put_off = may_put_off_check and is_long and not self._is_checked(draft)
        shown["problems"] = None if is_put_off else self.check(draft)
        if draft.trees:
            tree = draft.trees[focus.tree]
            faces = self._faces.of(tree, vocabulary)
            shown |= nodes_of(draft, faces, folded, sideways)
            shown["faces"] = new_faces(faces.values(), known_faces)
            shown |= names_in(faces.values(), set(self.project.places))
            shown["inputs"] = inputs_of(self._home_of_inputs(draft, tree), tree.name)
            shown["isMain"] = tree is draft.main_tree
        return shown

    def check(self, draft: Draft) -> list[dict[str, Any]]:
        """What `check` finds in a file, as remarks on its nodes."""
        if draft.error:
            source = Source(draft.path, draft.error.source.line)
            return self.problems([Problem(source, draft.error.message, True)])
        if not self._is_checked(draft):
            texts, catalog = self.workspace.texts(), self._catalog_for(draft)
            parsed = draft.xml.document if draft.is_editable else None
            found = self.project.check(draft.path, texts, catalog, parsed)
            self._checked = (draft, self.revision), self.problems(found)
        return self._checked[1]

    def palette(self, focus: Focus) -> dict[str, Any]:
        """The nodes, places and keys that can be used in a file."""
        return {
            "nodes": self._vocabulary(self.draft(focus)).palette(),
            "places": self.project.places,
            "keys": sorted({*self.project.presets.keys, *self.project.inputs}),
        }

    def search(self, query: str) -> list[dict[str, Any]]:
        """The nodes, in every file, whose type, name, ports or note have all these words."""
        words, matches = query.casefold().split(), []
        for draft, number, item in self._all_items():
            ports = " ".join(f"{name}: {value}" for name, value in item.attributes.items())
            note = draft.xml.comment_above(item.id) if draft.is_editable else ""
            details = " ".join(filter(None, (item.name and (item.calls or item.type), ports, note)))
            text = f"{item.label} {item.type} {details}".casefold()
            if words and all(word in text for word in words):
                place = {"file": self._name(draft), "tree": number, "node": item.id}
                matches.append({**place, "text": item.label, "details": details[:_LONGEST_LINE]})
            if len(matches) == _MOST_MATCHES:
                break
        return matches

    def changes(self) -> list[dict[str, Any]]:
        """What Save would change, line by line."""
        name_of = self.workspace.folders.name_of
        return [
            {"file": name_of(path), "lines": changed_lines(before or "", after)}
            for path, before, after in self.workspace.changes()
        ]

    def conflict(self, name: str) -> dict[str, Any]:
        """Both sides of a file's conflict, and what `Workspace.resolve` needs."""
        self.workspace.refresh()
        file = self.workspace.file(name)
        return {
            "mine": changed_lines(file.base or "", file.draft.text),
            "theirs": changed_lines(file.base or "", file.on_disk or ""),
            "isDeleted": file.on_disk is None,
            "canMerge": file.with_both_changes() is not None,
            "disk": file.disk_hash,
        }

    def trial(self, focus: Focus) -> Trial:
        """What to prove or to run for this tree: the mission that calls it, or else itself."""
        draft, tree = self.draft(focus), self.tree(focus)
        options, folders = self.project.options, self.workspace.folders.folders
        named = (each for each in draft.trees if each.name and each.name == options.main_tree)
        main = next(named, draft.main_tree)
        if main and tree.name and any(item.calls == tree.name for item in draft.items.values()):
            tree = main
        # A file's rules name the nodes of its main tree.
        rules = options.rules_for(draft.path, folders) if main in (tree, None) else None
        return Trial(options, self.workspace.texts(), draft.path, tree.name, rules)

    def problems(self, found: Iterable[Problem]) -> list[dict[str, Any]]:
        """As remarks on their nodes."""
        remarks = [{"text": p.message, "source": p.source, "isError": p.is_error} for p in found]
        located: list[dict[str, Any]] = self.located(remarks)
        return located

    def located(self, data: Any, lines: dict[str, Lines] | None = None) -> Any:
        """The data, in which each remark has its file, tree and node in place of its `source`."""
        lines = {} if lines is None else lines
        if isinstance(data, list):
            return [self.located(each, lines) for each in data]
        if not isinstance(data, dict):
            return data
        result = {key: self.located(value, lines) for key, value in data.items()}
        if isinstance(source := result.get("source"), Source):
            del result["source"]
            result |= self._place_of(source, result["text"], lines)
            result["text"] = self.shortened(result["text"])
        return result

    def shortened(self, message: str) -> str:
        """With the files called as the page calls them."""
        home = self.workspace.folders.home
        return message.replace(home + os.sep, "") if home != os.sep else message

    def _follow_places(self) -> PlaceEdits | None:
        """Have the project know the places of the configuration's draft."""
        file = self.workspace.files.get(self.workspace.folders.config or "")
        if file is None:
            return None
        if self._places is None or self._places.draft is not file.draft:
            frame = self.project.factory.bt_sections.settings[NavigationSettings].frame
            self._places, self._catalog = PlaceEdits(file.draft, frame), None
            if self._places.parsed:
                self.project.use_places(self._places.parsed.places)
        return self._places

    def _place_of(self, source: Source, text: str, lines: dict[str, Lines]) -> Mapping[str, Any]:
        path = source.file and os.path.realpath(source.file)
        if path not in self.workspace.files:
            return {"where": self.shortened(str(source))}
        draft = self.workspace.files[path].draft
        if path not in lines:
            lines[path] = Lines(draft)
        where = str(Source(self._name(draft), source.line))
        return {"file": self._name(draft), "where": where, **lines[path].find(source, text)}

    def _name(self, draft: Draft) -> str:
        return self.workspace.folders.name_of(draft.path)

    def _listed(self, file: OpenFile) -> dict[str, Any]:
        return {
            "name": self._name(file.draft),
            "trees": [tree.name for tree in file.draft.trees],
            "isChanged": file.is_changed,
            "hasConflict": file.has_conflict,
            "isUnreadable": file.draft.error is not None,
        }

    def _all_items(self) -> Iterator[tuple[Draft, int, Item]]:
        for draft in self.workspace.drafts():
            for number, tree in enumerate(draft.trees):
                yield from ((draft, number, item) for item in tree.walk())

    def _new_path(self, name: str) -> str:
        path = self.workspace.folders.new_path(name)
        if path in self.workspace.files:
            raise Refusal(f"'{name}' exists already")
        return path

    def _home_of_inputs(self, draft: Draft, tree: Item) -> Draft:
        """Groot2 keeps a project's models in one file, which has no trees."""
        of_models = (each for each in self.workspace.drafts() if not each.trees)
        return next((each for each in (draft, *of_models) if each.models(tree.name)), draft)

    def _is_checked(self, draft: Draft) -> bool:
        return self._checked[0] == (draft, self.revision)

    def _vocabulary(self, draft: Draft) -> Vocabulary:
        catalog = self._catalog_for(draft)
        if draft.path not in self._vocabularies:
            self._vocabularies[draft.path] = Vocabulary(self.project, catalog, draft)
        return self._vocabularies[draft.path]

    def _catalog_for(self, edited: Draft | None) -> Catalog:
        """A catalog of the drafts. Reading it again for each edit would cost a large project dear.

        So it may have an earlier text of the `edited` file, if that offers others the same trees.
        """
        drafts = {draft.path: draft for draft in self.workspace.drafts()}
        earlier = self._catalogued.get(edited.path) if edited else None
        if edited and earlier and (earlier is edited or earlier.offers == edited.offers):
            drafts[edited.path] = earlier
        if self._catalog is None or drafts != self._catalogued:
            self._catalog = self.project.catalog(self.workspace.texts())
            self._catalogued = {draft.path: draft for draft in self.workspace.drafts()}
            self._vocabularies, self._palette_version = {}, new_id()
        return self._catalog


def _excerpt(draft: Draft) -> list[tuple[int, str]]:
    """The numbered lines around a file's error."""
    line = draft.error.source.line if draft.error else 0
    lines = list(enumerate(with_newlines(legible(draft.text)).split("\n"), 1)) if line else []
    around = lines[max(0, line - 1 - _LINES_AROUND_AN_ERROR) : line + _LINES_AROUND_AN_ERROR]
    return [(number, text[:_LONGEST_LINE]) for number, text in around]
