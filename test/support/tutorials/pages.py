"""A tutorial's Markdown, as a list of steps.

A `console` block holds commands, each after `$ ` and above its output. There `...` stands for any
lines, and `^C` for Ctrl-C. A comment on the line above the block may say one of these:

    <!-- exit: 1 -->          The last command's exit code, if it is not 0.
    <!-- terminal: robot -->  The last command keeps running, until a `^C` in that terminal.
    <!-- needs: upstream -->  It is not run, since it needs ROS packages that PyPI lacks.
    <!-- needs: browser -->   It is not run, since it follows what the reader does in a browser.

Any other block belongs to the last `file.name` in the paragraph above it. A `diff` is applied to
that file. After the word "Save", the block is written there. Otherwise it is a part of the file.
"""

import re
from dataclasses import dataclass
from pathlib import Path

_BLOCK = re.compile(
    r"^(?:<!-- (?P<key>exit|terminal|needs): (?P<value>\w+) -->\n)?```(?P<language>\w*)\n"
    r"(?P<body>.*?)^```$|^!\[[^]]*\]\((?P<picture>[^)]+)\)$",
    re.M | re.S,
)
_COMMAND = re.compile(r"^(?:\$ ((?:.*\\\n)*.*)|(\^C))\n((?:(?!\$ |\^C$).*\n)*)", re.M)


@dataclass
class Command:
    text: str
    output: list[str]
    span: tuple[int, int]  # of the output, in the page
    exit_code: int = 0
    terminal: str = ""


@dataclass
class File:
    path: str
    text: str
    use: str  # "save", "patch" or "quote"


@dataclass
class Picture:
    path: Path


def steps_of(page):
    text = page.read_text()
    for block in _BLOCK.finditer(text):
        if block["picture"]:
            yield Picture(page.parent / block["picture"])
        elif block["language"] != "console":
            yield _file(block, text[: block.start()].rstrip().rpartition("\n\n")[2])
        elif block["key"] != "needs":
            yield from _commands(block)


def _file(block, paragraph):
    names = re.findall(r"`([\w/.-]+\.[a-z]+)`", paragraph)
    assert names, f"No file is named for the block after: {paragraph}"
    use = "patch" if block["language"] == "diff" else "save" if "Save" in paragraph else "quote"
    return File(names[-1], block["body"], use)


def _commands(block):
    found = list(_COMMAND.finditer(block.string, *block.span("body")))
    assert found and found[0].start() == block.start("body"), f"No command begins {block[0]}"
    commands = [
        Command((each[1] or each[2]).replace("\\\n", ""), each[3].splitlines(), each.span(3))
        for each in found
    ]
    if block["key"] == "exit":
        commands[-1].exit_code = int(block["value"])
    if block["key"] == "terminal":
        for command in commands:
            if command is commands[-1] or command.text == "^C":
                command.terminal = block["value"]
    return commands
