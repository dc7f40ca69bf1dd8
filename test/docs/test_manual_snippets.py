"""The trees in these pages of the manual load as they are printed."""

import re
from pathlib import Path

import pytest

from bt_mission import Factory
from support.trees import document

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize(
    "page", ["reference/scripting.md", "concepts/events.md", "concepts/places-and-loads.md"]
)
def test_every_xml_snippet_loads(page):
    snippets = re.findall(r"```xml\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)
    assert snippets
    for snippet in snippets:
        root = Factory().create_tree_from_text(document(snippet)).root
        assert snippet.startswith(f"<{root.bt_type}")


@pytest.mark.parametrize(
    "page", ["reference/trees.md", "reference/compatibility.md", "how-to/ros-leaves.md"]
)
def test_the_trees_that_need_no_other_file_load_without_a_warning(page):
    snippets = re.findall(r"```xml\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)
    whole = [each for each in snippets if not re.search("<include |<Dock ", each)]
    assert whole
    for snippet in whole:
        text = snippet if snippet.startswith("<root") else document(snippet)
        assert not Factory().create_tree_from_text(text).warnings
