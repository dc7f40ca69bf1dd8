"""A tree put together in Python, from the same classes that files use, and ticked by hand."""

from bt_mission import Factory, Status
from bt_mission.nodes import Repeat, Script, Sequence
from bt_mission.skills import SaySomething

root = Sequence(
    "countdown",
    [
        Script(code="left := 3"),
        Repeat("count", [SaySomething(message="{left}", _post="left -= 1")], num_cycles=3),
        SaySomething(message="Lift-off"),
    ],
)
tree = Factory().create_tree(root)
while (status := tree.tick()) is Status.RUNNING:
    pass
print(status.name)
