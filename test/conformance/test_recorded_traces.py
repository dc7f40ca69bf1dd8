"""The engine does what BehaviorTree.CPP was recorded doing."""

import json
from pathlib import Path

import pytest

from bt_mission import Action, Factory, Input, MissingInput, Output, Status, TickError, TreeError
from support.trees import scripted_action, scripted_condition

CASES = [
    json.loads(line)
    for path in sorted(Path(__file__).with_name("traces").glob("*.jsonl"))
    for line in path.read_text(encoding="utf-8").splitlines()
]
SCRIPTED = {"action": scripted_action, "condition": scripted_condition}


class Write(Action):
    value = Input(str)
    to = Output(str)

    def on_start(self):
        self.to = self.value
        return Status.SUCCESS


def load(case, calls):
    class Read(Action):
        value = Input(str)

        def on_start(self):
            try:
                calls.append(f"Read:{self.value}")
                return Status.SUCCESS
            except MissingInput:
                calls.append("Read:!")
                return Status.FAILURE

    factory = Factory()
    factory.register("Read", Read)
    factory.register("Write", Write)
    for name, leaf in case["leaves"].items():
        factory.register(name, SCRIPTED[leaf["kind"]](name, leaf["script"], calls))
    return factory.create_tree_from_text(case["xml"])


def take(step, tree):
    return tree.tick().name if step["do"] == "tick" else tree.halt()


def test_no_trace_is_missing():
    assert len(CASES) == 900


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_trace(case):
    calls = []
    if "error" in case:
        with pytest.raises(TreeError):
            load(case, calls)
        return
    try:
        tree = load(case, calls)
    except TreeError:
        assert case["steps"][-1].get("error"), "only a tree that would raise may be refused early"
        return
    for number, step in enumerate(case["steps"], 1):
        calls.clear()
        if step.get("error"):
            with pytest.raises(TickError):
                take(step, tree)
            continue
        assert (take(step, tree), calls) == (step.get("status"), step["calls"]), f"step {number}"
        if "blackboard" in step:
            assert dict(tree.blackboard) == {
                key: value if isinstance(value, str) else pytest.approx(value, rel=1e-9)
                for key, value in step["blackboard"].items()
            }
