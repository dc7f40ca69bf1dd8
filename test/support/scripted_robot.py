"""A robot for the scheduler that needs no ROS. Its missions move only when a test ticks them.

Each job has `STEPS` steps, and a clean-up unless it succeeds. The journals are real.
"""

from contextlib import nullcontext

from bt_mission import Factory
from bt_mission.journal.opening import JournalOpener
from bt_mission.protocol.states import FINISHED
from bt_mission.protocol.states import MissionState as State
from support.trees import document

STEPS = 2


class ScriptedMission:
    """Goes through `Mission`'s states, and tells its supervisor the same things."""

    journal_problem = ""
    journal_lacks_result = False
    place = None

    def __init__(self, job, tree, journal, supervisor, work):
        self.job, self.tree, self.id, self.is_idle = job, tree, journal.run["id"], not job
        self.recorder, self._supervisor, self._work = journal.recorder, supervisor, work
        self.state, self.message, self.preempted = State.WAITING, "", False
        self._pause = self._suspension = None
        self._preemption, self._cleans_up = "", True
        stored = journal.run.get("verdict")
        self.verdict = Verdict(State(stored[0])) if stored else None

    @property
    def is_paused(self):
        return self._pause is not None and self.state in (State.WAITING, State.PAUSED)

    def take_over(self, place, loads):
        self.tree.robot.take_over(loads)

    def end_cleanups(self, why):
        self._suspension, self._cleans_up = None, False
        self._work(self.job, "clean-up ended")
        if self.state is State.WAITING:
            self._enter(State.STOPPING)

    def commit(self):
        verdict = self.verdict and (self.verdict.state.value, "")
        run = {"state": self.state.value, "message": self.message, "verdict": verdict}
        self.recorder.record(run, list)

    def request_preemption(self, why):
        self._preemption = why

    def pause(self, why=""):
        self._pause = why
        if self.state is State.RUNNING:
            self._enter(State.PAUSED)
            self._supervisor.mission_paused(why)

    def resume(self, one_step):
        self._pause = None
        if self.state is State.PAUSED:
            self._enter(State.RUNNING)

    def abort(self, why):
        if self.verdict is not None:
            return self.end_cleanups(why)
        self.verdict, self._suspension = Verdict(State.ABORTED), None
        if self.state in (State.RUNNING, State.PAUSED):
            self._enter(State.STOPPING)

    def suspend(self, why):
        self._suspension = why
        if self.state is not State.STOPPING:
            self._enter(State.STOPPING)

    def tick(self, fails):
        """True if the mission has now finished."""
        may_be_preempted = self.verdict is None and self._pause is None and not self._suspension
        if self._preemption and may_be_preempted:
            self.preempted = True
            (self.abort if self.is_idle else self.suspend)(self._preemption)
        elif self.state is State.WAITING:
            self._start()
        elif self.state is State.RUNNING:
            self._step(fails)
        elif self.state is State.STOPPING:
            self._finish()
        self.commit()
        return self.state in (*FINISHED, State.SUSPENDED)

    def _start(self):
        if self._pause is None:
            self._enter(State.STOPPING if self.verdict else State.RUNNING)
        elif self.verdict is None:
            self._enter(State.PAUSED)
            self._supervisor.mission_paused(self._pause)

    def _step(self, fails):
        done = self.tree.blackboard["done"] = self.tree.blackboard.get("done", 0) + 1
        self._work(self.job, done)
        if fails or done == STEPS:
            self.verdict = Verdict(State.FAILED if fails else State.SUCCEEDED)
            self._enter(State.STOPPING)

    def _finish(self):
        cleans_up = self.verdict is not None and self.verdict.state is not State.SUCCEEDED
        cleans_up &= self._cleans_up
        if self._suspension or (cleans_up and self._pause is not None):
            self.state = State.SUSPENDED
            return
        if cleans_up:
            self._work(self.job, "clean-up")
        self.state = self.verdict.state

    def _enter(self, state):
        assert self.state.may_become(state)
        self.state = state
        self._supervisor.mission_changed(self)


class Verdict:
    message = ""

    def __init__(self, state):
        self.state = state


class ScriptedRobot:
    """The scheduler's runner, catalog, goals and log. `work` gets each step that is done."""

    closing = False
    revision = 0
    held = nullcontext
    _factory = Factory()
    codec = _factory.bt_blackboard().store.codec

    def __init__(self, work, loaded):
        self.active = None
        self._work, self._loaded = work, loaded

    def start_job(self, job_id, tree, values, journal, resume, supervisor, earlier=None):
        assert self.active is None
        self._loaded(job_id)
        opener = JournalOpener(tree, (), print)
        opened = opener.resume(journal, earlier) if resume else opener.start(journal, False)
        self.active = ScriptedMission(job_id, tree, opened, supervisor, self._work)
        return self.active

    def drop_mission(self):
        mission, self.active = self.active, None
        if mission is not None:
            mission.recorder.close()
        return mission

    def accept(self, name, inputs):
        return {"mission": name}

    def newest_files(self, name, inputs, accepted):
        return accepted

    def create(self, files, inputs, kept):
        return self._factory.create_tree_from_text(document("<AlwaysSuccess/>")), {}

    def outputs_of(self, files):
        return ("done",)

    def _ignore(self, *_):
        pass

    tick_soon = release_unused_if_due = cancel = cancel_remembered = remember = _ignore
    info = warning = error = _ignore
