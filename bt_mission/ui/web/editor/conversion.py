"""A format 3 or JSON file as a new file of format 4. Where the two differ, a note says how."""

from __future__ import annotations

from collections.abc import Mapping

from bt_mission.engine.errors import InputError
from bt_mission.engine.ports import reference
from bt_mission.loading.catalog import Catalog
from bt_mission.loading.description import FORMAT_3, JSON, Element
from bt_mission.loading.foreign import ForeignNodes, ModelSubstitute, WarningsOnly
from bt_mission.loading.format3 import SUCCESSORS
from bt_mission.nodes import other_formats
from bt_mission.treefile.document import XmlElement
from bt_mission.ui.web.editor.drafts import Draft, starter
from bt_mission.ui.web.editor.edits import Outcome
from bt_mission.ui.web.editor.project import Project
from bt_mission.ui.web.editor.xml_text import Fragment, Refusal, Splice, XmlText

_NEXT_TICK = "begins its next round a tick later"
# How each one's successor differs from it.
_DIFFERENCES: Mapping[type, str] = {
    other_formats.SequenceStar: "SequenceWithMemory, which keeps its place after a halt too",
    other_formats.Repeat3: f"format 4's Repeat, which {_NEXT_TICK}",
    other_formats.Retry3: f"format 4's RetryUntilSuccessful, which {_NEXT_TICK}",
    other_formats.BlackboardCheck: (
        "Precondition, which tests only before its child starts, and raises an error if a key has "
        "no value"
    ),
}


class Conversion:
    """Converts one draft, which stays as it is."""

    def __init__(self, project: Project, catalog: Catalog, draft: Draft) -> None:
        """Raises Refusal."""
        self._draft = draft
        self._notes: dict[str, None] = {}
        factory, problems = project.factory, WarningsOnly()
        try:
            description = factory.bt_text_reading(draft.text, draft.path, catalog)(problems)
            modelled = ModelSubstitute(factory, project.models, description, problems)
            loader = factory.bt_loader(description, problems, ForeignNodes(modelled, problems))
            # Defaults of a called tree's ports and the like are filled in, as the loader does.
            self._tops = list(filter(None, map(loader.resolve, description.own_trees())))
        except InputError as error:
            raise Refusal(f"it cannot be converted: {error}") from None
        self._name = description.main
        if description.includes:
            self._notes["The files that it includes are not converted."] = None

    def to(self, path: str) -> Outcome:
        """Raises Refusal."""
        if self._draft.is_json:
            xml = self._from_json(path)
        elif any(top.dialect == FORMAT_3 for top in self._tops) or not self._tops:
            xml = self._from_format_3(path)
        else:
            raise Refusal(f"{self._draft.name} is of format 4 already")
        notes = [
            *self._notes,
            f"{self._draft.name} has the same trees. Remove it once you have saved.",
        ]
        return Outcome(f"Convert {self._draft.name}", [Draft.of(xml)], notes=notes)

    def _from_format_3(self, path: str) -> XmlText:
        """By splices, so that comments and layout carry over."""
        xml = XmlText(path, self._draft.text)
        ids = {element.start: node for node, element in xml.elements.items()}
        removals: list[Splice] = []
        wanted: dict[int, dict[str, str]] = {xml.root: {"BTCPP_format": "4"}}
        for element in (each for top in self._tops for each in top.walk()):
            written = element.origin
            if not isinstance(written, XmlElement):
                continue
            node = ids[written.start]
            tag, wanted[node] = self._in_format_4(element, written)
            removals += xml.set_tag(node, tag)
            for name in written.values.keys() - wanted[node].keys() - {"name"}:
                removals += xml.set_attribute(node, name, None)
        for model in (
            m for part in xml.children(xml.root, "TreeNodesModel") for m in xml.children(part)
        ):
            if xml.elements[model].tag == "SubTreePlus":
                removals += xml.set_tag(model, "SubTree")
        xml = xml.spliced(removals)
        return xml.spliced(
            splice
            for node, attributes in wanted.items()
            for name, value in attributes.items()
            for splice in xml.set_attribute(node, name, value)
        )

    def _in_format_4(self, element: Element, written: XmlElement) -> tuple[str, dict[str, str]]:
        cls, type, attributes = element.node_class or object, element.type, dict(element.attributes)
        for old, difference in _DIFFERENCES.items():
            if issubclass(cls, old):
                self._notes[f"{element.type} has become {difference}."] = None
                type = SUCCESSORS.get(type, type)
        if issubclass(cls, other_formats.BlackboardCheck):
            is_text = issubclass(cls, other_formats.BlackboardCheckString)
            sides = (_operand(attributes.pop(p, ""), p, is_text) for p in ("value_A", "value_B"))
            attributes["if"] = " == ".join(sides)
            attributes["else"] = attributes.pop("return_on_mismatch", "FAILURE")
        if element.calls or issubclass(cls, other_formats.Parallel3):
            attributes = {SUCCESSORS.get(name, name): given for name, given in attributes.items()}
        if element.calls:
            return "SubTree", {"ID": element.calls.partition("#")[0], **attributes}
        if element.kind:
            return written.tag, {"ID": type, **attributes}
        return type, attributes

    def _from_json(self, path: str) -> XmlText:
        xml = XmlText(path, starter(path))
        (tree,) = xml.children(xml.root)
        nodes = [self._fragment(xml, top) for top in self._tops]
        return xml.spliced([*xml.set_attribute(tree, "ID", self._name), xml.insert(tree, 0, nodes)])

    def _fragment(self, xml: XmlText, element: Element) -> Fragment:
        assert element.dialect == JSON
        cls, type = element.node_class, element.type
        children = [self._fragment(xml, child) for child in element.children]
        attributes = {"name": element.name} if element.name not in ("", type) else {}
        attributes |= element.attributes
        for key in element.spare.keys() - element.attributes.keys():
            self._notes[f"The key '{key}' of {type} is no port, and is left out."] = None
        if cls is other_formats.Start and len(children) == 1 and not element.attributes:
            return children[0]
        if cls is other_formats.Filter:
            children[1:] = [xml.new_element("ForceSuccess", {}, [each]) for each in children[1:]]
        if cls in (other_formats.Start, other_formats.Filter, other_formats.ConditionalCall):
            type = "Sequence"
        if element.kind == "Condition" or not type.isidentifier():
            kind = element.kind or (cls.bt_kind if cls else "Action")
            return xml.new_element(kind, {"ID": type, **attributes}, children)
        return xml.new_element(type, attributes, children)


def _operand(given: str, port: str, is_text: bool) -> str:
    """A port's value as a script spells it."""
    if key := reference(given, port):
        return key
    if not is_text:
        return given.strip().lower()
    return f'"{given}"' if "'" in given else f"'{given}'"
