"""The real queue, scheduler and missions, on a `Floor`. Nothing moves unless a test ticks it."""

from contextlib import nullcontext
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import rclpy
from rclpy.logging import LoggingSeverity

from bt_mission.config.general import Config
from bt_mission.config.jobs import JobSettings
from bt_mission.jobs.queue import JobQueue
from bt_mission.jobs.scheduler import Scheduler
from bt_mission.journal.disk import Disk
from bt_mission.mission.bridge import Bridge
from bt_mission.mission.loader import MissionSpec, load_mission
from bt_mission.mission.mission import MissionContext
from bt_mission.protocol.requests import Submit
from bt_mission.ros.transport.connections import Connections
from support.floor import Floor
from support.trees import document

# A sync takes no time there, and no power is cut in these tests.
IN_MEMORY = "/dev/shm"


def deliver(source, target, more=""):
    """A delivery, as anyone would write it."""
    fetch = f'<Release/><Drive target="{source}"/><Grasp/>'
    return f'<Sequence>{fetch}<Drive target="{target}"/>{more}<Release/></Sequence>'


class NoGoals:
    """The floor's leaves send none."""

    def remember(self, *_):
        pass

    cancel = cancel_remembered = remember


class ServedFloor(Floor):
    """It is the scheduler's runner, catalog and log. A mission's name is its tree's body."""

    closing = False
    held = nullcontext
    revision = 0

    def __init__(self, connections, leaves=None, disk=None, **settings):
        super().__init__("<AlwaysSuccess/>", **leaves or {})
        self.factory, self.codec = self._factory, self.tree.blackboard.store.codec
        self.settings = JobSettings(**settings)
        self.mission, self.said, self.subtrees = None, [], {}
        self._temporary = TemporaryDirectory(dir=IN_MEMORY)
        self.folder = Path(self._temporary.name)
        self.connections = connections
        self._context = MissionContext(
            connections, Bridge(connections), disk or Disk(), lambda: True, lambda: False
        )
        self._requests = map(str, count())
        self.start()

    def start(self):
        self.closing = False
        self.queue = JobQueue(self.folder, self.settings)
        self.scheduler = Scheduler(
            self.queue, self, self, NoGoals(), self, self._ignore, self.clock
        )
        self.scheduler.recover()
        self.scheduler.step()

    def kill(self):
        """Nothing more is written."""
        if self.active:
            self.active._journal.close()
        self.mission = None
        self.scheduler.close()

    def restart(self, by_signal=False):
        if by_signal and self.active:
            self.closing = True
            self.active.shut_down("a signal", 0)
            while self.active:
                self.tick()
        self.kill()
        self.start()

    def close(self):
        self.kill()
        self._temporary.cleanup()

    def submit(self, job_id, body, urgent=0, **inputs):
        self.scheduler.submit(Submit(body, inputs, job_id, urgent, bool(urgent)), "")
        self.scheduler.step()

    def cancel(self, job_id, request=None):
        self.scheduler.cancel(job_id, "cancelled on request", request or next(self._requests))
        self.scheduler.step()

    def resume(self):
        self.scheduler.resume(one_step=False)

    def job(self, job_id):
        return self.queue.get(job_id)

    def journal(self, job_id):
        return self.job(job_id).journal_in(self.folder)

    def tick(self):
        self.clock.advance(1)
        if mission := self.active:
            mission.advance()
            if mission.finished:
                self.scheduler.mission_finished(mission)
        self.scheduler.step()

    def run(self, until=None, ticks=100):
        """Tick until the log's last line is `until`, or the node of that name runs, or `ticks`."""
        for _ in range(ticks):
            self.tick()
            running = self.active.tree.running if self.active else ()
            if self.log[-1:] == [until] or any(n.name == until and not n.bt_waits for n in running):
                return
        assert until is None, (self.log, self.said)

    @property
    def handled(self):
        """Where loads were taken and let go."""
        return [line for line in self.log if line.startswith(("grasp", "release", "putback"))]

    # What the scheduler needs

    @property
    def active(self):
        return None if self.mission is None or self.mission.finished else self.mission

    def start_job(self, job_id, tree, values, journal, resume, supervisor, earlier=None):
        assert self.active is None
        spec = MissionSpec(tree, values, str(journal), resume, persist=bool(job_id))
        spec = spec._replace(job=job_id, supervisor=supervisor, earlier=earlier)
        self.mission = load_mission(spec, self.factory, self._context, ())
        return self.mission

    def accept(self, name, inputs):
        subtrees = self.subtrees.get(name, "")
        return {"mission": name, "text": document(name).replace("</root>", f"{subtrees}</root>")}

    def newest_files(self, name, inputs, accepted):
        return accepted

    def create(self, files, inputs, kept):
        tree = self.factory.create_tree_from_text(files["text"], clock=self.clock)
        return tree, {"alarm": False, **kept, **inputs}

    def outputs_of(self, files):
        return ()

    def info(self, text):
        self.said.append(text)

    def _ignore(self, *_):
        pass

    warning = error = info
    tick_soon = release_unused_if_due = _ignore


@pytest.fixture
def serve(ros_domain):
    """Makes a `ServedFloor`, from its leaves and the settings of `jobs`."""
    context = rclpy.Context()
    context.init(args=[])
    node = rclpy.create_node("floor", context=context)
    node.get_logger().set_level(LoggingSeverity.FATAL)
    connections = Connections(node, Config(), lambda: None, lambda: None)
    floors = []

    def make(leaves=None, **settings):
        while floors:
            floors.pop().close()
        floors.append(ServedFloor(connections, leaves, **settings))
        return floors[0]

    yield make
    for floor in floors:
        floor.close()
    node.destroy_node()
    context.shutdown()
