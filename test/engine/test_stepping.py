"""Breakpoints and single steps."""

from bt_mission import Action, Factory, Status
from bt_mission.engine.debugger import Debugger
from support.operating import tree_text


def debugged(body):
    """`Do` ends at once, and `Drive` on its second tick. Both note their name when they start."""
    started = []

    class Do(Action):
        def on_start(self):
            started.append(self.name)
            return Status.SUCCESS

    class Drive(Action):
        def on_start(self):
            started.append(self.name)
            return Status.RUNNING

        def on_running(self):
            return Status.SUCCESS

    factory = Factory()
    factory.register("Do", Do)
    factory.register("Drive", Drive)
    tree = factory.create_tree_from_text(tree_text(body))
    return tree, Debugger(tree), started


def steps(body):
    tree, debugger, started = debugged(body)
    taken, status = [], None
    while status is None:
        debugger.set_stepping(True)
        while (status := debugger.tick()) is Status.RUNNING:
            pass
        tree.suspend()
        taken.append([name for name in started if name != "guard"])
        started.clear()
    return [step for step in taken if step]


def test_each_step_runs_one_action_in_every_round():
    body = """<ReactiveSequence>
      <Do name="guard"/>
      <Loop count="3"><Sequence><Do name="a"/><Do name="b"/><Drive name="c"/></Sequence></Loop>
    </ReactiveSequence>"""
    assert steps(body) == [["a"], ["b"], ["c"]] * 3


def test_breakpoint_in_a_clean_up_does_not_run_the_finished_root_again():
    tree, debugger, started = debugged(
        """<Parallel success_count="1">
          <Finally><Drive name="drive"/><Do name="tidy"/></Finally><Do name="win"/>
        </Parallel>"""
    )
    debugger.set_breakpoints(node for node in tree.nodes if node.name == "tidy")
    assert debugger.tick() is None
    assert debugger.tick() is Status.SUCCESS
    assert started == ["drive", "win", "tidy"]
