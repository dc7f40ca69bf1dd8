"""What py_trees_ros is given, as far as that can be seen without it."""

import sys

from py_trees import common, composites, decorators
from py_trees.blackboard import Blackboard

from bt_mission import Factory
from bt_mission.node import watchers
from bt_mission.node.py_trees_shadow import MAX_NODES, Mirror, Shadow
from support.recorded import interrupted_in_second_round

WAIT = '<Sleep name="wait" msec="3600000"/>'


def ticked(body):
    xml = f'<root BTCPP_format="4"><BehaviorTree ID="Main">{body}</BehaviorTree></root>'
    tree = Factory().create_tree_from_text(xml)
    tree.tick()
    return tree


def shadow_root(tree):
    return Shadow(tree).behaviours(lambda entry: entry.path)


def test_nodes_become_the_stock_kinds_that_viewers_draw():
    tree = ticked(f"""<Sequence><Script code="a := 1; b := a"/><ReactiveFallback>
        <AlwaysFailure/><Inverter><Parallel>{WAIT}</Parallel></Inverter>
        </ReactiveFallback></Sequence>""")
    tree.nodes[-1].feedback_message = "\x1b[2Jwaiting"
    root = shadow_root(tree)
    script, selector = root.children
    inverter = selector.children[1]
    assert isinstance(root, composites.Sequence) and root.memory
    assert isinstance(selector, composites.Selector) and not selector.memory
    assert isinstance(inverter, decorators.Decorator) and type(inverter).__name__ == "Inverter"
    assert isinstance(inverter.decorated, composites.Parallel)
    assert (root.tip().id, root.tip().feedback_message) == (tree.nodes[-1].id, r"\x1b[2Jwaiting")
    assert script.blackboards[0].write == {"a", "b"}


def test_controls_that_py_trees_lacks_become_its_nearest_kind():
    root = shadow_root(ticked(f"<Finally><WhileDoElse>{WAIT * 2}</WhileDoElse>{WAIT}</Finally>"))
    assert isinstance(root, composites.Sequence) and root.memory
    assert isinstance(root.children[0], composites.Selector) and not root.children[0].memory


def test_a_large_tree_is_cut_down_around_what_runs_or_has_failed():
    filler = "<AlwaysSuccess/>" * 500
    for leaf in (WAIT, '<AlwaysFailure name="wait"/>'):
        root = shadow_root(ticked(f"<Sequence>{filler}<Sequence>{leaf}</Sequence></Sequence>"))
        assert len(list(root.iterate())) == MAX_NODES
        assert root.tip().name == "wait"
        assert "(403 of its children not shown)" in root.feedback_message


def test_mirrors_hold_only_previews_keep_apart_and_leave_nothing(awkward_values):
    before = dict(Blackboard.storage), set(Blackboard.metadata), dict(Blackboard.clients)
    tree, one, other = ticked(WAIT), Mirror("/one/mission"), Mirror("/other/mission")
    tree.blackboard.update(awkward_values)
    fields = one.named(tree, ["cloud.width", "probe.touches", "cloud.nothing", "unknown"])
    one.refresh(one.listing(tree) | fields, visited=["/mirror/one/mission/lock"])
    other.refresh({other.key_for("lock"): 1}, visited=[])
    assert fields == {"/mirror/one/mission/cloud/width": 250_000}
    assert Blackboard.get("/mirror/one/mission/lock") == "<lock>"
    assert Blackboard.keys_filtered_by_clients(one.visited_client_ids) == {
        "/mirror/one/mission/lock"
    }
    one.clear()
    assert Blackboard.storage == before[0] | {"/mirror/other/mission/lock": "1"}
    other.clear()
    assert (Blackboard.storage, set(Blackboard.metadata), Blackboard.clients) == before
    assert not awkward_values["probe"].touches


def test_viewers_rest_nine_times_as_long_as_they_worked(monkeypatch):
    class Time:
        now = 0.0
        monotonic = thread_time = staticmethod(lambda: Time.now)

    monkeypatch.setattr(watchers, "time", Time)
    budget = watchers.CpuBudget()
    with budget.spending():
        Time.now += 1
    Time.now += 8.9
    assert budget.spent
    Time.now += 0.2
    assert not budget.spent


def test_without_py_trees_ros_it_is_said_once_and_missions_run(spawn, tmp_path):
    tree = tmp_path / "tree.xml"
    tree.write_text('<root BTCPP_format="4"><BehaviorTree><AlwaysSuccess/></BehaviorTree></root>')
    program = f"""
import sys, rclpy

class Absent:
    def find_spec(name, *_):
        if name == "py_trees_ros":
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, Absent)
from bt_mission.cli.missions import make_node
rclpy.init()
for namespace in ("one", "other"):
    node = make_node({{"tree": {str(tree)!r}}}, namespace=namespace)
    node.start()
    while node.busy:
        rclpy.spin_once(node)
    node.close()
"""
    run = spawn(sys.executable, "-c", program)
    assert run.wait() == 0
    (said,) = [line for line in run.output.splitlines() if "py_trees_ros" in line]
    assert "[INFO]" in said and "is not installed" in said
    assert run.output.count("Mission succeeded") == 2


def test_the_tip_is_the_handler_and_an_earlier_rounds_results_are_forgotten(tmp_path):
    root = shadow_root(interrupted_in_second_round(tmp_path).tree)
    by_name = {behaviour.name: behaviour for behaviour in root.iterate()}
    assert root.tip().name == "handle"
    assert by_name["fetch"].feedback_message == "suspended"
    assert by_name["release"].status is common.Status.INVALID
