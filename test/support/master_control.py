"""The simulated robot, under the master control of npm's vda-5050-lib."""

import json
import math
import signal
import subprocess

import yaml

from support.processes import CHECKOUT, Process
from support.routes import Route, action
from support.serving import library_text
from support.simulated import READY
from support.waiting import wait_until

MASTER = CHECKOUT / "test/vda5050/master"
ENDED = ("FINISHED", "FAILED")

_PLUGIN = """
from pathlib import Path
from bt_mission import until

async def work(gate: str):
    with open("started", "a") as log:
        print(gate, file=log)
    await until(Path(gate).exists)

def register(factory):
    factory.register("Work", work)
"""
_MISSIONS = {
    "work": '<Work gate="{gate}"/>',
    "double": '<Script code="twice := 2 * number"/>',
    "stumble": "<AlwaysFailure/>",
}
_MODELS = (
    '<SubTree ID="double"><input_port name="number" type="int"/>'
    '<output_port name="twice" type="int"/></SubTree>'
)
_WORLD = {
    "walls": [[-7, -3, 7, -3], [7, -3, 7, 3], [7, 3, -7, 3], [-7, 3, -7, -3]],
    "dock": [0, 2.4, 0],
    "start": [0, 0, 0],
    "drive_time": 100_000,
}
# On a busy machine, much simulated time can pass between two messages.
_PATIENT = {
    "navigation": {"transform_max_age": 600},
    "battery": {"max_age": 600},
    "timeouts": dict.fromkeys(("server", "acknowledge", "cancel"), 60),
}
_SIMULATED = ("--ros-args", "-p", "use_sim_time:=true")


class Master:
    """Speaks with master.js. `events` are the robot's messages, and what the library concludes."""

    def __init__(self, broker_url):
        command = ("node", MASTER / "master.js", broker_url, "bt_mission", "robot")
        self.process = Process(*command, stdin=subprocess.PIPE)
        self._events = []
        self.event("ready")

    def send(self, command, message):
        line = json.dumps({"command": command, "message": message})
        print(line, file=self.process.popen.stdin, flush=True)

    def events(self, kind, **fields):
        lines = self.process.stdout.split("\n")[len(self._events) : -1]
        self._events += map(json.loads, lines)
        wanted = {"event": kind, **fields}.items()
        return [each for each in self._events if wanted <= each.items()]

    def event(self, kind, **fields):
        """The latest such event, once there is one."""
        __tracebackhide__ = True
        return self._wait(lambda: self.events(kind, **fields), f"{kind} with {fields}")[-1]

    def state(self, fits=lambda _: True):
        """The latest state, once it fits."""
        __tracebackhide__ = True
        return self._wait(lambda: list(filter(fits, self.events("state")[-1:])), "a state")[0]

    def fresh_state(self):
        self.instant(action("stateRequest", "NONE"))
        return self.state()

    def assign(self, order):
        """Send an order, and give the first state that has it."""
        self.send("assign", order)
        ids = {key: order[key] for key in ("orderId", "orderUpdateId")}
        self.event("state", **ids)
        return self.events("state", **ids)[0]

    def outcome(self, order):
        """What the library makes of an order: its `error`, or whether it was `cancelled`."""
        return self.event(
            "processed", orderId=order["orderId"], orderUpdateId=order["orderUpdateId"]
        )

    def instant(self, sent):
        self.send("initiate", sent)
        return self.ending(sent)

    def ending(self, sent):
        """An action's last state, with the `error` that the library has found for it."""

        def ended():
            changes = self.events("action", actionId=sent["actionId"])
            return [each for each in changes if each.get("actionStatus") in ENDED]

        return self._wait(ended, f"the end of {sent}")[0]

    def close(self):
        self.process.stop()
        self.process.popen.stdin.close()

    def _wait(self, find, what):
        __tracebackhide__ = True

        def problem():
            return f"{what}. The last state: {self.events('state')[-1:]} {self.process.stderr}"

        return wait_until(find, what=problem, interval=0.03)


class Site:
    """A simulator, `serve` and `vda5050`. The action `work` runs until its gate is opened."""

    def __init__(self, folder, broker, master):
        self.folder, self.broker, self.master = folder, broker, master
        self.processes = {}
        link = {"broker": broker.url, "state_interval": 1}
        config = {**_PATIENT, "plugins": ["work.py"], "vda5050": link}
        (folder / "robot.yaml").write_text(yaml.safe_dump(config))
        (folder / "world.yaml").write_text(yaml.safe_dump(_WORLD))
        (folder / "missions.xml").write_text(library_text(_MISSIONS, _MODELS))
        (folder / "work.py").write_text(_PLUGIN)
        (folder / "started").touch()

    def start(self):
        self._spawn("sim", "--world", "world.yaml", "--speed", 5)
        self._spawn(
            "serve", "missions.xml", "--state", "state", "--config", "robot.yaml", *_SIMULATED
        )
        self._spawn("vda5050", "--config", "robot.yaml")
        self.processes["sim"].wait_for_line(READY, 120)
        self.processes["serve"].wait_for_line("Ready for jobs", 120)
        self.wait_until_ready()

    def wait_until_ready(self):
        def is_ready(state):
            is_located = state.get("agvPosition", {}).get("positionInitialized")
            return is_located and state["operatingMode"] == "AUTOMATIC" and not state["errors"]

        self.master.state(is_ready)

    def kill(self, name):
        self.processes[name].send_signal(signal.SIGKILL)
        self.processes[name].wait()

    def restart(self, name):
        self.processes[name] = Process(*self.processes[name].command, cwd=self.folder)

    def route(self, *metres):
        """From the robot to points that far away, on a line towards the middle of the room."""
        x, y = position(self.master.state())
        return Route([(x, y), *((x - math.copysign(each, x), 0.0) for each in metres)])

    def work(self, blocking):
        sent = action("work", blocking)
        sent["actionParameters"] = [{"key": "gate", "value": sent["actionId"]}]
        return sent

    def finish(self, work):
        (self.folder / work["actionId"]).touch()

    def starts(self, work):
        return (self.folder / "started").read_text().split().count(work["actionId"])

    def close(self):
        for process in self.processes.values():
            process.interrupt()
        for process in self.processes.values():
            process.stop()

    def _spawn(self, name, *arguments):
        self.processes[name] = Process("bt-mission", name, *arguments, cwd=self.folder)


def position(state):
    return state["agvPosition"]["x"], state["agvPosition"]["y"]
