"""The trees in the pages on scripts and events load as they are printed."""

import re
from pathlib import Path

import pytest

from bt_mission import Factory
from support.trees import document

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["reference/scripting.md", "concepts/events.md"])
def test_every_xml_snippet_loads(page):
    snippets = re.findall(r"```xml\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)
    assert snippets
    for snippet in snippets:
        root = Factory().create_tree_from_text(document(snippet)).root
        assert snippet.startswith(f"<{root.bt_type}")
