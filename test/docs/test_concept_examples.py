"""The examples of the introductory pages print what the pages show."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from bt_mission.cli.main import main

DOCS = Path(__file__).parents[2] / "docs"
PAGES = ["concepts/behavior-trees.md", "how-to/from-behaviortree-cpp.md", "how-to/from-py-trees.md"]


def blocks(page, languages):
    return re.findall(rf"^```(?:{languages})\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


@pytest.fixture
def page(request, tmp_path, monkeypatch):
    """The page's text. Its files, each named in its first line, are in the current folder."""
    text = (DOCS / request.param).read_text(encoding="utf-8")
    for block in blocks(text, "xml|python"):
        (tmp_path / block.split()[1]).write_text(block)
    monkeypatch.chdir(tmp_path)
    return text


@pytest.mark.parametrize("page", PAGES, indirect=True)
def test_commands_print_what_is_shown(page, capsys):
    assert blocks(page, "console")
    for block in blocks(page, "console"):
        command, _, shown = block.replace("\\\n", "").partition("\n")
        main(shlex.split(command.removeprefix("$ bt-mission")))
        assert capsys.readouterr().out == shown, command


@pytest.mark.parametrize("page", ["how-to/from-py-trees.md"], indirect=True)
def test_the_python_session_prints_what_is_shown(page):
    (session,) = blocks(page, "pycon")
    result = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(session, {}, "", "", 0)
    )
    assert result.attempted and not result.failed
