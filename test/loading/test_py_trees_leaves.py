"""py_trees behaviours and subtrees as leaves."""

import subprocess
import sys
from functools import partial

import py_trees
import pytest
from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard
from py_trees.common import Access
from py_trees.common import Status as Theirs
from py_trees.ports import BehaviourWithPorts, PortInformation

from bt_mission import Factory, Status, TickError, TreeError
from support.tree_files import document, refusal


class Logged(Behaviour):
    def __init__(self, name, log):
        super().__init__(name)
        self.log = log

    def setup(self, **kwargs):
        self.log.append(("setup", kwargs["node"]))

    def initialise(self):
        self.log.append(f"start {self.name}")

    def update(self):
        return Theirs.RUNNING

    def terminate(self, new_status):
        self.log.append(new_status.name)

    def shutdown(self):
        self.log.append("shutdown")


class Add(Behaviour):
    def __init__(self, name):
        super().__init__(name)
        self.client = self.attach_blackboard_client(namespace="sum")
        self.client.register_key("step", Access.READ)
        self.client.register_key("total", Access.WRITE)

    def update(self):
        self.client.total += self.client.step
        return Theirs.SUCCESS


def tree_of(leaf, body="<Leaf/>", **options):
    factory = Factory()
    factory.register("Leaf", leaf, **options)
    return factory.create_tree_from_text(document(body))


def test_the_life_cycle_reaches_the_behaviour():
    log = []
    tree = tree_of(partial(Logged, log=log), '<Leaf name="it"/>')
    tree.setup(node="the node")
    assert [tree.tick(), tree.tick()] == [Status.RUNNING] * 2
    tree.suspend()
    tree.tick()
    tree.halt()
    tree.halt()
    tree.shutdown()
    assert log == [("setup", "the node"), *["start it", "INVALID"] * 2, "shutdown"]


def test_keys_are_ports_and_stay_off_the_global_blackboard():
    trees = [tree_of(Add, '<Leaf sum_step="{by}"/>') for _ in range(2)]
    for step, tree in enumerate(trees, 1):
        tree.blackboard.update(by=step, sum_total=0)
    for tree in trees * 3:
        tree.tick()
    assert [tree.blackboard["sum_total"] for tree in trees] == [3, 6]
    assert "/sum/total" not in Blackboard.storage


def test_what_a_callback_writes_between_ticks_arrives():
    behaviour = Add("add")
    tree = tree_of(behaviour)
    tree.blackboard.update(sum_step=1, sum_total=0)
    tree.tick()
    behaviour.client.total = 10
    tree.tick()
    behaviour.client.unset("total")
    assert tree.blackboard["sum_total"] == 11


def test_py_trees_own_ports_are_typed():
    class Twice(BehaviourWithPorts):
        INPUT_PORTS = {"number": PortInformation(data_type=int, required=True)}
        OUTPUT_PORTS = {"twice": PortInformation(data_type=int, required=True)}

        def update(self):
            self._set_output("twice", 2 * self.get_input("number"))
            return Theirs.SUCCESS

    tree = tree_of(Twice, '<Leaf number="4" twice="{out}"/>')
    assert (tree.tick(), tree.blackboard["out"]) == (Status.SUCCESS, 8)


def make_subtree() -> py_trees.composites.Sequence:
    steps = [py_trees.behaviours.Success("first"), py_trees.behaviours.Failure("second")]
    return py_trees.composites.Sequence("both", True, steps)


def test_a_subtree_fails_with_the_name_of_its_leaf():
    for tree in (tree_of(make_subtree), tree_of(lambda: make_subtree(), behaviour=True)):
        assert tree.tick() is Status.FAILURE
        assert tree.failure.reason.startswith("second: ")
    with pytest.raises(TickError, match="behaviour=True"):
        tree_of(lambda: make_subtree()).tick()


def test_an_instance_cannot_stand_in_two_places():
    factory = Factory()
    factory.register("Leaf", make_subtree())
    assert "used twice" in refusal(document("<Sequence><Leaf/><Leaf/></Sequence>"), factory)


def test_a_py_trees_without_ports_will_do():
    program = f"""
import sys, py_trees
sys.modules["py_trees.ports"] = None
from bt_mission import Factory
factory = Factory()
factory.register("Fine", py_trees.behaviours.Success)
print(factory.create_tree_from_text({document("<Fine/>")!r}).tick().name)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "SUCCESS\n"


def test_a_maker_that_takes_a_name_is_told_of_the_flag():
    with pytest.raises(TreeError, match="behaviour=True"):
        Factory().register("Fine", lambda name: py_trees.behaviours.Success(name))
