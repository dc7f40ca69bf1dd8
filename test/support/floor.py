"""A robot on a floor of named places, without ROS. It is the judge of where things happened."""

from bt_mission import Action, Condition, Factory, Input, ManualClock, Status
from bt_mission.engine.state import restore, take_snapshot
from bt_mission.engine.store import Host
from support.trees import document

PLACES = {name: 2.0 * number for number, name in enumerate(["dock", "a", "b", "c", "d", "exit"])}


class Floor(Host):
    """The places lie on a line, and the robot drives one metre a tick. `log` says what it did."""

    def __init__(self, body, subtrees="", *, has_pose=True, **leaves):
        self.x = -1.0
        self.has_pose = has_pose
        self.is_charged = True
        self.is_holding = False
        self.blocked = set()
        self.log = []
        self.clock = ManualClock()
        self._text = document(body).replace("</root>", f"{subtrees}</root>")
        self._factory = Factory()
        for name, leaf in (_leaves(self) | leaves).items():
            self._factory.register(name, leaf)
        self.tree = self._new_tree()

    def robot_pose(self):
        return (self.x, 0.0, 0.0, "map") if self.has_pose else None

    @property
    def at(self):
        return next((name for name, x in PLACES.items() if x == self.x), f"{self.x:g}")

    def tick(self):
        self.clock.advance(1)
        return self.tree.tick()

    def run(self, until=None):
        """Tick until the log's last line is `until`, or the node of that name runs, or the end."""
        for _ in range(300):
            status = self.tick()
            running = [node.name for node in self.tree.running if node.bt_is_active()]
            if until in running or self.log[-1:] == [until]:
                return status
            if status is not Status.RUNNING:
                assert until is None, (status, self.tree.failure, self.log)
                return status
        raise AssertionError(self.log)

    def restart(self):
        snapshot = take_snapshot(self.tree)
        self.tree = self._new_tree()
        restore(self.tree, snapshot)
        assert take_snapshot(self.tree).robot == snapshot.robot
        self.tree.suspend()

    def _new_tree(self):
        tree = self._factory.create_tree_from_text(self._text, clock=self.clock)
        tree.bt_set_up(self)
        return tree


def _leaves(floor):
    def drive_towards(leaf, name):
        if name in floor.blocked:
            return leaf.fail("no path")
        floor.x += max(-1.0, min(1.0, PLACES[name] - floor.x))
        return Status.SUCCESS if floor.x == PLACES[name] else Status.RUNNING

    class Drive(Action):
        bt_motion = "to_pose"
        target = Input(str)

        def on_start(self):
            self.goal = self.target
            floor.log.append(f"drive {self.goal}")
            return Status.RUNNING

        def on_running(self):
            return drive_towards(self, self.goal)

    class DriveAnywhere(Drive):
        """As the shipped drives, it can go back to any pose."""

        def bt_way_back(self, place):
            name = next((name for name, x in PLACES.items() if place.pose == (x, 0, 0, "map")), "")
            return self.bt_double({"target": name}) if name else super().bt_way_back(place)

    class Charge(Action):
        bt_motion = "errand"

        def on_start(self):
            floor.log.append("recharge")
            return Status.RUNNING

        def on_running(self):
            status = drive_towards(self, "dock")
            floor.is_charged |= status is Status.SUCCESS
            return status

    class Charged(Condition):
        def check(self):
            return floor.is_charged

    class Near(Condition):
        bt_checks_place = True
        target = Input(str)

        def check(self):
            return floor.at == self.target

    class Work(Action):
        """It takes two ticks, and says nothing of the robot."""

        def on_start(self):
            return Status.RUNNING

        def on_running(self):
            floor.log.append(f"{self.name.lower()} at {floor.at}")
            return Status.SUCCESS

    class Say(Work):
        bt_motion = "none"

    class Grasp(Say):
        bt_takes = "gripper"

        def on_running(self):
            floor.is_holding = True
            return super().on_running()

        def bt_has_lost_load(self):
            return not floor.is_holding

    class Release(Say):
        bt_releases = "gripper"

        def on_running(self):
            if not floor.is_holding:
                return Status.SUCCESS
            floor.is_holding = False
            return super().on_running()

    class PutBack(Release):
        bt_puts_back = True

    class Creep(Work):
        """One metre on, in two ticks."""

        def on_running(self):
            floor.x += 1
            return super().on_running()

    class Nudge(Creep):
        bt_motion = "relative"

    leaves = Drive, Charge, Charged, Near, Work, Say, Grasp, Release, PutBack, Creep, Nudge
    return {leaf.__name__: leaf for leaf in leaves} | {"ApproachObject": Drive, "Go": DriveAnywhere}
