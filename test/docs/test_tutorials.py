"""Each tutorial works as it is written, and shows what its commands print.

After a change to a command's output, renew the pages and their drawings, and read the diff:

    RENEW_TUTORIALS=1 ./run test test/docs/test_tutorials.py
"""

import os

import pytest

from support.processes import CHECKOUT
from support.tutorials.outputs import matches, renewed
from support.tutorials.pages import Command, Picture, steps_of
from support.tutorials.reader import Reader

PAGES = sorted(CHECKOUT.glob("docs/tutorials/*.md"))


@pytest.mark.timeout(900)
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_tutorial_works_as_written(page, spawn, tmp_path):
    steps = list(steps_of(page))
    assert {Command, Picture} <= set(map(type, steps))
    reader = Reader(spawn, tmp_path, renewing=bool(os.environ.get("RENEW_TUTORIALS")))
    try:
        for step in steps:
            reader.take(step)
    except AssertionError:
        print(__doc__)
        raise
    finally:
        for (start, end), lines in sorted(reader.renewals.items(), reverse=True):
            text = page.read_text()
            page.write_text(text[:start] + "".join(f"{line}\n" for line in lines) + text[end:])


@pytest.mark.parametrize(
    ("shown", "printed", "same"),
    [
        (["[17.25] done in 3 s"], ["[18.5] done in 12.5 s"], True),
        (["3 ticks"], ["4 ticks"], False),
        (["a", "...", "d"], ["a", "b", "c", "d"], True),
        (["a", "...", "d"], ["a", "d", "e"], False),
        ([], ["a warning"], False),
    ],
)
def test_only_times_ids_and_elided_lines_may_differ(shown, printed, same):
    assert matches(shown, printed) is same


def test_renewing_keeps_what_is_still_right():
    shown, printed = ["a", "...", "in 3 s", "old"], ["a", "b", "in 4 s", "new"]
    assert renewed(shown, printed) == ["a", "...", "in 3 s", "new"]


@pytest.mark.parametrize(
    "block",
    [
        "```console\n$ echo new\nold\n```",
        "```console\n$ false\n```",
        "Save `a.txt`:\n\n```text\nnew\n```\n\nIn `a.txt`:\n\n```text\nold\n```",
    ],
)
def test_a_page_that_is_wrong_fails(block, spawn, tmp_path):
    (tmp_path / "page.md").write_text(block)
    reader = Reader(spawn, tmp_path)
    *right, wrong = steps_of(tmp_path / "page.md")
    for step in right:
        reader.take(step)
    with pytest.raises(AssertionError):
        reader.take(wrong)
