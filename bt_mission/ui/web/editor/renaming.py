"""Renaming a tree, a key or a place in every file. What cannot be followed is named in a note."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from bt_mission.engine.node import Node
from bt_mission.engine.ports import reference
from bt_mission.nodes.attachments import ATTACHMENTS
from bt_mission.script import Program
from bt_mission.treefile.problems import quoted
from bt_mission.ui.web.editor.drafts import Draft, Item
from bt_mission.ui.web.editor.edits import Outcome, checked_key, checked_tree_name, shares_keys
from bt_mission.ui.web.editor.vocabulary import Vocabulary
from bt_mission.ui.web.editor.xml_text import Refusal, Splice

# Put in the place of one word, to ask a node whether it takes that word for a key.
_PROBE = "bt_renamed_key"
_PLACE_NAME = re.compile(r"[^\W\d][\w.-]*")
_MOST_NAMED = 3


def checked_place_name(name: str) -> str:
    """Raises Refusal."""
    if not _PLACE_NAME.fullmatch(name):
        raise Refusal(f"{quoted(name)} cannot be a place's name. Use letters, digits and _")
    return name


class _Use(NamedTuple):
    """A node, with where it is."""

    draft: Draft
    tree: Item
    item: Item
    vocabulary: Vocabulary

    @property
    def called(self) -> str:
        return self.vocabulary.called_by(self.item)

    @property
    def targets(self) -> list[str]:
        return self.vocabulary.targets_of(self.vocabulary.class_of(self.item))

    @property
    def keys(self) -> set[str]:
        return self.vocabulary.keys_named(self.item)


class Renaming:
    """One renaming across the drafts. Each public method raises Refusal."""

    def __init__(
        self, drafts: Sequence[Draft], vocabulary_of: Callable[[Draft], Vocabulary]
    ) -> None:
        self._drafts = drafts
        self._uses: list[_Use] = []
        for draft in drafts:
            vocabulary = vocabulary_of(draft)
            for tree in draft.trees:
                self._uses += [_Use(draft, tree, n, vocabulary) for n in tree.walk() if n.parent]
        self._trees = [(draft, tree) for draft in drafts for tree in draft.trees]
        self._splices: dict[Draft, list[Splice]] = defaultdict(list)
        self._notes = [
            f"{draft.name} cannot be read, and is left as it is." for draft in drafts if draft.error
        ]

    def tree(self, draft: Draft, tree: Item, new: str) -> Outcome:
        old = tree.name
        checked_tree_name(new, [each.name for _, each in self._trees])
        self._set(draft, tree.id, "ID", new)
        for use in self._calls_of(tree):
            if use.item.calls or use.item.kind:
                self._set(use.draft, use.item.id, "ID", new)
            else:
                self._splices[use.draft] += use.draft.xml.set_tag(use.item.id, new)
        for each in self._drafts:
            if old and each.is_editable and self._tree_meant(old, each) is tree:
                for model in each.models(old):
                    self._set(each, model, "ID", new)
                if each.xml.elements[each.xml.root].get("main_tree_to_execute") == old:
                    self._set(each, each.xml.root, "main_tree_to_execute", new)
        return self._outcome(f"Rename {old or 'the tree'} to {new}")

    def key(self, tree: Item, old: str, new: str) -> Outcome:
        """Rename a key of one tree, and its port in the calls. A key with `@` is every tree's."""
        is_global = old.startswith("@")
        new = "@" + checked_key(new.removeprefix("@")) if is_global else checked_key(new)
        uses = [use for use in self._uses if is_global or use.tree is tree]
        ports = [] if is_global else list(self._ports_of(tree))
        names = {draft.xml.elements[port].get("name"): (draft, port) for draft, port in ports}
        if new in names or any(new in use.keys for use in uses):
            raise Refusal(f"the key {quoted(new)} is in use already")
        is_set_here = old in names or any(old in u.vocabulary.keys_of(u.item)[1] for u in uses)
        for use in uses:
            self._rename_key_in(use, old, new, is_set_here)
        if old in names:
            self._set(*names[old], "name", new)
        if not is_global:
            for call in self._calls_of(tree):
                self._rename_port_in(call, old, new)
        twin = old.removeprefix("@") if is_global else f"@{old}"
        self._note_left(
            f"{quoted(twin)} may be the same key", [u for u in self._uses if twin in u.keys]
        )
        return self._outcome(f"Rename the key {old} to {new}")

    def place(self, old: str, new: str) -> Outcome:
        """Rename it where it becomes a target: directly, or through keys, loops and subtrees."""
        checked_place_name(new)
        place_keys, left = self._place_keys(), []
        for use in self._uses:
            for name, value in use.item.attributes.items():
                renamed = _with_place(value, old, new)
                if renamed == value:
                    continue
                if use.draft.is_editable and self._holds_places(use, name, place_keys):
                    self._set(use.draft, use.item.id, name, renamed)
                else:
                    left.append(use)
        for _, tree in self._trees:
            for draft, port in self._ports_of(tree):
                element = draft.xml.elements[port]
                if (tree, element.get("name")) in place_keys:
                    for name in {"default", "choices"} & element.values.keys():
                        self._set(draft, port, name, _with_place(element.get(name), old, new))
        self._note_left(f"{quoted(old)} does not seem to be the place, or is in JSON", left)
        return self._outcome(f"Rename the place {old} to {new}")

    def _outcome(self, label: str) -> Outcome:
        drafts = [Draft.of(draft.xml.spliced(each)) for draft, each in self._splices.items()]
        return Outcome(label, drafts, notes=self._notes)

    def _set(self, draft: Draft, node: int, attribute: str, value: str) -> None:
        self._splices[draft] += draft.xml.set_attribute(node, attribute, value)

    def _note_left(self, why: str, uses: Sequence[_Use]) -> None:
        places = list(dict.fromkeys(f"{use.draft.name}:{use.item.line}" for use in uses))
        if places:
            more = f" and {len(places) - _MOST_NAMED} more" if places[_MOST_NAMED:] else ""
            self._notes.append(f"Left at {', '.join(places[:_MOST_NAMED])}{more}: {why}.")

    def _tree_meant(self, name: str, caller: Draft) -> Item | None:
        """As the loader has it: the file's own tree of that name, and else the first."""
        own = (tree for tree in reversed(caller.trees) if tree.name == name)
        others = (tree for _, tree in self._trees if tree.name == name)
        return (next(own, None) or next(others, None)) if name else None

    def _calls_of(self, tree: Item) -> list[_Use]:
        calls = (use for use in self._uses if use.called == tree.name)
        return [use for use in calls if self._tree_meant(use.called, use.draft) is tree]

    def _ports_of(self, tree: Item) -> Iterator[tuple[Draft, int]]:
        for draft in self._drafts:
            ports = draft.ports(tree.name)
            if ports and self._tree_meant(tree.name, draft) is tree:
                yield from ((draft, port) for port in ports)

    def _uses_key(self, tree: Item | None, key: str, seen: set[Item]) -> bool:
        """Whether a tree, or one that shares its keys, has this key."""
        if tree is None or tree in seen:
            return False
        seen.add(tree)
        for use in (each for each in self._uses if each.tree is tree):
            inner = self._tree_meant(use.called, use.draft) if shares_keys(use.item) else None
            if key in use.keys or self._uses_key(inner, key, seen):
                return True
        return False

    def _rename_key_in(self, use: _Use, old: str, new: str, is_set_here: bool) -> None:
        item, cls = use.item, use.vocabulary.class_of(use.item)
        changed: dict[str, str] = {}
        for name, value in item.attributes.items():
            if name == old and value.strip() == "{=}":
                changed[name] = f"{{{new}}}"
            elif is_set_here and name in use.targets and "{" not in value:
                changed[name] = _with_place(value, old, new)
            elif old in value:
                changed[name] = _with_key(use, name, old, new)
        for name, port in cls.bt_ports.items():
            if name not in item.attributes and port.key_in(port.default) == old:
                changed[name] = f"{{{new}}}"
        is_shared = shares_keys(item) and old not in item.attributes and not old.startswith("@")
        if is_shared and self._uses_key(self._tree_meant(use.called, use.draft), old, set()):
            self._require_remapping(use)
            changed[old] = f"{{{new}}}"
        for name, value in changed.items():
            self._set(use.draft, item.id, name, value)

    def _rename_port_in(self, call: _Use, old: str, new: str) -> None:
        draft, item = call.draft, call.item
        if new in item.attributes:
            raise Refusal(f"the call at {draft.name}:{item.line} passes {quoted(new)} already")
        if old in item.attributes:
            self._splices[draft].append(draft.xml.rename_attribute(item.id, old, new))
            if item.attributes[old].strip() == "{=}":
                self._set(draft, item.id, old, f"{{{old}}}")
        elif shares_keys(item):
            self._require_remapping(call)
            self._set(draft, item.id, new, f"{{{old}}}")

    def _require_remapping(self, call: _Use) -> None:
        if "__shared_blackboard" in call.item.attributes:
            place = f"{call.draft.name}:{call.item.line}"
            raise Refusal(
                f"the call at {place} shares its blackboard. Convert it to format 4 first"
            )

    def _place_keys(self) -> set[tuple[Item | None, str]]:
        """The keys whose values become targets, each with its tree."""
        found: set[tuple[Item | None, str]] = set()
        for _, tree in self._trees:
            ports = (draft.xml.elements[port] for draft, port in self._ports_of(tree))
            found |= {(tree, port.get("name")) for port in ports if "place" in port.get("type")}
        count = -1
        while count < len(found):
            count = len(found)
            for use in self._uses:
                found |= {(use.tree, key) for key in self._keys_for_targets(use, found)}
        return found

    def _keys_for_targets(self, use: _Use, known: set[tuple[Item | None, str]]) -> Iterator[str]:
        item, cls = use.item, use.vocabulary.class_of(use.item)
        for port in use.targets:
            if key := reference(item.attributes.get(port), port):
                yield key
        if use.called:
            inner = self._tree_meant(use.called, use.draft)
            for port in [key for tree, key in known if tree is inner]:
                given = item.attributes.get(port, "{=}" if shares_keys(item) else "")
                if key := use.vocabulary.key_passed(item, port, given):
                    yield key
        elif cls.bt_handover is not Node.bt_handover:
            feeds_a_target = any((use.tree, key) in known for key in use.keys)
            yield from use.keys if feeds_a_target else ()

    def _holds_places(self, use: _Use, attribute: str, keys: set[tuple[Item | None, str]]) -> bool:
        cls, value = use.vocabulary.class_of(use.item), use.item.attributes[attribute]
        port = cls.bt_ports.get(attribute)
        if attribute in ATTACHMENTS or (port and port.type is Program):
            named = use.vocabulary.keys_named(use.item, {attribute: value})
            return any((use.tree, key) in keys for key in named)
        if use.called:
            return (self._tree_meant(use.called, use.draft), attribute) in keys
        if use.targets:
            return attribute in use.targets
        # A loop's items, a Switch's cases, a question's choices.
        return any((use.tree, key) in keys for key in use.keys)


def _with_key(use: _Use, attribute: str, old: str, new: str) -> str:
    """The value with `new` for each word that the node itself takes for the key."""
    value = use.item.attributes[attribute]

    def replacement(word: re.Match[str]) -> str:
        probed: Mapping[str, str] = {
            **use.item.attributes,
            attribute: value[: word.start()] + _PROBE + value[word.end() :],
        }
        return new if _PROBE in use.vocabulary.keys_named(use.item, probed) else old

    return re.sub(rf"(?<![\w@]){re.escape(old)}(?!\w)", replacement, value)


def _with_place(value: str, old: str, new: str) -> str:
    """With `new` where `old` is the whole value, an item of its list, or a text in quotes."""
    name = re.escape(old)
    value = re.sub(rf"(^|;)(\s*){name}(?=\s*(?:;|$))", lambda m: m[1] + m[2] + new, value)
    return re.sub(rf"(['\"]){name}\1", lambda m: m[1] + new + m[1], value)
