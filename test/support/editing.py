"""The editor without its page, random edits with what each may change, and the editor's server."""

import itertools
import re
from pathlib import Path

from bt_mission.ui.web.editor.disk import DiskSaver, DraftStore, Folders
from bt_mission.ui.web.editor.editor import Editor
from bt_mission.ui.web.editor.edits import NewNode, Spot
from bt_mission.ui.web.editor.project import Options
from bt_mission.ui.web.editor.workspace import Focus, Workspace
from bt_mission.ui.web.editor.xml_text import Refusal
from support.processes import Process
from support.web import Console

READY = "The editor is at"
_VALUES = ["3", "{key}", "a < b && c", 'say "it\'s"', "厨房 🤖", "two\nlines", "&amp;", " x ", ""]
_PARENTS = ["Sequence", "Fallback", "Inverter", "Finally"]
_LEAVES = [NewNode("AlwaysSuccess"), NewNode("Sleep", "", {"msec": "5"})]
# What belongs to a node besides itself: the comments above it, and the rest of its line.
_COMMENT = r"<!--(?:(?!-->).)*-->"
_AFTER = re.compile(rf"[ \t]*(?:{_COMMENT})?[ \t]*\r*\n?[ \t]*", re.DOTALL)


class Session:
    """An editor on some paths, with the focus that a page would keep."""

    def __init__(self, *paths, state, **options):
        folders = Folders(list(map(str, paths)))
        self.workspace = Workspace(folders, DraftStore(Path(state)), DiskSaver())
        self.editor = Editor(self.workspace, Options(**options))
        self.focus = self.editor.settled(Focus())

    @property
    def draft(self):
        return self.editor.draft(self.focus)

    @property
    def text(self):
        return self.draft.text

    @property
    def edits(self):
        return self.editor.edits(self.focus)

    @property
    def tree(self):
        return self.editor.tree(self.focus)

    def id(self, label):
        return next(node for node, item in self.draft.items.items() if item.label == label)

    def apply(self, outcome, gesture=""):
        self.focus = self.editor.apply(outcome, self.focus, gesture)
        return outcome

    def view(self):
        return self.editor.view(self.focus, (), sideways=True)


def start_editor(*arguments, state, port=0, token=None):
    """Stop its `process` when it is no longer needed."""
    env = {"XDG_STATE_HOME": state, "BT_MISSION_WEB_TOKEN": token}
    process = Process("bt-mission", "edit", *arguments, "--port", port, env=env)
    return Console(process, token, READY)


def edit_at_random(session, chance, count):
    """Make edits, and assert that each changes only its own spans. Gives how many were made."""
    made = 0
    for _ in range(count):
        before = session.draft
        if not any(tree.children for tree in before.trees):
            break
        try:
            outcome, spans = _random_edit(session, chance)
        except Refusal:
            continue
        session.apply(outcome)
        _assert_only_changed(before.text, session.text, spans, outcome.label)
        _assert_line_ends_stay(before.text, session.text, outcome.label)
        made += session.text != before.text
    return made


def _random_edit(session, chance):
    """An edit's outcome, and the spans of the old text that it may change."""
    draft, edits = session.draft, session.edits
    nodes = [item for item in draft.items.values() if item.parent]
    node, other = chance.choice(nodes), chance.choice(list(draft.items.values()))
    element = draft.xml.elements[node.id]
    start_tag = (element.start, element.start + len(element.start_tag))
    spot = Spot(chance.choice(["before", "after", "inside"]), other.id)
    kind = chance.choice(
        "set set add paste move delete wrap unwrap type disable note extract".split()  # noqa: SIM905
    )
    if kind == "set":
        name, value = chance.choice([*node.attributes, "name", "extra"]), chance.choice(_VALUES)
        outcome = edits.set(node.id, name, value)
        values = outcome.drafts[0].xml.elements[node.id].values
        assert values == {
            k: v for k, v in {**element.values, name: value}.items() if v or k != name
        }
        old = [each.value_span for each in element.attributes if each.name == name and value]
        return outcome, old or [start_tag]
    if kind == "disable":
        return edits.disable([node.id]), [start_tag]
    if kind == "type":
        outcome = edits.change_type(node.id, NewNode(chance.choice(_PARENTS)))
        return outcome, [start_tag, (element.content_end, element.end)]
    if kind == "note":
        outcome = edits.note(node.id, chance.choice(["Why <so>?", ""]))
        return outcome, [(_own_span(draft, node)[0], element.start)]
    if kind in ("add", "paste", "move"):
        return _placed(session, kind, node, spot, chance)
    if kind == "delete":
        outcome = edits.delete([node.id])
        inside = sum(
            element.start < each.start < element.end for each in draft.xml.document.comments
        )
        comments = len(outcome.drafts[0].xml.document.comments)
        assert comments == len(draft.xml.document.comments) - inside
        return outcome, [_own_span(draft, node)]
    if kind == "wrap":
        outcome = edits.wrap([node.id], NewNode(chance.choice(_PARENTS)))
    elif kind == "unwrap":
        outcome = edits.unwrap(node.id)
    else:
        outcome = edits.extract([node.id], f"Part{chance.randrange(10**9)}")
    _assert_nothing_is_lost(draft, outcome.drafts[0], but=node.id if kind == "unwrap" else None)
    if kind != "extract":
        return outcome, [element.span]
    *_, tree = node.ancestors()
    root, end = draft.xml.elements[draft.xml.root], draft.xml.elements[tree.id].end
    root_tag = (root.start, root.start + len(root.start_tag))
    return outcome, [root_tag, element.span, (end, _own_span(draft, tree)[1])]


def _placed(session, kind, node, spot, chance):
    draft, edits = session.draft, session.edits
    if kind == "add":
        outcome = edits.add(spot, chance.choice(_LEAVES))
    elif kind == "paste":
        outcome = edits.paste(spot, edits.copied([node.id]))
    else:
        outcome = edits.move([node.id], spot)
    after = outcome.drafts[0]
    _assert_nothing_is_lost(draft, after)
    new = after.item(outcome.selection[0])
    if kind == "paste":
        assert [(e.type, e.attributes) for e in new.walk()] == [
            (e.type, e.attributes) for e in node.walk()
        ]
    spans = [_own_span(draft, node)] if kind == "move" else []
    siblings = [each for each in new.parent.children if each is not new]
    if not siblings:
        return outcome, [*spans, draft.xml.elements[new.parent.id].span]
    neighbour = siblings[max(new.parent.children.index(new) - 1, 0)]
    if _margin(after, neighbour) is not None:
        assert _margin(after, new) in (_margin(after, neighbour), None if kind == "move" else "?")
    (start, end), old = _own_span(draft, neighbour), draft.xml.elements[neighbour.id]
    if new.parent.id not in draft.items:  # It shares a new Sequence with its neighbour.
        return outcome, [*spans, old.span]
    return outcome, [*spans, (start, old.start), (old.end, end)]


def _margin(draft, item):
    """The indentation of a node that begins its line."""
    start = draft.xml.elements[item.id].start
    margin = draft.text[draft.text.rfind("\n", 0, start) + 1 : start]
    return None if margin.strip() else margin


def _own_span(draft, item):
    element = draft.xml.elements[item.id]
    comments = {each.end: each.start for each in draft.xml.document.comments}
    start = len(draft.text[: element.start].rstrip())
    while start in comments:
        start = len(draft.text[: comments[start]].rstrip())
    return start, _AFTER.match(draft.text, element.end).end()


def _assert_only_changed(before, after, spans, label):
    kept, position = [], 0
    for start, end in sorted(spans):
        kept.append(before[position : max(position, start)])
        position = max(position, end)
    first, *middle = kept
    assert after.startswith(first) and after.endswith(before[position:]), label
    found = len(first)
    for piece in middle:
        found = after.index(piece, found) + len(piece)
    assert found <= len(after) - len(before[position:]), label


def _assert_line_ends_stay(before, after, label):
    kinds = [set(re.findall(r"\r*\n", text)) for text in (before, after)]
    assert kinds[1] <= (kinds[0] or {"\n"}), label


def _assert_nothing_is_lost(before, after, but=None):
    for node, item in before.items.items():
        if node != but:
            kept = after.items[node]
            assert (kept.type, kept.name, kept.attributes) == (
                item.type,
                item.name,
                item.attributes,
            )
    words = [
        sorted(itertools.chain(*(c.of(draft.text).split() for c in draft.xml.document.comments)))
        for draft in (before, after)
    ]
    assert set(words[0]) <= set(words[1]) and len(words[0]) <= len(words[1])
