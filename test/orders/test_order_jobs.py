"""Orders as jobs: the real queue, desk, shipped tree and actions, with the test's own drive."""

import json

import pytest
import rclpy
from rclpy.logging import LoggingSeverity

from bt_mission import Action, Status
from bt_mission.config.general import Config
from bt_mission.jobs.queue import JobQueue
from bt_mission.jobs.scheduler import Scheduler
from bt_mission.loading.library import Library
from bt_mission.orders import rules
from bt_mission.orders.desk import OrderDesk
from bt_mission.protocol.orders import ActionTraits
from bt_mission.protocol.requests import RefusedError
from bt_mission.ros.transport.connections import Connections
from bt_mission.share import share_path
from support.orders import action, as_instant, as_order, order, statuses
from support.served_floor import NoGoals, ServedFloor
from support.serving import library_text

SHIPPED = share_path("config/vda5050/follow_order.xml")
MISSIONS = {
    "Work": '<Wait wait_duration="3"/>',
    "Long": '<Wait wait_duration="1000"/>',
    "detectObject": '<SubTree ID="Count" a="{a}" sum="{sum}"/>',
    "Count": '<Sequence><Note/><Wait wait_duration="5"/><Script code="sum := a + 1"/></Sequence>',
    "Lift": '<Sequence><Note/><Wait wait_duration="2"/><Hoist/></Sequence>',
    "Break": '<Sequence><Script code="a := 1 / nothing"/></Sequence>',
    "Tidy": '<Finally><Wait wait_duration="1000"/>'
    '<Sequence><Wait wait_duration="3"/><Note/></Sequence></Finally>',
    "waitForTrigger": '<Sequence><Ask question="Ready?"/><WaitForEvent event="bell"/></Sequence>',
    "Pick": "<Grasp/>",
    "Drop": "<Release/>",
    "Go": '<Drive target="d"/>',
    "Guarded": '<SuspendingSequence><Drive target="dock"/><Note/></SuspendingSequence>',
    "Carry": '<Finally><Sequence><Drive target="a"/><Grasp/><Drive target="b"/>'
    '<Wait name="there" wait_duration="1000"/></Sequence><PutBack/></Finally>',
}
MODELS = (
    '<SubTree ID="Count"><input_port name="a" type="int"/><output_port name="sum"/></SubTree>'
    '<SubTree ID="detectObject"><input_port name="a" type="int"/>'
    '<output_port name="sum"/></SubTree>'
    '<SubTree ID="Pick"><input_port name="loadId" default=""/></SubTree>'
    '<SubTree ID="Break"><input_port name="nothing" default="x"/></SubTree>'
)


class OrderFloor(ServedFloor):
    """Its `DriveOrder` takes two ticks for each node."""

    def __init__(self, connections, missions, **settings):
        self._connections, self._missions, self.library = connections, missions, None
        floor = self

        class Note(Action):
            def on_start(self):
                floor.log.append("note")
                return Status.SUCCESS

        class Hoist(Action):
            def on_start(self):
                floor.log.append("hoist")
                return Status.RUNNING

            def on_running(self):
                return Status.SUCCESS

        class DriveOrder(Action):
            bt_motion = "to_pose"

            def on_start(self):
                return Status.RUNNING

            def on_running(self):
                node, *further = rules.leg(floor.order)
                if node.id in floor.blocked:
                    return self.fail("no path")
                floor.log.append(node.id)
                floor.desk.note(rules.pass_node)
                return Status.RUNNING if further else Status.SUCCESS

        leaves = {"Note": Note, "Hoist": Hoist, "DriveOrder": DriveOrder}
        super().__init__(connections, leaves, **settings)

    def start(self):
        paths = [self._missions, self._missions.with_name("order.xml")]
        self.library = self.library or Library.read(paths, self.factory)
        self.closing, self.queue = False, JobQueue(self.folder, self.settings)
        self.scheduler = Scheduler(
            self.queue, self, self, NoGoals(), self, self._ignore, self.clock
        )
        self.desk = OrderDesk(self.scheduler, self, 0.5, lambda: False, self._ignore)
        self._connections._kept[OrderDesk] = self.desk
        self.scheduler.recover()
        self.desk.step()
        self.scheduler.step()

    @property
    def order(self):
        return self.desk.state

    def send(self, message):
        self.desk.take_order(as_order(message), (0, 0, 0))
        self.scheduler.step()

    def instant(self, *arguments, **parameters):
        self.desk.take_instant(as_instant(*arguments, **parameters))
        self.scheduler.step()

    def tick(self):
        super().tick()
        self.desk.step()

    def until(self, **wanted):
        for _ in range(100):
            if wanted.items() <= statuses(self.order).items():
                return
            self.tick()
        raise AssertionError((self.order, self.said))

    def result(self, action_id):
        return next(each.result for each in self.order.actions if each.id == action_id)

    def accept(self, name, inputs):
        self.library.check_inputs(name, inputs)
        return self.library.source_of(name)

    def create(self, files, inputs, kept):
        name = files["mission"]
        values = self.library.inputs_of(name).accepted_values(inputs)
        return self.library.create_tree(name, clock=self.clock), values

    def outputs_of(self, files):
        return tuple(self.library.mission(files["mission"]).outputs)

    def traits(self):
        return ActionTraits(moving=("Go", "Guarded", "Carry"))


@pytest.fixture
def make_floor(ros_domain, tmp_path):
    context = rclpy.Context()
    context.init(args=[])
    node = rclpy.create_node("floor", context=context)
    node.get_logger().set_level(LoggingSeverity.FATAL)
    (tmp_path / "missions.xml").write_text(library_text(MISSIONS, MODELS))
    floors = []

    def make(drive="<DriveOrder/>", **settings):
        (tmp_path / "order.xml").write_text(SHIPPED.read_text().replace("<DriveOrder/>", drive))
        connections = Connections(node, Config(), lambda: None, lambda: None)
        floors.append(OrderFloor(connections, tmp_path / "missions.xml", **settings))
        return floors[-1]

    yield make
    for each in floors:
        each.close()
    node.destroy_node()
    context.shutdown()


@pytest.fixture
def floor(make_floor):
    made = make_floor()
    made.desk.give_control(to_master=True)
    return made


def test_an_order_is_one_job_that_waits_at_the_end_of_its_base_and_grows(floor):
    floor.send(order(3, base=1))
    floor.run(ticks=20)
    assert (floor.log, floor.job("order-o1+1").state) == (["n1"], "running")
    floor.send(order(3, first=1, update=1, n3=[action("a", "Count", a="41")]))
    floor.run(ticks=20)
    assert floor.log == ["n1", "n2", "n3", "note"]
    assert json.loads(floor.result("a")) == {"sum": 42}
    assert floor.queue.store.counts()["succeeded"] == floor.queue.store.last_number() == 1


@pytest.mark.parametrize("ticks", range(8))
def test_an_update_is_carried_out_however_near_to_the_end_of_the_job_it_comes(floor, ticks):
    floor.send(order(1))
    for _ in range(ticks):
        floor.tick()
    floor.send(order(2, first=1, update=1))
    floor.run(ticks=20)
    assert (floor.log, floor.order.failure) == (["n1", "n2"], "")


@pytest.mark.parametrize("ticks", range(1, 20))
def test_after_a_crash_at_any_tick_no_step_is_skipped_or_repeated(floor, ticks):
    first, second = action("a", "detectObject", a=1), action("b", "detectObject", "NONE", a=2)
    floor.send(order(3, n1=[first], n2=[second]))
    for _ in range(ticks):
        floor.tick()
    floor.restart()
    floor.run(ticks=30)
    assert sorted(floor.log) == ["n1", "n2", "n3", "note", "note"]
    assert [json.loads(floor.result(each)) for each in "ab"] == [{"sum": 2}, {"sum": 3}]


@pytest.mark.parametrize("by_signal", [False, True])
@pytest.mark.parametrize("ticks", range(8))
def test_an_action_that_is_not_idempotent_fails_rather_than_run_twice(floor, ticks, by_signal):
    floor.send(order(1, n0=[action("a", "Lift")]))
    floor.run(ticks=ticks)
    before = list(floor.log)
    floor.restart(by_signal)
    floor.run(ticks=20)
    if statuses(floor.order) == {"a": "FINISHED"}:
        assert floor.log == ["note", "hoist", "n1"]
    else:
        assert before and floor.log == [*before, "n1"]
        assert "the robot restarted while it ran" in floor.result("a")


def test_an_action_that_died_in_its_first_tick_is_not_started_again(floor):
    floor.send(order(1, n0=[action("a", "Lift")]))
    floor.active._journal.close()
    floor.run(until="note")
    floor.restart()
    floor.run(ticks=20)
    assert (floor.log, statuses(floor.order)) == (["note", "n1"], {"a": "FAILED"})


def test_an_action_does_nothing_until_its_start_is_stored(floor):
    floor.send(order(1, n0=[action("a", "Lift")]))
    floor.queue.store.connection.execute("PRAGMA query_only = true")
    floor.run(ticks=5)
    floor.restart()
    floor.run(ticks=20)
    assert floor.log == ["note", "hoist", "n1"]


def test_actions_of_one_type_run_beside_each_other_and_beside_the_drive(floor):
    both = [action("a", "Long", "NONE"), action("b", "Long", "NONE")]
    floor.send(order(2, n0=both, e1=[action("edge", "Tidy", "NONE")]))
    floor.run(ticks=20)
    assert floor.log == ["n1", "n2", "note"]
    assert statuses(floor.order) == {"a": "RUNNING", "b": "RUNNING", "edge": "FINISHED"}


def test_an_instant_action_that_blocks_stops_the_drive_until_it_has_ended(floor):
    floor.send(order(5))
    floor.run(until="n1")
    floor.instant("i", "Work", "SOFT")
    floor.until(i="FINISHED")
    assert floor.log == ["n1"]
    floor.run(until="n5")


def test_an_action_that_raises_fails_with_its_line_and_the_order_goes_on(floor):
    floor.send(order(1, n0=[action("a", "Break")]))
    floor.run(until="n1")
    assert statuses(floor.order) == {"a": "FAILED"}
    assert "missions.xml:7" in floor.result("a")


@pytest.mark.parametrize(
    ("where", "bad", "cause"),
    [
        ("n1", action("a", "Wrok"), "Did you mean 'Work'"),
        ("n1", action("a", "Count", a="many"), "many"),
        ("n1", action("a", "Work", lhd="left"), "lhd"),
        ("n1", action("a", "cancelOrder"), "instant"),
        ("n1", action("a", "FollowOrder"), "no action"),
        ("e1", action("a", "Go", "NONE"), "moves the robot"),
    ],
)
def test_an_order_with_an_action_that_cannot_run_is_rejected_whole(floor, where, bad, cause):
    with pytest.raises(rules.Rejected, match=cause) as refusal:
        floor.send(order(1, **{where: [bad]}))
    assert (refusal.value.rejection.type, refusal.value.rejection.action_id) == ("orderError", "a")
    assert (floor.order.order_id, floor.queue.store.last_number()) == ("", 0)


def test_an_action_that_moves_has_the_robot_to_itself(floor):
    floor.send(order(1, n0=[action("a", "Go", "NONE")]))
    floor.until(a="FINISHED")
    assert "n1" not in floor.log


def test_a_step_in_a_copy_of_the_mission_runs_wherever_an_action_has_left_the_robot(make_floor):
    floor = make_floor(drive="<Sequence><Say/><DriveOrder/></Sequence>")
    floor.desk.give_control(to_master=True)
    floor.send(order(2, n1=[action("a", "Go")]))
    floor.run(until="n2")
    assert floor.log == ["say at -1", "n1", "drive d", "say at d", "n2"]


def test_failed_drives_are_reported_and_hold_nothing(floor):
    floor.blocked.add("n1")
    for name in ("o1", "o2", "o3", "o4"):
        floor.send(order(2, name=name, n2=[action("a")]))
        floor.until(a="FAILED")
        assert "no path" in floor.order.failure
    assert [node.id for node in floor.order.nodes] == ["n1", "n2"]
    floor.instant("c", "cancelOrder")
    assert (floor.order.failure, floor.order.nodes, floor.queue.held) == ("", (), "")


@pytest.mark.parametrize("restart", ["never", "before", "after"])
def test_a_cancel_runs_the_clean_ups_of_actions_whenever_the_robot_restarts(floor, restart):
    floor.send(order(1, n0=[action("a", "Tidy")]))
    floor.run(ticks=3)
    if restart == "before":
        floor.restart()
    floor.instant("c", "cancelOrder")
    if restart == "after":
        floor.restart()
    floor.until(c="FINISHED", a="FAILED")
    floor.run(ticks=10)
    assert (floor.log, floor.order.nodes, floor.queue.held) == (["note"], (), "")


def test_a_paused_order_can_be_cancelled_and_the_next_may_use_the_same_ids(floor):
    floor.send(order(1, n0=[action("a", "Tidy")]))
    floor.run(ticks=3)
    floor.instant("p", "startPause")
    floor.instant("c", "cancelOrder")
    floor.until(p="FINISHED", c="FINISHED")
    floor.send(order(1, name="o2", n0=[action("a")]))
    floor.restart()
    floor.run(ticks=10)
    assert floor.log == []
    floor.instant("r", "stopPause")
    floor.until(a="FINISHED")
    assert floor.log == ["note"]


def test_a_master_control_cannot_end_a_pause_of_a_person(floor):
    floor.send(order(5))
    floor.run(until="n1")
    floor.instant("p", "startPause")
    floor.scheduler.pause()
    floor.instant("r", "stopPause")
    floor.run(ticks=10)
    assert (floor.log, statuses(floor.order)["r"]) == (["n1"], "FAILED")
    floor.resume()
    floor.run(until="n5")


def test_a_load_passes_from_action_to_action_and_through_a_cancel_and_a_restart(floor):
    floor.send(order(9, n0=[action("a", "Pick", loadId="box")]))
    floor.run(until="n1")
    floor.instant("c", "cancelOrder")
    floor.until(c="FINISHED")
    floor.restart()
    assert (len(floor.queue.robot.loads), floor.order.load_id, floor.queue.held) == (1, "box", "")
    floor.instant("d", "Drop")
    floor.run(ticks=10)
    assert floor.queue.robot.loads == []


def test_an_action_takes_answers_and_events(floor):
    floor.instant("a", "waitForTrigger")
    floor.run(ticks=3)
    assert [each.question for each in floor.active.tree.bt_questions()] == ["Ready?"]
    floor.active.answer("yes", None, "")
    floor.restart()
    floor.run(ticks=3)
    assert floor.active.tree.bt_deliver("bell") == ""
    floor.until(a="FINISHED")


def test_no_guard_and_no_way_back_of_an_action_moves_the_robot(floor):
    floor.instant("g", "Guarded")
    floor.until(g="FAILED")
    assert (floor.x, "has not asked" in floor.result("g")) == (-1, True)
    floor.send(order(0, n0=[action("a", "Carry")]))
    floor.run(ticks=30)
    floor.instant("c", "cancelOrder")
    floor.until(c="FINISHED")
    assert (floor.at, floor.is_holding) == ("b", True)
    assert "would drive back to 'a'" in floor.result("a")


def test_local_work_ends_or_waits_while_a_master_control_has_the_robot(make_floor):
    floor = make_floor(idle="Go")
    floor.submit("first", "Work")
    floor.tick()
    floor.desk.give_control(to_master=True)
    floor.submit("urgent", "Go", urgent=5)
    with pytest.raises(rules.Rejected, match="local job 'first'"):
        floor.send(order(1))
    with pytest.raises(RefusedError):
        floor.submit("own", "FollowOrder")
    floor.run(ticks=10)
    floor.restart()
    floor.send(order(2, base=1))
    floor.run(ticks=20)
    assert (floor.log, floor.job("first").state) == (["n1"], "succeeded")
    assert "master control" in floor.scheduler.why_waiting(floor.job("urgent"))
    floor.desk.give_control(to_master=False)
    floor.run(until="drive d")
    assert floor.order.nodes == ()


def test_the_idle_mission_is_halted_for_a_master_control(make_floor):
    floor = make_floor(idle="Go")
    floor.run(until="drive d")
    floor.desk.give_control(to_master=True)
    floor.scheduler.step()
    floor.run(ticks=20)
    assert (floor.x, floor.active, floor.desk.why_not_automatic()) == (-1, None, "")
