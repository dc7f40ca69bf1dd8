"""What dry-run and verify share: stand-ins and first values."""

import pytest

from bt_mission import Action, Factory, Input, Status
from bt_mission.analysis.dry_run import DryRunner
from bt_mission.analysis.harness import Subject
from bt_mission.analysis.scenario import Scenario
from bt_mission.analysis.verify.machine import Machine
from bt_mission.engine.node import Node
from bt_mission.testing import DryRun, verify
from support.trees import document


class Lift(Action):
    height = Input(float, default=1.0)

    bt_needs_ros = True
    bt_answers = (Status.SUCCESS,)
    bt_progress = ("raised",)
    bt_carries = "pallet"

    def on_start(self):
        raise AssertionError("a stand-in runs none of the class's code")

    @classmethod
    def bt_server(cls, attributes):
        return f"the lift, at {attributes['height']}"


@pytest.mark.parametrize(
    "harness",
    [lambda subject: DryRunner(subject, Scenario()), lambda subject: Machine(subject, None, ())],
    ids=["dry-run", "verify"],
)
def test_a_stand_in_has_every_declaration_of_its_class(harness, monkeypatch):
    # As a declaration that the engine gains later.
    monkeypatch.setitem(Node.__annotations__, "bt_carries", "ClassVar[str]")
    factory = Factory()
    factory.register("Lift", Lift)
    read = factory.bt_text_reading(document('<Lift height="2"/>'))
    (leaf,) = harness(Subject(factory, read)).stand_ins
    assert leaf.bt_carries == "pallet"
    assert leaf.bt_answers == (Status.SUCCESS,)
    assert leaf.bt_server(leaf.bt_attributes) == "the lift, at 2"
    assert list(leaf.bt_ports) == ["height"]
    assert "raised" not in leaf.bt_progress


def test_both_can_give_a_subtree_its_own_key():
    tree = """<root BTCPP_format="4" main_tree_to_execute="Main">
      <BehaviorTree ID="Main"><SubTree ID="Pick"/></BehaviorTree>
      <BehaviorTree ID="Pick"><ScriptCondition code="tries == 3"/></BehaviorTree>
    </root>"""
    values = {"Pick/tries": 3}
    assert DryRun(tree, blackboard=values).run() is Status.SUCCESS
    rules = {"rules": {"ends_well": {"eventually": "tree.succeeded"}}}
    assert verify(tree, rules, blackboard=values).ok
