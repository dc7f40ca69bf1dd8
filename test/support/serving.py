"""`bt-mission serve` on a small library, against scripted servers."""

import signal

import pytest
import yaml

from bt_mission.client import Client
from support.missions import PATIENT
from support.waiting import wait_until

DRIVE = '<ApproachObject target="{to}"/>'
LIBRARY = {
    "Go": DRIVE,
    "Trip": f'<Sequence><ApproachObject target="1;0"/>{DRIVE}'
    '<ApproachObject target="3;0"/></Sequence>',
    "Tidy": f'<Finally timeout="60">{DRIVE}<ApproachObject target="9;0"/></Finally>',
    "Nothing": "<AlwaysSuccess/>",
}


def library_text(trees, models=""):
    bodies = (f'<BehaviorTree ID="{name}">{body}</BehaviorTree>\n' for name, body in trees.items())
    models = models and f"<TreeNodesModel>{models}</TreeNodesModel>"
    return f'<root BTCPP_format="4">\n{"".join(bodies)}{models}</root>'


def to(x):
    return {"to": f"{x};0"}


class Serving:
    def __init__(self, spawn, folder):
        self.folder, self._spawn = folder, spawn
        self.process = self._client = None
        (folder / "missions").mkdir()
        self.write(LIBRARY)
        self.configure()

    def write(self, trees, models="", name="library.xml"):
        (self.folder / "missions" / name).write_text(library_text(trees, models))

    def configure(self, **config):
        config["timeouts"] = {**PATIENT, **config.get("timeouts", {})}
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config))

    def launch(self, *arguments, state="state", prefix=("bt-mission",)):
        command = ("serve", "missions", "--state", state, "--config", "config.yaml")
        return self._spawn(*prefix, *command, *arguments, cwd=self.folder)

    def start(self, *arguments, **options):
        self.process = self.launch(*arguments, **options)
        self.process.wait_for_line("Ready for jobs")
        return self.client

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait()

    def restart(self, number=signal.SIGTERM):
        self.stop(number)
        self.start()

    @property
    def client(self):
        self._client = self._client or Client("/", timeout=60)
        return self._client

    def state(self, job_id, *states):
        """The job, once it is in one of these states."""

        def reached():
            job = self.client.job(job_id)
            return job if job.state in states else None

        return wait_until(
            reached, what=lambda: f"{states}: {self.client.job(job_id)}", interval=0.05
        )

    def close(self):
        if self._client:
            self._client.close()
        if self.process:
            self.process.stop()


@pytest.fixture
def serving(spawn, robot, tmp_path):
    served = Serving(spawn, tmp_path)
    yield served
    served.close()
