"""Whatever clients, operators, the clock, the disk and crashes do, the queue keeps its promises."""

from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from bt_mission.config.jobs import JobSettings
from bt_mission.engine.errors import InputError
from bt_mission.jobs.queue import JobQueue
from bt_mission.jobs.record import Phase
from bt_mission.jobs.scheduler import Scheduler
from bt_mission.protocol.requests import RefusedError, Submit
from support.scripted_robot import STEPS, ScriptedRobot

REFUSALS = (InputError, RefusedError)
# A sync takes no time there, and no power is cut in this test.
IN_MEMORY = "/dev/shm"
TIMINGS = [
    *({}, {}, {}, {"at": "+5s"}, {"until": "+9s"}, {"at": "+5s", "until": "+20s"}),
    *({"every": 10}, {"every": 10, "until": "+30s"}, {"at": "7:30", "on": "mon", "until": "8:00"}),
]
phases_seen = set()


class JobLives(RuleBasedStateMachine):
    @initialize(hold_on_failure=st.booleans(), idle=st.sampled_from(["", "Rest"]))
    def begin(self, hold_on_failure, idle):
        self.folder = TemporaryDirectory(dir=IN_MEMORY)
        self.settings = JobSettings(idle=idle, hold_on_failure=hold_on_failure, max_crashes=999)
        self.now, self.uptime = 2e9, 0
        self.accepted = {}
        self.work = defaultdict(list)
        self.cancelled = set()
        self.ended_cleanups = set()
        self.results = {}
        self.ends = []
        self.feed = []
        self.is_paused = self.clock_was_set = False
        self.start_process()
        self.submit(0, False, {})
        self.submit(1, False, {})

    def start_process(self):
        self.disk_works = True
        self.robot = robot = ScriptedRobot(self.note_work, self.note_load)
        self.queue = JobQueue(
            Path(self.folder.name), self.settings, lambda: self.now, None, lambda: self.uptime
        )
        self.scheduler = Scheduler(
            self.queue, robot, robot, robot, robot, self.note_end, lambda: self.uptime
        )
        self.scheduler.step()
        assert robot.active is None, "a job started before recovery"
        self.scheduler.recover()
        self.jobs()
        self.scheduler.step()

    def jobs(self):
        jobs = self.queue.store.page(0, 10**6, 10**6)
        phases_seen.update(job.phase for job in jobs)
        return jobs

    # What the robot and the clients see

    def note_work(self, job_id, step):
        if step == "clean-up ended":
            return self.ended_cleanups.add(job_id)
        assert not self.is_paused, "the robot moved during a pause"
        if job_id:
            assert step == "clean-up" or job_id not in self.cancelled
            assert step not in self.work[job_id], "a step was done twice"
            assert self.queue.get(job_id).phase.is_open
            self.work[job_id].append(step)

    def note_end(self, job):
        assert not self.queue.store.connection.in_transaction
        assert job == self.queue.get(job.id)
        # Only work that was done before a cancel came can change a result.
        told = self.results.get(job.id, job.state)
        assert job.state == told or (told, job.state) == ("cancelled", "succeeded")
        if self.results.get(job.id) != job.state:
            self.ends.append((job.id, job.state))
        self.results[job.id] = job.state

    def note_load(self, job_id):
        try:
            self.check_turn(job_id)
        except AssertionError as error:
            # The scheduler would take an ordinary exception for the job's own, and go on.
            pytest.fail(f"{job_id} is out of turn: {error}")

    def check_turn(self, job_id):
        jobs = self.jobs()
        in_time = [job for job in jobs if job.until is None or self.now < job.until]
        ready = [job for job in in_time if job.phase is Phase.READY]
        begun = [job for job in jobs if job.phase.is_open]
        if not job_id:
            assert not ready and not begun and not self.queue.held
            return
        job = self.queue.get(job_id)
        assert job.phase is Phase.SUSPENDED or not self.queue.held
        if not job.phase.is_open:
            assert job.phase is Phase.READY and (job.until is None or self.now < job.until)
            assert job.at is None or job.at <= self.now or self.clock_was_set
            assert all(other.phase.is_preempted for other in begun)
            assert all(job.preempt and job.priority > other.priority for other in begun)
            in_line = [other for other in ready if other.preempt or not begun]
            assert job.id == min(in_line, key=lambda other: (-other.priority, other.number)).id

    # What can happen

    @rule(
        priority=st.integers(0, 2),
        preempt=st.booleans(),
        timing=st.sampled_from(TIMINGS),
    )
    def submit(self, priority, preempt, timing):
        request = Submit("M", {}, f"job{len(self.accepted)}", priority, preempt, **timing)
        with suppress(InputError):
            self.accepted[self.scheduler.submit(request, "").id] = request
        self.scheduler.step()

    @precondition(lambda self: self.accepted)
    @rule(data=st.data())
    def submit_again(self, data):
        before = self.jobs()
        self.scheduler.submit(data.draw(st.sampled_from(list(self.accepted.values()))), "")
        assert self.jobs() == before

    @precondition(lambda self: self.robot.active)
    @rule(ticks=st.sampled_from([1, 2, 5]), fails=st.booleans())
    def tick(self, ticks, fails):
        for _ in range(ticks):
            if self.robot.active and self.robot.active.tick(fails):
                self.scheduler.mission_finished(self.robot.drop_mission())

    @precondition(lambda self: self.scheduler.job)
    @rule(then_cancel=st.booleans())
    def preempt(self, then_cancel):
        job = self.scheduler.job
        self.submit(job.priority + 1, True, {})
        self.tick(2, False)
        if then_cancel:
            self.cancel(job.id)

    @precondition(lambda self: self.accepted)
    @rule(data=st.data())
    def cancel_any(self, data):
        self.cancel(data.draw(st.sampled_from([job.id for job in self.jobs()])))

    @precondition(lambda self: self.cancelled)
    @rule(data=st.data())
    def cancel_again(self, data):
        job_id = data.draw(st.sampled_from(sorted(self.cancelled)))
        self.ended_cleanups.add(job_id)
        self.cancel(job_id, "second")

    def cancel(self, job_id, request="abort"):
        with suppress(*REFUSALS):
            self.scheduler.cancel(job_id, "not needed", request)
            self.cancelled.add(job_id)
        self.scheduler.step()

    @precondition(lambda self: self.scheduler.job)
    @rule(then_crash=st.booleans())
    def abort(self, then_crash):
        mission = self.robot.active
        with suppress(*REFUSALS):
            self.scheduler.abort(mission)
        assert mission.verdict is not None, "the robot goes on after an abort"
        self.scheduler.step()
        if then_crash:
            self.restart("kill")

    @rule()
    def pause_or_resume(self):
        with suppress(*REFUSALS):
            if self.queue.held:
                self.scheduler.resume(one_step=False)
                self.is_paused = False
            else:
                self.scheduler.pause()
                self.is_paused = True
        self.scheduler.step()

    @rule(seconds=st.sampled_from([2, 25]))
    def wait(self, seconds):
        self.now += seconds
        self.uptime += seconds
        self.scheduler.step()

    @rule(to=st.sampled_from([60, 2e9 - 86_400, 2e9, 2e9 + 600, 2.3e9]), at_boot=st.booleans())
    def set_clock(self, to, at_boot):
        self.now, self.clock_was_set = to, True
        if at_boot:
            self.restart("kill")
        self.scheduler.step()

    @precondition(lambda self: self.robot.active or not self.disk_works)
    @rule()
    def break_or_mend_disk(self):
        self.disk_works = not self.disk_works
        self.queue.store.connection.execute(f"PRAGMA query_only = {not self.disk_works}")

    @rule(how=st.sampled_from(["signal", "kill", "kill as the journal ends"]))
    def restart(self, how):
        mission = self.robot.active
        self.robot.closing = True
        if mission is not None and how == "signal":
            mission.suspend("a signal")
            self.tick(1, False)
        elif mission is not None and how == "kill as the journal ends":
            for _ in range(STEPS + 2):
                if mission.tick(False):
                    break
        self.robot.drop_mission()
        self.scheduler.close()
        self.start_process()

    # What always holds

    @invariant()
    def no_job_is_lost(self):
        jobs = self.jobs()
        assert self.accepted.keys() <= {job.id for job in jobs}
        assert +Counter(self.queue.store.counts()) == Counter(job.state for job in jobs)

    @invariant()
    def only_the_job_that_has_the_robot_is_running(self):
        running = [job.id for job in self.jobs() if job.state == "running"]
        assert len(running) <= 1
        if running and not self.scheduler.problem:
            assert running == [self.robot.active.job]

    @invariant()
    def results_are_true_and_stand(self):
        for job in self.jobs():
            assert (job.ended is None) == (job.state in ("queued", "running", "suspended"))
            assert job.ended is None or self.results[job.id] == job.state
            if job.phase is Phase.SUCCEEDED and not job.every:
                assert self.work[job.id] == [1, 2] and job.outputs == '{"done": 2}'

    @invariant()
    def each_end_has_exactly_one_event(self):
        while page := self.queue.store.events(self.feed[-1].id if self.feed else ""):
            self.feed += page
        ended = [event.job for event in self.feed if event.kind == "job_ended"]
        assert [(job.id, job.state) for job in ended] == self.ends

    @invariant()
    def a_sound_folder_is_never_taken_for_a_broken_copy(self):
        assert "-wal" not in self.queue.held + "".join(job.reason for job in self.jobs())

    @invariant()
    def a_job_that_is_too_late_has_done_nothing(self):
        assert not [job for job in self.jobs() if "too late:" in job.reason and self.work[job.id]]

    @invariant()
    def runs_of_a_series_do_not_pile_up(self):
        runs = (job.id.partition("@") for job in self.jobs() if job.ended is None)
        counts = Counter(series for series, at, _ in runs if at)
        assert max(counts.values(), default=1) == 1

    def teardown(self):
        """Left alone with a working disk, the robot finishes every job and every clean-up."""
        if not hasattr(self, "folder"):
            return
        try:
            self.finish_everything()
        finally:
            self.robot.drop_mission()
            self.scheduler.close()
            self.folder.cleanup()

    def finish_everything(self):
        if not self.disk_works:
            self.break_or_mend_disk()
        self.wait(3)
        for job in self.jobs():
            if job.every and job.ended is None:
                period = 7 * 86_400 + 3 * 3600 if job.scheduled().on else 2 * job.every + 2
                assert job.at <= self.now + period, "a series has fallen silent"
        for job in self.jobs():
            if job.every and job.ended is None:
                self.scheduler.cancel(job.id, "the test ends")
        for _ in range(len(self.jobs()) * 2 + 3):
            self.is_paused = False
            with suppress(RefusedError):
                self.scheduler.resume(one_step=False)
            self.wait(5)
            self.tick(STEPS + 2, False)
        for job in self.jobs():
            assert job.ended is not None and not job.phase.is_open and not job.at_work
            if job.started and job.phase is not Phase.SUCCEEDED and "too late" not in job.reason:
                assert job.id in self.ended_cleanups or self.work[job.id][-1] == "clean-up"
        self.results_are_true_and_stand()
        self.each_end_has_exactly_one_event()


def test_the_queue_keeps_its_promises_through_every_phase():
    options = settings(
        max_examples=100,
        stateful_step_count=40,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(JobLives, settings=options)
    assert phases_seen == set(Phase)
