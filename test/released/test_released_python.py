"""The documented Python interface may grow, but nothing in it may go or change."""

import inspect
from collections.abc import MutableMapping
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest
import yaml

import bt_mission
from bt_mission import Factory, Status
from bt_mission.client import Job
from bt_mission.ros import GoalFailed
from bt_mission.testing import DryRun, verify

RELEASED = yaml.safe_load((Path(__file__).parent / "surface" / "python.yaml").read_text())
FAILING = "<root><BehaviorTree><AlwaysFailure/></BehaviorTree></root>"


def find(path):
    """`Tree.tick` is in bt_mission, and `testing.DryRun` in bt_mission.testing."""
    first, *rest = path.split(".")
    module = f"bt_mission.{first}"
    start = import_module(module) if module in RELEASED["names"] else getattr(bt_mission, first)
    return reduce(getattr, rest, start)


def spelled(function):
    """A signature without annotations. A default that is not plain shows as `...`."""

    def bare(parameter):
        default = parameter.default
        plain = default in (parameter.empty, None, ()) or isinstance(default, int | float | str)
        if not plain:
            default = ...
        return parameter.replace(annotation=parameter.empty, default=default)

    parameters = inspect.signature(function).parameters.values()
    signature = inspect.Signature([bare(each) for each in parameters if each.name != "self"])
    prefix = "async " if inspect.iscoroutinefunction(function) else ""
    return prefix + str(signature).replace("Ellipsis", "...")


def parts(signature):
    """Whether it is `async`, its positional arguments in order, and its other arguments."""
    prefix, _, inside = signature[:-1].partition("(")
    words = inside.split(", ") if inside else []
    end = next((i for i, word in enumerate(words) if word.startswith("*")), len(words))
    return prefix, words[:end], set(words[end:]) - {"*"}


def still_fits(released, present):
    (was_async, before, named_before), (is_async, now, named_now) = parts(released), parts(present)
    added = {*now[len(before) :], *(named_now - named_before)}
    return (
        (was_async, before) == (is_async, now[: len(before)])
        and named_before <= named_now
        and all("=" in word or word.startswith("*") for word in added)
    )


@pytest.mark.parametrize(
    ("present", "fits"),
    [
        ("(a, b=1, d=0, *, e=0, c=2)", True),
        ("(a, b=1, *, c=2, d)", False),
        ("(a, d=0, b=1, *, c=2)", False),
        ("(a, b=2, *, c=2)", False),
        ("(a, *, b=1, c=2)", False),
        ("(a, /, b=1, *, c=2)", False),
        ("(a, b=1)", False),
        ("async (a, b=1, *, c=2)", False),
    ],
)
def test_the_comparison_allows_only_additions(present, fits):
    assert still_fits("(a, b=1, *, c=2)", present) is fits


@pytest.mark.parametrize("name", RELEASED["names"])
def test_public_names(name):
    module = import_module(name)
    present = {each for each in module.__all__ if hasattr(module, each)}
    assert set(RELEASED["names"][name]) - present == set()


def test_signatures():
    present = {path: spelled(find(path)) for path in RELEASED["signatures"]}
    assert {
        path: f"{released} became {present[path]}"
        for path, released in RELEASED["signatures"].items()
        if not still_fits(released, present[path])
    } == {}


def test_node_classes_are_made_alike_and_are_those_of_tree_files():
    registered = Factory().nodes
    for module, names in RELEASED["names"].items():
        for name in set(names) & set(registered):
            cls = getattr(import_module(module), name)
            assert still_fits(RELEASED["signatures"]["Action"], spelled(cls)), name
            assert registered[name] is cls


def test_base_classes():
    for path, base in RELEASED["bases"].items():
        module, _, name = base.rpartition(".")
        assert issubclass(find(path), getattr(import_module(module), name)), path


def test_what_a_tree_or_a_tool_gives():
    tree = Factory().create_tree_from_text(FAILING)
    assert tree.tick() is Status.FAILURE
    objects = {
        "Action": tree.root,
        "Control": bt_mission.Control,
        "Decorator": bt_mission.Decorator,
        "Factory": Factory(),
        "Tree": tree,
        "Blackboard": tree.blackboard,
        "Failure": tree.failure,
        "Status": Status,
        "DryRun": DryRun(FAILING),
        "Report": verify(FAILING),
        "GoalFailed": GoalFailed("why"),
        "Job": Job,
    }
    for owner, members in RELEASED["members"].items():
        for name, signature in members.items():
            if name in getattr(objects[owner], "__dataclass_fields__", ()):
                continue
            member = getattr(objects[owner], name)
            assert not signature or still_fits(signature, spelled(member)), (owner, name)


def test_the_blackboard_is_a_mutable_mapping():
    board = Factory().create_tree_from_text(FAILING).blackboard
    board.update(a=1, b=2)
    del board["a"]
    assert isinstance(board, MutableMapping)
    assert dict(board) == {"b": 2}


def test_the_entry_point_group(tmp_path, monkeypatch):
    (tmp_path / "released_plugin.py").write_text("def register(f): f.register('Hi', lambda: True)")
    info = tmp_path / "released_plugin-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: released_plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[bt_mission.plugins]\nmine = released_plugin\n")
    monkeypatch.syspath_prepend(tmp_path)
    factory = Factory()
    factory.load_entry_points()
    assert "Hi" in factory.nodes
