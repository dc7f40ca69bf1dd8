"""Short ways to spell tree files, and to run the offline commands in this process."""

import io
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import pytest

from bt_mission import Factory, TreeError
from bt_mission.cli.main import main


def document(body, rest="", version="4"):
    """A file whose main tree is `body`, which starts on line 2."""
    declared = f' BTCPP_format="{version}"' if version else ""
    top = f'<root{declared} main_tree_to_execute="Main"><BehaviorTree ID="Main">'
    return f"{top}\n{body}\n</BehaviorTree>{rest}</root>"


def subtree(name, body):
    return f'<BehaviorTree ID="{name}">{body}</BehaviorTree>'


def refusal(text, factory=None):
    """The message with which the text is refused."""
    with pytest.raises(TreeError) as caught:
        (factory or Factory()).create_tree_from_text(text)
    return str(caught.value)


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


def command(*words):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        code = main([str(word) for word in words])
    return Outcome(code, out.getvalue(), err.getvalue())
