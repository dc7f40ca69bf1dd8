"""py_trees' displays tell our controls and decorators from leaves."""

from textwrap import dedent

import pytest
from py_trees import behaviours, common, composites, decorators, display

from bt_mission import Control, Decorator, Factory, ManualClock, Status
from bt_mission.nodes import AlwaysSuccess
from support.trees import document

KINDS = (composites.Sequence, composites.Selector, composites.Parallel, decorators.Decorator)
BODY = """<ReactiveSequence>
  <Fallback><Inverter><AlwaysFailure/></Inverter></Fallback>
  <Sequence><Parallel><ReactiveFallback><AlwaysSuccess/></ReactiveFallback></Parallel></Sequence>
</ReactiveSequence>"""


def root():
    return Factory().create_tree_from_text(document(BODY)).root


def test_the_text_displays_give_each_kind_its_symbol():
    expected = """\
        [-] ReactiveSequence
            {o} Fallback
                -^- Inverter
                    --> AlwaysFailure
            {-} Sequence
                /_/ Parallel
                    [o] ReactiveFallback
                        --> AlwaysSuccess
        """
    assert display.ascii_tree(root()) == display.unicode_tree(root()) == dedent(expected)


def test_the_dot_display_gives_each_kind_its_shape_and_colour():
    drawn = {node.get_name(): node for node in display.dot_tree(root()).get_nodes()}
    looks = {name: (node.get("shape"), node.get("fillcolor")) for name, node in drawn.items()}
    assert looks["Sequence"] == looks["ReactiveSequence"] == ("box", "orange")
    assert looks["Fallback"] == looks["ReactiveFallback"] == ("octagon", "cyan")
    assert looks["Parallel"] == ("parallelogram", "gold")
    assert looks["Inverter"] == ("ellipse", "ghostwhite")
    assert looks["AlwaysSuccess"] == ("ellipse", "gray")


def test_every_parent_is_of_one_kind_and_no_leaf_of_any():
    for name, node in Factory().nodes.items():
        kinds = [kind for kind in KINDS if issubclass(node, kind)]
        assert len(kinds) == (node.bt_child_range[1] != 0), name
        for word, kind in zip(("Sequence", "Fallback", "Parallel"), KINDS, strict=False):
            assert kinds == [kind] or word not in name, name
        assert not set(KINDS) & set(node.__mro__), "py_trees' own ticking must not be inherited"


def test_a_users_control_is_drawn_as_a_selector():
    class Mine(Control):
        def on_tick(self):
            self.current_child = 0
            return self.tick_child(self.current_child)

    class Wrap(Decorator):
        def on_tick(self):
            return self.tick_child()

    factory = Factory()
    factory.register("Mine", Mine)
    tree = factory.create_tree(Mine("", [Wrap("", [AlwaysSuccess()])]))
    assert display.ascii_tree(tree.root).split()[::2] == ["{o}", "-^-", "-->"]
    assert tree.tick() is Status.SUCCESS


@pytest.mark.parametrize("policy", common.OneShotPolicy)
def test_py_trees_own_decorator_runs_a_tree_once(policy):
    clock = ManualClock()
    body = '<Sequence><Script code="runs += 1"/><Sleep msec="1500"/></Sequence>'
    tree = Factory().create_tree_from_text(document(body), clock=clock)
    tree.blackboard["runs"] = 0
    oneshot = decorators.OneShot("once", tree.root, policy)
    statuses = []
    for _ in range(5):
        oneshot.tick_once()
        statuses.append(oneshot.status.name)
        clock.advance(1)
    assert (statuses, tree.blackboard["runs"]) == (["RUNNING"] * 2 + ["SUCCESS"] * 3, 1)


def test_a_control_takes_no_further_child():
    tree = Factory().create_tree_from_text(document(BODY))
    with pytest.raises(TypeError, match="keeps its shape"):
        tree.root.add_child(behaviours.Success("more"))
