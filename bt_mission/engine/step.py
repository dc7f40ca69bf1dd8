"""One leaf that acts or waits: where it belongs, its drive back, and what it does to a load."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from bt_mission.engine.codec import UnstorableError
from bt_mission.engine.errors import Failed
from bt_mission.engine.leaves import Action
from bt_mission.engine.node import Node, Role
from bt_mission.engine.places import Branch
from bt_mission.engine.robot import (
    DRIVING_BACK,
    ERRAND,
    PASSED_OVER,
    RELATIVE,
    STAYS,
    TO_POSE,
    UNREACHED,
    UNTRACKED,
    Load,
    Place,
    pose_text,
    reached,
)
from bt_mission.engine.status import CURRENT, FAILURE, IDLE, RUNNING, SUCCESS, Status

if TYPE_CHECKING:
    from bt_mission.engine.steps import Steps

_Tick = Callable[[], Status]
_Stop = Callable[[], None]


class Step:
    """A leaf that acts or waits. It runs only where it belongs, and else waits or fails."""

    # The attributes that change while the tree runs.
    PROGRESS = ("had_started", "way_back", "goal")

    def __init__(self, node: Node, steps: Steps, opens_for_grasp: bool) -> None:
        self.node = node
        self.motion = node.bt_motion_with(node.bt_attributes)
        self._is_test = node.bt_index in steps.outline.tests
        if not self.motion and (self._is_test or node.bt_takes or node.bt_releases):
            # Or else a shove would pass for the leaf's own motion.
            self.motion = STAYS
        self.drives_to_pose = self.motion in (TO_POSE, ERRAND)
        self.moves = self.drives_to_pose or self.motion in (RELATIVE, UNTRACKED)
        # Its branch's place from when it sets off until it arrives.
        self._unreached = Place("", node.bt_index, doubt=UNREACHED) if self.drives_to_pose else None
        # While it waits: whether its leaf had started, and the drive back that is under way.
        self.had_started = False
        self.way_back: Node | None = None
        self.goal: Place | None = None
        self._was_going = False
        # By the tree's clock, when its leaf or its drive back last began to move the robot.
        self._set_off_at = 0.0
        self._repeat: _Tick
        self._run: _Tick
        self._opens_for_grasp = opens_for_grasp
        self._steps, self._tree, self._robot = steps, node.tree, node.tree.robot
        self._stop: _Stop = node.bt_stop
        self._suspend: _Stop = node.bt_suspend
        deadlines = (*node.bt_deadlines, "bt_waited_until")
        vars(node).update(bt_stop=self._halted, bt_suspend=self._suspended, bt_deadlines=deadlines)
        node.bt_wrap_tick(self._wrapped)

    def join(self, branch: Branch) -> None:
        """Become a step of this branch."""
        self._branch = branch
        node = self.node
        self._is_in_at = node.bt_puts_back or any(above.bt_returns for above in node.bt_ancestors())
        roles = set()
        around: Branch | None = branch
        while around is not None:
            roles.add(around.role)
            around = around.outer
        self.is_in_guard, self._is_in_cleanup = Role.GUARD in roles, Role.CLEANUP in roles
        self.is_reaction = not roles.isdisjoint((Role.GUARD, Role.HANDLER, Role.CLEANUP))

    def restore(self, had_started: bool | None) -> None:
        """`had_started` is None for a step that does not wait."""
        self.way_back = self.goal = None
        self.node.bt_waits, self.had_started = had_started is not None, bool(had_started)
        if had_started is False and isinstance(self.node, Action):
            # It is RUNNING, but has nothing to start again.
            self.node.bt_suspended = False

    def wrap_leaf(
        self, wrap_tick: Callable[[_Tick], _Tick], wrap_stop: Callable[[_Stop], _Stop]
    ) -> None:
        """Wrap what the leaf itself does, which leaves out its waits for the robot."""
        self._repeat, self._run = wrap_tick(self._repeat), wrap_tick(self._run)
        self._stop, self._suspend = wrap_stop(self._stop), wrap_stop(self._suspend)

    def is_at_own_place(self) -> bool:
        """Whether the robot is where the last motion of the step's branch ended."""
        place = reached(self._branch.place)
        return place is not None and place.is_same(self._robot.place)

    def is_away(self) -> bool:
        """Whether it is paused, and the robot has left its place since its last tick."""
        if self.motion != STAYS or self.node.bt_releases or self._is_going():
            return False
        place, robot = self._place(is_going=False), self._robot
        if place is None:
            return False
        return not place.is_same(robot.place) or robot.is_moved(self._tree.host.robot_pose())

    def _wrapped(self, tick: _Tick) -> _Tick:
        node = self.node

        def run() -> Status:
            was_going = self._was_going
            self._before_tick(was_going)
            status = tick()
            if status is not RUNNING:
                self._after_end(status, was_going)
            return status

        self._repeat, self._run = tick, run

        def tick_in_place() -> Status:
            if node.bt_keeps_result and node.bt_state not in (IDLE, RUNNING):
                return self._repeat()
            is_going = self._is_going()
            try:
                if self._steps.watches_loads and self._robot.taken:
                    self._require_loads()
                if self._must_wait(is_going):
                    return self._wait()
                if node.bt_takes:
                    self._require_no_later_load()
            except Failed as failure:
                return self._fail(str(failure))
            if node.bt_waits:
                self._end_wait()
            self._was_going = is_going
            return self._run()

        return tick_in_place

    def _is_going(self) -> bool:
        """Whether its leaf has been running without a break since the last tick."""
        node = self.node
        return node.bt_state is RUNNING and node.bt_mark is CURRENT and not node.bt_waits

    def _require_loads(self) -> None:
        """Raise Failed in the first motion after a load was lost, and in that load's release."""
        self._steps.check_loads()
        robot = self._robot
        for holder, load in list(robot.taken.items()):
            if not load.lost or self.is_in_guard or self._is_in_cleanup:
                continue
            if holder == self.node.bt_releases:
                robot.let_go(holder)
                # Someone who takes it out of the gripper at its place has done no harm.
                is_delivered = load.lost_at is not None and load.lost_at.is_same(robot.place)
                if is_delivered or self._opens_for_grasp:
                    continue
            elif load.is_loss_reported or not (self.moves or self.way_back):
                continue
            else:
                robot.taken[holder] = load._replace(is_loss_reported=True)
            raise Failed(f"the robot has lost {load}, {load.lost}")

    def _must_wait(self, is_going: bool) -> bool:
        """Bring the robot to the step's place. False once it is there. Raises Failed."""
        robot, host = self._robot, self._tree.host
        # A leaf that has not said otherwise may be what moves the robot.
        may_move = is_going and not self.motion and not self._is_in_at
        if may_move and robot.is_moved(host.robot_pose()):
            self._set_off()
        place = self._place(is_going)
        if self._moves_load():
            self._require_no_stray_errand(place)
            self._require_arrival()
        if place is None and not self.moves:
            return False
        if self._tree.cleanups and not self._take_base():
            self._stop_driving_back()
            return True
        if place is None:
            return False
        if self._runs_beside_motion():
            # A load that is to go back must not be let go on the way.
            self._stop_driving_back()
            return self.node.bt_puts_back
        if self.way_back is None:
            if place.is_same(robot.place):
                if self._is_test and not self._is_in_at:
                    return False  # To fail for a shove would pass for its answer.
                measured = host.robot_pose()
                if measured is None:
                    return False
                if not robot.is_moved(measured):
                    if place.pose is None and not place.inputs:
                        self._steps.pin_down(place, measured)
                    return False
                # A load that was being let go may now lie anywhere, which no drive back undoes.
                is_letting_go = is_going and self.node.bt_releases in robot.taken
                if is_letting_go or not self._is_in_at:
                    robot.missed_by = self.node.bt_index
                    was = robot.stopped_at and f" {pose_text(robot.stopped_at)}"
                    now = pose_text(measured)
                    if is_letting_go:
                        now += " while it let its load go"
                    raise Failed(f"the robot was moved from '{place.name}'{was or ''} to {now}")
            if any(other.way_back is not None for other in self._steps.others(self)):
                return True
        return self._drive_back(place)

    def _moves_load(self) -> bool:
        """Whether it takes a load or sets one down, at a place that the tree gives it."""
        node = self.node
        if self.drives_to_pose or node.bt_puts_back or not (node.bt_takes or node.bt_releases):
            return False
        load = self._robot.taken.get(node.bt_releases)
        return bool(node.bt_takes) if load is None else not self._puts_back(load)

    def _place(self, is_going: bool) -> Place | None:
        """Where the step belongs; None if it may run anywhere."""
        if self.drives_to_pose or (self.moves and is_going):
            return None
        if holder := self.node.bt_releases:
            load = self._robot.taken.get(holder)
            if load is None and holder in self._steps.holders_that_take:
                return None
            if self.node.bt_puts_back:
                return None if load is None or load.lost else self._origin_of(load)
            if load is not None and self._puts_back(load):
                return load.origin
        place = reached(self._branch.place)
        if place is None or self._tree.halts_under_way or self._deals_with_missed_place():
            return None
        outline = self._steps.outline
        for cleanup in self._tree.cleanups:
            # After a halt, a clean-up goes nowhere but where its own drives take it.
            if outline.contains(cleanup, self.node.bt_index):
                return place if outline.contains(cleanup, place.leaf) else None
        return place

    def _require_no_stray_errand(self, place: Place | None) -> None:
        """Raise Failed if only a recharge that the run might have done without has led here."""
        node, robot, outline = self.node, self._robot, self._steps.outline
        errand = robot.last_motion
        if errand is None or outline.motions.get(errand) != ERRAND or self.is_reaction:
            return
        if any(each is not None and each.leaf != errand for each in (place, robot.place)):
            return
        leaf = outline.nodes[errand]
        drives = (index for index, motion in outline.motions.items() if motion != ERRAND)
        has_driven = any(index < node.bt_index for index in drives)
        if has_driven and not outline.always_precedes(leaf, node.bt_index):
            raise Failed(f"{leaf.bt_label} has taken the robot away, and no drive brought it back")

    def _require_arrival(self) -> None:
        """Raise Failed if the tree has gone on as if its last drive had arrived."""
        node, unreached = self.node, self._branch.unreached()
        if unreached is None or any(other.moves for other in self._steps.others(self)):
            return
        if any(load.holder == node.bt_takes and load.is_certain for load in self._robot.loads):
            return  # Work that starts over only grips its load again.
        if unreached.doubt == PASSED_OVER or self._steps.outline.runs_despite(node, unreached.leaf):
            drive = self._tree.nodes[unreached.leaf]
            verb = "take a load" if node.bt_takes else "let its load go"
            target = drive.bt_destination()[0]
            raise Failed(f"the robot did not reach '{target}', where it was to {verb}")

    def _require_no_later_load(self) -> None:
        """Raise Failed in a grasp that would pass the load of a later one off as its own."""
        load = self._robot.taken.get(self.node.bt_takes)
        if load is None or not self._is_left_by_later_grasp(load) or not load.is_certain:
            return
        if load.origin is not None and not load.origin.is_same(self._robot.place):
            raise Failed(f"the robot still carries {load}")

    def _origin_of(self, load: Load) -> Place | None:
        """None if the robot has stayed where it took the load. Raises Failed."""
        if load.origin is None and self._robot.last_motion is not None:
            raise Failed("the load was not taken after a drive, so its place is unknown")
        return load.origin

    def _puts_back(self, load: Load) -> bool:
        """Whether this release opens work that starts over, with the load of its last attempt."""
        if not self._is_left_by_later_grasp(load):
            return False
        return self._opens_for_grasp or self._steps.outline.always_precedes(self.node, load.taker)

    def _is_left_by_later_grasp(self, load: Load) -> bool:
        return load.is_left_over and not load.lost and self.node.bt_index < load.taker

    def _deals_with_missed_place(self) -> bool:
        """Whether it runs because another step failed to be at its place, as a call for help."""
        node, missed_by, outline = self.node, self._robot.missed_by, self._steps.outline
        if missed_by is None or missed_by >= node.bt_index or node.bt_takes or node.bt_releases:
            return False
        if self.motion != STAYS and not self._is_in_cleanup:
            return False
        failed = self._tree.nodes[missed_by]
        while failed.parent is not None and not outline.contains(failed.parent, node.bt_index):
            failed = failed.parent
        return failed.bt_outcome is FAILURE

    def _take_base(self) -> bool:
        """False while a clean-up has the robot. A clean-up's own step stops the others."""
        if self._steps.is_base_kept_from(self.node):
            return False
        for other in self._steps.others(self):
            is_moving = other.moves or other.way_back is not None
            if is_moving and self._steps.is_base_kept_from(other.node):
                other._stop_driving_back()
                other._begin_wait()
        return True

    def _runs_beside_motion(self) -> bool:
        """A step that its parent runs while the robot drives has no place, nor have the next."""
        if any(other.moves and not other.node.bt_waits for other in self._steps.others(self)):
            self._branch.place = None
            return True
        return False

    def _drive_back(self, place: Place) -> bool:
        """One tick of the way back. False once the robot is there. Raises Failed."""
        node, robot = self.node, self._robot
        self._begin_wait()
        is_start = self.way_back is None
        if self.way_back is None:
            self.way_back, self.goal = self._steps.way_back(place), place
            self._set_off_at = self._tree.now()
            if self.way_back is None:
                robot.missed_by = node.bt_index
                raise Failed(f"the robot has left '{place.name}', and no leaf can drive back there")
        robot.leave()
        node.feedback_message = f"{DRIVING_BACK} {place.name}"
        status = self.way_back.bt_tick()
        self._tree.host.note_way_back(node, place, status, is_start)
        if status is RUNNING:
            return True
        reason, self.way_back, self.goal = self.way_back.bt_reason, None, None
        if status is not SUCCESS:
            robot.missed_by = node.bt_index
            raise Failed(f"the robot could not drive back to '{place.name}': {reason}")
        self._arrive(place)
        return False

    def _stop_driving_back(self) -> None:
        way_back, self.way_back, self.goal = self.way_back, None, None
        if way_back is not None:
            way_back.bt_reset()

    def _begin_wait(self) -> None:
        node = self.node
        if not node.bt_waits:
            self.had_started = node.bt_state is RUNNING
            if self.had_started:
                self._suspended()
            node.bt_waits, node.bt_state = True, RUNNING
            node.bt_waited_until = self._tree.now()

    def _wait(self) -> Status:
        self._begin_wait()
        self._postpone_timers()
        return self.node.bt_settle(RUNNING)

    def _end_wait(self) -> None:
        node = self.node
        self._stop_driving_back()
        self._postpone_timers()
        if not self.had_started:
            node.bt_state = IDLE
        self.had_started = False
        node.bt_waits, node.feedback_message, node.bt_waited_until = False, "", None

    def _postpone_timers(self) -> None:
        """The way back is part of the interruption, so the timers that it stopped still stand."""
        assert self.node.bt_waited_until is not None
        seconds = self._tree.now() - self.node.bt_waited_until
        for node in (self.node, *self.node.bt_ancestors()):
            if node.bt_returns:
                return
            node.bt_postpone_own(seconds)
            if node.parent and node.parent.bt_role(node) not in (None, Role.STAGE, Role.PARALLEL):
                return

    def _fail(self, reason: str) -> Status:
        node = self.node
        if node.bt_state is RUNNING:
            try:
                self._halted()
            except Exception as error:
                node.bt_raised(error)
        return node.bt_settle(node.fail(reason))

    def _halted(self) -> None:
        node = self.node
        has_started, self.had_started = self.had_started or not node.bt_waits, False
        if node.bt_waits:
            node.bt_waits, node.feedback_message, node.bt_waited_until = False, "", None
        self._stop_driving_back()
        if has_started:
            self._stop()

    def _suspended(self) -> None:
        if self.node.bt_waits:
            self._stop_driving_back()
            Node.bt_suspend(self.node)
            return
        if self.motion == RELATIVE and self._is_going():
            # The rest of the motion belongs where it was broken off.
            self._arrive(self._here("was interrupted"))
        self._suspend()

    def _before_tick(self, is_going: bool) -> None:
        robot = self._robot
        if self.moves and (not is_going or robot.place is not None):
            self._set_off()
        if holder := self.node.bt_takes:
            load = robot.taken.get(holder)
            if load is None or load.lost:
                # From the start, since a halt may come while the fingers close.
                robot.taken[holder] = Load(holder, robot.place, self.node.bt_index)

    def _after_end(self, status: Status, was_going: bool) -> None:
        node, robot = self.node, self._robot
        has_moved = self.moves or (robot.last_motion == node.bt_index and robot.place is None)
        if has_moved and status is SUCCESS and self.motion != UNTRACKED:
            self._arrive(self._destination() if self.drives_to_pose else self._here("ended"))
        elif was_going and not self.motion and robot.place is not None and not self._is_in_at:
            robot.stopped_at = self._tree.host.robot_pose()
        if node.bt_takes and (load := robot.taken.get(node.bt_takes)) is not None:
            if status is SUCCESS:
                robot.taken[load.holder] = load._replace(is_certain=True, is_left_over=False)
                robot.set_down = ""
            elif not load.is_certain:
                robot.let_go(load.holder)
        if node.bt_releases and status is SUCCESS:
            robot.release(node.bt_releases)

    def _set_off(self) -> None:
        self._set_off_at = self._tree.now()
        self._robot.leave()
        self._robot.last_motion = self.node.bt_index
        self._move_branch(self._unreached)

    def _arrive(self, place: Place) -> None:
        host, seconds = self._tree.host, self._tree.now() - self._set_off_at
        measured = host.arrival_pose(place.pose, seconds) if place.pose else host.robot_pose()
        self._robot.arrive(place, measured)
        self._move_branch(place)

    def _move_branch(self, place: Place | None) -> None:
        # To back up or to spin does not make up for a drive that fell short.
        if self.motion != RELATIVE or self._branch.unreached() is None:
            self._branch.move_to(place)

    def _here(self, event: str) -> Place:
        name = f"where {self.node.bt_label} {event}"
        return Place(name, self.node.bt_index, self._tree.host.robot_pose())

    def _destination(self) -> Place:
        node = self.node
        name, pose = node.bt_destination()
        if pose is not None:
            return Place(name, node.bt_index, (pose[0], pose[1], pose[2], pose[3]))
        try:
            text = node.blackboard.store.codec.encode((node.bt_type, node.bt_inputs()))
        except UnstorableError:
            return Place(name, node.bt_index, self._tree.host.robot_pose())
        return Place(name, node.bt_index, None, text)
