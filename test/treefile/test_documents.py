"""A document has its file's exact text and the spans of its parts, and is never changed."""

import json
import re
import shutil
from html import unescape
from pathlib import Path

import pytest

from bt_mission import Factory, ManualClock, Status
from bt_mission.analysis.check.checker import check
from bt_mission.loading.catalog import looks_like_trees
from bt_mission.treefile.document import XmlElement
from bt_mission.treefile.json_parser import is_json, parse_json
from bt_mission.treefile.problems import Problems
from bt_mission.treefile.xml_parser import XmlParser

CHECKOUT = Path(__file__).parents[2]
SHIPPED = [
    path
    for folder in ("bt_mission", "config", "examples")
    for pattern in ("*.xml", "*.json", "*.btproj")
    for path in sorted((CHECKOUT / folder).rglob(pattern))
    if looks_like_trees(path.read_text(encoding="utf-8"))
]
SAVED_FORMS = {"lf": ("\n", "utf-8"), "crlf": ("\r\n", "utf-8"), "bom": ("\r\n", "utf-8-sig")}


def parse(text, file):
    return parse_json(text, file) if is_json(text, file) else XmlParser().parse(text, file)


def assert_spans_slice_back(document):
    text = document.text
    for element in document.elements():
        if isinstance(element, XmlElement):
            assert_xml_spans(element, text)
        else:
            assert_json_spans(element, text)
        for part in (element, *element.attributes):
            assert part.line == text.count("\n", 0, part.start) + 1
        edges = [element.start, *(edge for each in element.children for edge in each.span)]
        assert [*edges, element.end] == sorted([*edges, element.end])
    if isinstance(document.root, XmlElement):
        comments = [span.of(text) for span in document.comments]
        assert comments == re.findall("<!--.*?-->", text, re.DOTALL)


def assert_xml_spans(element, text):
    opening = text[element.start : element.content_span.start]
    closing = text[element.content_end : element.end]
    assert re.fullmatch(rf"</{element.tag}\s*>", closing) or (opening[-2:], closing) == ("/>", "")
    for attribute in element.attributes:
        spelt = attribute.value_span.of(text)
        assert re.fullmatch(rf"{attribute.name}\s*=\s*{re.escape(spelt)}", attribute.span.of(text))
        assert unescape(spelt[1:-1]).replace("\r\n", "\n") == attribute.value
        opening = opening.replace(attribute.span.of(text), "", 1)
    assert re.fullmatch(rf"<\s*{element.tag}\s*/?>", opening)


def loads(text):
    """The example has comments and trailing commas."""
    return json.loads(re.sub(r",\s*(?=[]}])", "", re.sub("//.*", "", text)))


def assert_json_spans(element, text):
    values = loads(element.span.of(text))
    assert list(values) == [attribute.name for attribute in element.attributes]
    for attribute in element.attributes:
        value = loads(attribute.value_span.of(text))
        assert value == values[attribute.name]
        assert loads(f"{{{attribute.span.of(text)}}}") == {attribute.name: value}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_spans_slice_back_in_every_shipped_tree(tmp_path, form):
    line_end, encoding = SAVED_FORMS[form]
    assert {path.suffix for path in SHIPPED} >= {".xml", ".json"}
    for shipped in SHIPPED:
        data = shipped.read_text(encoding="utf-8").replace("\n", line_end).encode(encoding)
        (path := tmp_path / shipped.name).write_bytes(data)
        document = Factory().bt_file_reading(path)(Problems()).documents[0]
        assert document.text.encode() == data
        assert_spans_slice_back(document)


def test_the_parts_of_an_xml_file():
    text = "\ufeff<root><!-- 厨房 -->\r\n<A\r\n b = '1\r\n&lt;2'><C/></A ></root><D/>"
    document = parse(text, "a.xml")
    _, element, child, stray = document.elements()
    (attribute,) = element.attributes
    assert [span.of(text) for span in document.comments] == ["<!-- 厨房 -->"]
    assert (attribute.value, attribute.line) == ("1\n<2", 3)
    assert attribute.value_span.of(text) == "'1\r\n&lt;2'"
    assert element.content_span == child.span
    assert stray.span.of(text) == "<D/>"
    with pytest.raises(TypeError):
        element.values["b"] = "3"


def test_the_parts_of_a_json_file():
    text = '\ufeff// a\r\nvar tree = {type: "A" /* b */, "children": [{"x": [1,] },],};'
    document = parse(text, "a.js")
    root, child = document.elements()
    assert [span.of(text) for span in document.comments] == ["// a", "/* b */"]
    assert (root.line, root.attributes[0].span.of(text)) == (2, 'type: "A"')
    assert child.span.of(text) == '{"x": [1,] }'
    assert child.attributes[0].value_span.of(text) == "[1,]"


# Between them, these need every step that reads attributes otherwise than they are written.
FILES = {
    "old.xml": """<root BTCPP_format="3" main_tree_to_execute="Old"><include path="part.xml"/>
        <BehaviorTree ID="Old"><Parallel threshold="3" name="all">
          <SetBlackboard output_key="a" value="1"/><Part word="a" unset=""/>
          <SubTreePlus ID="Part" word="${a}" __autoremap="1"/>
        </Parallel></BehaviorTree></root>""",
    "part.xml": """<root><BehaviorTree ID="Part">
        <Action ID="SetBlackboard" output_key="word" value="2"/></BehaviorTree></root>""",
    "new.xml": """<root BTCPP_format="4" main_tree_to_execute="New">
        <BehaviorTree ID="New"><SubTree ID="Copy" _skipIf=""/></BehaviorTree>
        <BehaviorTree ID="Copy"><Script code="b := a"/></BehaviorTree>
        <TreeNodesModel><SubTree ID="Copy"><input_port name="a" default="3"/></SubTree>
        </TreeNodesModel></root>""",
    "tree.json": '{"type": "Action", "func": "Script", "code": "a := 1", "x": 7}',
}


@pytest.mark.parametrize("name", ["old.xml", "new.xml", "tree.json"])
def test_loading_checking_and_running_leave_documents_as_they_were(tmp_path, name):
    for file, text in FILES.items():
        (tmp_path / file).write_text(text)
    factory, documents = Factory(), []

    def read(problems):
        description = factory.bt_file_reading(tmp_path / name)(problems)
        documents.extend(description.documents)
        return description

    assert not any(problem.is_error for problem in check(factory, read))
    assert factory.bt_create(read, "", ManualClock(), 0).tick() is Status.SUCCESS
    assert len(documents) == (4 if name == "old.xml" else 2)
    for document in documents:
        fresh = parse(FILES[Path(document.path).name], document.path)
        assert document == fresh


@pytest.mark.parametrize("name", ["old.xml", "new.xml", "tree.json", "calls.xml"])
def test_a_tree_is_made_again_from_its_stored_files(tmp_path, name):
    (folder := tmp_path / "trees").mkdir()
    calls = '<root BTCPP_format="4"><BehaviorTree><SubTree ID="Old"/></BehaviorTree></root>'
    for file, text in {**FILES, "calls.xml": calls}.items():
        (folder / file).write_text(text, encoding="utf-8-sig", newline="\r\n")
    factory = Factory()
    factory.add_trees(folder)
    tree = factory.create_tree_from_file(folder / name)
    stored = json.loads(json.dumps(tree.bt_files))
    shutil.rmtree(folder)
    again = Factory().bt_create_from_files(stored)
    assert (again.name, again.fingerprint, again.bt_files) == (tree.name, tree.fingerprint, stored)
    assert [node.bt_source for node in again.nodes] == [node.bt_source for node in tree.nodes]
    assert again.tick() is Status.SUCCESS
