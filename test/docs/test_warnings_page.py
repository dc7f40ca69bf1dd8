"""Each example on the page of warnings gives the warning that is printed below it."""

import re
from pathlib import Path

import pytest

from support.tree_files import command, document

PAGE = (Path(__file__).parents[2] / "docs/reference/warnings.md").read_text(encoding="utf-8")
INTRODUCTION, *SECTIONS = PAGE.split("\n### ")


def blocks(section):
    return dict(re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL))


EXAMPLES = {section.partition("\n")[0]: blocks(section) for section in SECTIONS if blocks(section)}


def warnings_for(example):
    tree = example.get("json") or example["xml"]
    from_line_1 = document(tree).replace("\n", "", 1)
    Path("tree.xml").write_text(tree if tree.startswith(("<root", "{")) else from_line_1)
    Path("robot.yaml").write_text(blocks(INTRODUCTION)["yaml"] + example.get("yaml", ""))
    *lines, _ = command("check", "tree.xml", "--config", "robot.yaml").out.splitlines(True)
    return re.sub(r"(?m)^tree.xml(:\d+)?: ", "", "".join(lines))


@pytest.mark.parametrize("title", EXAMPLES)
def test_the_message_is_the_real_one(title, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert warnings_for(EXAMPLES[title]) == EXAMPLES[title]["text"]
    assert EXAMPLES[title]["text"].startswith("warning: ")
