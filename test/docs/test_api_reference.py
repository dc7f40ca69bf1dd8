"""Every public name is in the API reference, and has a docstring of ours."""

import ast
import inspect
import re
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name

import pytest
import yaml

DOCS = Path(__file__).parents[2] / "docs"
MODULES = ["bt_mission"] + [
    f"bt_mission.{name}" for name in ("client", "nodes", "ros", "skills", "testing")
]
PUBLIC = [f"{module}.{name}" for module in MODULES for name in import_module(module).__all__]
# All that these define without a prefix is public. The other classes have internal members too.
OPEN_CLASSES = ["Factory", "ManualClock", "Control", "Decorator", "Action", "Condition"]
OPEN_CLASSES += ["client.Client", "client.Job", "testing.DryRun", "Status"]


def listed_members():
    text = "\n".join(page.read_text() for page in DOCS.glob("reference/api*.md"))
    return {
        name: (yaml.safe_load(options) or {}).get("options", {}).get("members") or []
        for name, options in re.findall(r"^::: (\S+)\n((?: .*\n)*)", text, re.MULTILINE)
    }


LISTED = listed_members()


def docstring_of_member(cls, name):
    owner = next(base for base in cls.__mro__ if name in vars(base))
    assert owner.__module__.startswith("bt_mission"), f"{name} is documented only by {owner}"
    if callable(member := vars(owner)[name]) or isinstance(member, property):
        return member.__doc__
    for assignment, below in pairwise(ast.parse(inspect.getsource(owner)).body[0].body):
        if ast.unparse(assignment).startswith(f"{name}:") and isinstance(below, ast.Expr):
            return below.value.value
    return None


def test_every_public_name_is_listed():
    assert [name for name in PUBLIC if not {name, name.rpartition(".")[0]} & set(LISTED)] == []


def test_every_public_name_has_a_docstring_of_its_own():
    docstrings = {name: resolve_name(name).__doc__ or "" for name in {*PUBLIC, *LISTED}}
    # A dataclass without one is given its signature, which is no sentence.
    assert [name for name, text in docstrings.items() if not re.search(r"\.(\s|$)", text)] == []


@pytest.mark.parametrize("name", [name for name, members in LISTED.items() if members])
def test_every_listed_member_has_a_docstring(name):
    cls = resolve_name(name)
    assert [member for member in LISTED[name] if not docstring_of_member(cls, member)] == []


@pytest.mark.parametrize("name", [f"bt_mission.{name}" for name in OPEN_CLASSES])
def test_a_new_member_is_not_left_out(name):
    cls = resolve_name(name)
    own = [base for base in cls.__mro__ if base is cls or base.__name__ == "BaseFactory"]
    members = {each for base in own for each in (*vars(base), *inspect.get_annotations(base))}
    described = {*LISTED[name], *re.findall(r"^ +(\w+): ", cls.__doc__, re.MULTILINE)}
    assert {each for each in members if not each.startswith(("_", "bt_"))} <= described
