"""The edits of one file's trees, each as a user means it: add, move, wrap, extract and so on."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bt_mission.engine.errors import TreeError
from bt_mission.engine.node import Node
from bt_mission.loading.description import FORMAT_3
from bt_mission.loading.xml_reader import CALLS
from bt_mission.treefile.problems import quoted
from bt_mission.ui.web.editor.drafts import TREE, Draft, Item
from bt_mission.ui.web.editor.vocabulary import Vocabulary
from bt_mission.ui.web.editor.xml_text import Fragment, Refusal, Splice, XmlText

# Each of these skips a node. A node that has a condition of its own in one gets the other.
_SWITCHES = {"_skipIf": "true", "_while": "false"}
_DIRECTIONS = ("input", "output", "inout")
_PLAIN_NAME = re.compile(r"[^\W\d][\w.-]*")
_SECTIONS = ("root", TREE, "include", "TreeNodesModel")


@dataclass
class Outcome:
    """What an edit has made: new drafts, the nodes to select, and what the user should know."""

    label: str
    drafts: list[Draft]
    selection: Sequence[int] = ()
    notes: list[str] = field(default_factory=list)


class Spot(NamedTuple):
    """Where nodes go: "before", "after" or "inside" a node."""

    where: str
    node: int


class NewNode(NamedTuple):
    """A node of the palette. For a SubTree, `calls` is the tree's ID."""

    type: str
    calls: str = ""
    attributes: Mapping[str, str] = {}


def is_disabled(item: Item) -> bool:
    return bool(_switches_on(item))


def _switches_on(item: Item) -> list[str]:
    return [name for name, off in _SWITCHES.items() if item.attributes.get(name, "").strip() == off]


def shares_keys(call: Item) -> bool:
    """Whether a subtree has its caller's keys under their own names."""
    flags = ("_autoremap", "__autoremap", "__shared_blackboard")
    return any(call.attributes.get(flag, "").strip().lower() in ("1", "true") for flag in flags)


def checked_key(name: str) -> str:
    """A name that a port, a script and a SubTree's attribute can all have. Raises Refusal."""
    if not name.isidentifier() or name.startswith("_") or name in ("name", "ID", "true", "false"):
        rule = "letters, digits and _, beginning with a letter, and not name, ID, true or false"
        raise Refusal(f"{quoted(name)} cannot be a key. Use {rule}")
    return name


def checked_tree_name(name: str, taken: Collection[str]) -> str:
    """Raises Refusal."""
    if not name.strip() or name != name.strip() or not name.isprintable():
        raise Refusal(f"{quoted(name)} cannot be a tree's name")
    if name in taken:
        raise Refusal(f"there is a tree {quoted(name)} already")
    return name


class Edits:
    """Each method gives the outcome of one edit of a draft, or raises Refusal."""

    def __init__(self, draft: Draft, vocabulary: Vocabulary) -> None:
        self._draft, self._xml, self._vocabulary = draft, draft.xml, vocabulary

    def add(self, spot: Spot, node: NewNode) -> Outcome:
        return self._placed(f"Add {node.calls or node.type}", self._draft, spot, [self._new(node)])

    def copied(self, nodes: Iterable[int]) -> str:
        """The nodes as XML, for the clipboard."""
        fragments = (self._xml.fragment(item.id) for item in self._tops(nodes))
        return "".join(
            "  " * level + f"{line}\n" for each in fragments for level, line in each.lines
        )

    def paste(self, spot: Spot, text: str) -> Outcome:
        """Of a whole file or tree, it takes the nodes."""
        try:
            pasted = XmlText("the clipboard", f"<root>\n{text}\n</root>")
        except TreeError as error:
            raise Refusal(f"the clipboard holds no nodes: {error.message}") from None
        nodes, pending = [], [pasted.root]
        while pending:
            node = pending.pop()
            if pasted.elements[node].tag in ("root", TREE):
                pending += pasted.children(node)[::-1]
            elif pasted.elements[node].tag not in _SECTIONS:
                nodes.append(node)
        if not nodes:
            raise Refusal("the clipboard holds no nodes. Copy some first")
        return self._placed("Paste", self._draft, spot, [pasted.fragment(n, True) for n in nodes])

    def duplicate(self, nodes: Iterable[int]) -> Outcome:
        tops = self._tops(nodes)
        outcome = self.paste(Spot("after", tops[-1].id), self.copied(item.id for item in tops))
        outcome.label = f"Duplicate {_named(tops)}"
        return outcome

    def move(self, nodes: Iterable[int], spot: Spot) -> Outcome:
        """The comments that belong to the nodes go with them."""
        tops, anchor = self._tops(nodes), self._draft.item(spot.node)
        if any(item in tops for item in (anchor, *anchor.ancestors())):
            raise Refusal("a node cannot be moved into itself")
        fragments = [self._xml.fragment(item.id, with_comments=True) for item in tops]
        cuts = [self._xml.remove(item.id, with_comments=True) for item in tops]
        label, (parent, index, _) = f"Move {_named(tops)}", self._resolved(anchor, spot.where)
        # Mostly the nodes go beside one that stays, and then the text is parsed only once.
        beside = parent.children[max(index - 1, 0)] if parent.children else None
        if beside and beside not in tops and self._vocabulary.child_range(parent)[1] is None:
            splice = self._xml.insert(parent.id, index, fragments)
            if not any(cut.start <= splice.start <= cut.end for cut in cuts):
                return self._outcome(label, [*cuts, splice], [item.id for item in tops])
        return self._placed(label, Draft.of(self._xml.spliced(cuts)), spot, fragments)

    def delete(self, nodes: Iterable[int]) -> Outcome:
        """The comments around the nodes stay."""
        tops = self._tops(nodes)
        parent = _parent_of(tops[0])
        index = parent.children.index(tops[0])
        nearest = [*parent.children[index:], *parent.children[:index][::-1], parent]
        selected = next(item for item in nearest if item not in tops)
        return Outcome(f"Delete {_named(tops)}", [Draft.of(self._without(tops))], [selected.id])

    def set(self, node: int, attribute: str, value: str) -> Outcome:
        """Set a node's name, port or condition. An empty value takes it out."""
        (item,) = self._tops([node])
        if attribute == "ID" and attribute not in item.attributes:
            raise Refusal("ID is no port. Change the node's type instead")
        splices = self._xml.set_attribute(node, attribute, value or None)
        return self._outcome(f"Set {attribute} of {item.label}", splices, [node])

    def note(self, node: int, text: str) -> Outcome:
        """Set the comment above a node or a tree."""
        label = f"Change the note on {self._draft.item(node).label}"
        return self._outcome(label, self._xml.set_comment_above(node, text), [node])

    def wrap(self, nodes: Iterable[int], node: NewNode) -> Outcome:
        tops = self._neighbours(nodes)
        most = self._class_for(node).bt_child_range[1]
        if most == 0 or node.calls:
            raise Refusal(f"{node.calls or node.type} takes no children")
        inner = self._fragments(tops)
        if most is not None and len(tops) > most:
            inner = [self._grouped(tops, inner)]
        wrapper = self._new(node, inner)
        splices = self._in_place_of(tops, wrapper)
        return self._outcome(f"Wrap in {node.type}", splices, wrapper.ids[:1])

    def unwrap(self, node: int) -> Outcome:
        """Take a node out, and put its children in its place."""
        (item,) = self._tops([node])
        if not item.children:
            raise Refusal(f"{item.label} has no children to put in its place")
        parent = _parent_of(item)
        most = self._vocabulary.child_range(parent)[1]
        if most is not None and len(parent.children) + len(item.children) - 1 > most:
            raise Refusal(f"{parent.label} has no room for {len(item.children)} children")
        children = [self._xml.fragment(child.id, with_comments=True) for child in item.children]
        splice = self._xml.replace(node, [*self._xml.comments_in(node), *children])
        return self._outcome(f"Unwrap {item.label}", [splice], [c.id for c in item.children])

    def change_type(self, node: int, new: NewNode) -> Outcome:
        """The name, the conditions, a target and the ports that both types have are kept."""
        (item,) = self._tops([node])
        old, cls = self._vocabulary.class_of(item), self._class_for(new)
        if item.children and (new.calls or cls.bt_child_range == (0, 0)):
            raise Refusal(f"{new.calls or new.type} takes no children. Move them out first")
        xml, dropped = self._xml, []
        renamed = dict(zip(*map(self._vocabulary.targets_of, (old, cls)), strict=False))
        for name in item.attributes:
            if name in cls.bt_ports or name.startswith("_") or (new.calls and item.calls):
                continue
            if name in renamed and renamed[name] not in item.attributes:
                xml = xml.spliced([xml.rename_attribute(node, name, renamed[name])])
            elif name in old.bt_ports or item.calls:
                dropped.append(f'{name}="{item.attributes[name]}"')
                xml = xml.spliced(xml.set_attribute(node, name, None))
        tag, identifier = self._spelling(new, is_explicit=bool(item.kind))
        xml = xml.spliced(xml.set_attribute(node, "ID", identifier or None))
        xml = xml.spliced(xml.set_tag(node, tag))
        notes = [f"{new.calls or new.type} has no use for {', '.join(dropped)}."] if dropped else []
        return Outcome(f"Change to {new.calls or new.type}", [Draft.of(xml)], [node], notes)

    def disable(self, nodes: Iterable[int]) -> Outcome:
        """Have the nodes skipped. If all are, let them run again."""
        tops, splices = self._tops(nodes), []
        if all(map(is_disabled, tops)):
            for item in tops:
                splices += self._xml.set_attribute(item.id, _switches_on(item)[0], None)
            return self._outcome(f"Enable {_named(tops)}", splices, [item.id for item in tops])
        for item in (each for each in tops if not is_disabled(each)):
            free = next((name for name in _SWITCHES if not item.attributes.get(name)), None)
            if free is None:
                raise Refusal(
                    f"{item.label} has both _skipIf and _while. Wrap it, and disable that"
                )
            splices += self._xml.set_attribute(item.id, free, _SWITCHES[free])
        return self._outcome(f"Disable {_named(tops)}", splices, [item.id for item in tops])

    def extract(self, nodes: Iterable[int], name: str) -> Outcome:
        """Make a tree of the nodes, and call it with the keys that they use."""
        tops = self._neighbours(nodes)
        *_, tree = tops[0].ancestors()
        call = self._new(NewNode("SubTree", name, self._remapping(tops, tree)))
        inner = self._fragments(tops)
        body = inner if len(tops) == 1 else [self._grouped(tops, inner)]
        xml = self._xml.spliced(self._in_place_of(tops, call))
        xml, _ = self._with_tree(xml, name, body, after=tree.id)
        return Outcome(f"Extract {name}", [Draft.of(xml)], call.ids)

    def add_tree(self, name: str) -> Outcome:
        last = self._draft.trees[-1].id if self._draft.trees else None
        xml, tree = self._with_tree(self._xml, name, [], after=last)
        return Outcome(f"Add the tree {name}", [Draft.of(xml)], [tree])

    def delete_tree(self, tree: Item) -> Outcome:
        """Its inputs and outputs go with it."""
        xml = self._xml
        splices = [xml.remove(each) for each in (tree.id, *self._draft.models(tree.name))]
        if xml.elements[xml.root].get("main_tree_to_execute") == tree.name:
            splices += xml.set_attribute(xml.root, "main_tree_to_execute", None)
        return self._outcome(f"Delete the tree {tree.label}", splices, [])

    def make_main(self, tree: Item) -> Outcome:
        """Make it the tree that `run` takes."""
        splices = self._xml.set_attribute(self._xml.root, "main_tree_to_execute", tree.name or None)
        return self._outcome(f"Make {tree.label} the main tree", splices, [tree.id])

    def add_input(self, tree: str, name: str, type: str) -> Outcome:
        xml = self._xml
        if not tree:
            raise Refusal("give the tree a name first")
        if any(xml.elements[port].get("name") == name for port in self._draft.ports(tree)):
            raise Refusal(f"{tree} has {quoted(name)} already")
        attributes = {"name": checked_key(name), **({"type": type} if type else {})}
        fragment = xml.new_element("input_port", attributes)
        parents = self._draft.models(tree)
        if not parents:
            fragment = xml.new_element("SubTree", {"ID": tree}, [fragment])
            parents = xml.children(xml.root, "TreeNodesModel")
        if not parents:
            fragment, parents = xml.new_element("TreeNodesModel", {}, [fragment]), [xml.root]
        splice = xml.insert(parents[-1], len(xml.children(parents[-1])), [fragment])
        return self._outcome(f"Add the input {name}", [splice], [])

    def set_input(self, tree: str, port: int, fact: str, value: str) -> Outcome:
        """Set the direction, type, default, choices, min, max or description of a tree's port."""
        xml, element = self._xml, self._xml.elements[self._port(tree, port)]
        if fact == "direction" and value in _DIRECTIONS:
            splices = xml.set_tag(port, f"{value}_port")
        elif fact == "description" and fact not in element.values and not element.children:
            splices = [xml.set_content(port, value)]
        elif fact in ("type", "default", "choices", "min", "max", "description"):
            splices = xml.set_attribute(port, fact, value or None)
        else:
            raise Refusal(f"an input cannot have {fact} {quoted(value)}")
        return self._outcome(f"Set {fact} of {element.get('name')}", splices, [])

    def delete_input(self, tree: str, port: int) -> Outcome:
        """A model that is left empty goes too."""
        xml, gone = self._xml, self._port(tree, port)
        while xml.children(parent := xml.parents[gone]) == [gone] and not xml.comments_in(parent):
            if parent == xml.root:
                break
            gone = parent
        label = f"Delete the input {xml.elements[port].get('name')}"
        return self._outcome(label, [xml.remove(gone)], [])

    def _outcome(self, label: str, splices: Iterable[Splice], selection: Sequence[int]) -> Outcome:
        return Outcome(label, [Draft.of(self._xml.spliced(splices))], selection)

    def _port(self, tree: str, port: int) -> int:
        if port not in self._draft.ports(tree):
            raise Refusal("that input is no longer in the file")
        return port

    def _tops(self, nodes: Iterable[int]) -> list[Item]:
        """The nodes that are not below another of them, in the order of the text."""
        items = {item for item in map(self._draft.item, nodes) if item.parent is not None}
        tops = [item for item in items if items.isdisjoint(item.ancestors())]
        if not tops:
            raise Refusal("select a node first")
        return sorted(tops, key=lambda item: self._xml.elements[item.id].start)

    def _neighbours(self, nodes: Iterable[int]) -> list[Item]:
        tops = self._tops(nodes)
        siblings = _parent_of(tops[0]).children
        first = siblings.index(tops[0])
        if siblings[first : first + len(tops)] != tops:
            raise Refusal("select nodes that follow each other under one parent")
        return tops

    def _fragments(self, tops: Sequence[Item]) -> list[Fragment]:
        """A comment above the first stays, as it may well be about them all."""
        return [self._xml.fragment(item.id, with_comments=item is not tops[0]) for item in tops]

    def _in_place_of(self, tops: Sequence[Item], fragment: Fragment) -> list[Splice]:
        others = (self._xml.remove(item.id, with_comments=True) for item in tops[1:])
        return [self._xml.replace(tops[0].id, [fragment]), *others]

    def _without(self, tops: Sequence[Item]) -> XmlText:
        return self._xml.spliced(self._xml.remove(item.id) for item in tops)

    def _grouped(self, tops: Sequence[Item], fragments: Sequence[Fragment]) -> Fragment:
        """Siblings under one node, which runs them as their parent did if it can."""
        parent = _parent_of(tops[0])
        is_plain = parent.parent is not None and not self._vocabulary.class_of(parent).bt_ports
        can_repeat = is_plain and self._vocabulary.child_range(parent) == (1, None)
        return self._new(NewNode(parent.type if can_repeat else "Sequence"), fragments)

    def _class_for(self, node: NewNode) -> type[Node]:
        cls = self._vocabulary.class_named(node.type)
        if cls is None or (node.type in CALLS) != bool(node.calls):
            raise Refusal(f"there is no node {quoted(node.type)}")
        return cls

    def _spelling(self, node: NewNode, is_explicit: bool = False) -> tuple[str, str]:
        """A node's tag, and its ID if it needs one."""
        kind = self._class_for(node).bt_kind
        if node.calls:
            return node.type, node.calls
        if is_explicit or not _PLAIN_NAME.fullmatch(node.type):
            return kind, node.type
        return node.type, ""

    def _new(self, node: NewNode, children: Sequence[Fragment] = ()) -> Fragment:
        tag, identifier = self._spelling(node)
        attributes = {"ID": identifier, **node.attributes} if identifier else node.attributes
        return self._xml.new_element(tag, attributes, children)

    def _placed(self, label: str, draft: Draft, spot: Spot, nodes: list[Fragment]) -> Outcome:
        """Where a parent has no room, the nodes share a new Sequence with their neighbour."""
        xml, selection = draft.xml, [each.ids[0] for each in nodes]
        parent, index, neighbour = self._resolved(draft.item(spot.node), spot.where)
        most = self._vocabulary.child_range(parent)[1]
        if most is None or len(parent.children) + len(nodes) <= most:
            splice = xml.insert(parent.id, index, nodes)
        elif len(parent.children) < most or neighbour is None:
            splice = xml.insert(parent.id, index, [self._new(NewNode("Sequence"), nodes)])
        elif neighbour.type == "Sequence" and not neighbour.attributes:
            end = 0 if spot.where == "before" else len(neighbour.children)
            splice = xml.insert(neighbour.id, end, nodes)
        else:
            old = xml.fragment(neighbour.id)
            group = [*nodes, old] if spot.where == "before" else [old, *nodes]
            splice = xml.replace(neighbour.id, [self._new(NewNode("Sequence"), group)])
        return Outcome(label, [Draft.of(xml.spliced([splice]))], selection)

    def _resolved(self, anchor: Item, where: str) -> tuple[Item, int, Item | None]:
        """The parent, the place among its children, and the child next to that."""
        if where not in ("before", "after", "inside"):
            raise Refusal(f"{quoted(where)} is not before, after or inside")
        takes_children = self._vocabulary.child_range(anchor)[1] != 0
        if anchor.parent is None or (where == "inside" and takes_children):
            return anchor, len(anchor.children), anchor.children[-1] if anchor.children else None
        index = anchor.parent.children.index(anchor)
        return anchor.parent, index if where == "before" else index + 1, anchor

    def _remapping(self, tops: Sequence[Item], tree: Item) -> dict[str, str]:
        inside = [item for top in tops for item in top.walk()]
        keys = {key for item in inside for key in self._vocabulary.keys_named(item)}
        # A target such as "cup" means the key of that name, if there is one.
        written = {key for item in tree.walk() for key in self._vocabulary.keys_of(item)[1]}
        written |= {self._xml.elements[port].get("name") for port in self._draft.ports(tree.name)}
        for item in inside:
            ports = self._vocabulary.targets_of(self._vocabulary.class_of(item))
            targets = (item.attributes.get(port, "") for port in ports)
            keys |= written & {name.strip() for target in targets for name in target.split(";")}
        keys = {key for key in keys if not key.startswith("@")}
        if private := sorted(key for key in keys if key.startswith("_")):
            raise Refusal(f"the key {quoted(private[0])} is private to its tree. Rename it first")
        can_list = all(_PLAIN_NAME.fullmatch(key) and key not in ("name", "ID") for key in keys)
        if can_list and not any(map(shares_keys, inside)):
            return {key: f"{{{key}}}" for key in sorted(keys)}
        is_format_3 = self._vocabulary.dialect == FORMAT_3
        return {"__shared_blackboard" if is_format_3 else "_autoremap": "true"}

    def _with_tree(
        self, xml: XmlText, name: str, body: Sequence[Fragment], after: int | None
    ) -> tuple[XmlText, int]:
        """With one more tree. The file's only tree so far remains the one that runs."""
        tree = xml.new_element(TREE, {"ID": name}, body)
        index = 0 if after is None else xml.children(xml.root).index(after) + 1
        splices = [xml.insert(xml.root, index, [tree])]
        if len(self._draft.trees) == 1:
            (only,) = self._draft.trees
            if not only.name:
                raise Refusal("give the file's first tree a name first")
            if not xml.elements[xml.root].get("main_tree_to_execute"):
                splices += xml.set_attribute(xml.root, "main_tree_to_execute", only.name)
        return xml.spliced(splices), tree.ids[0]


def _parent_of(item: Item) -> Item:
    assert item.parent is not None
    return item.parent


def _named(items: Sequence[Item]) -> str:
    return items[0].label if len(items) == 1 else f"{len(items)} nodes"
