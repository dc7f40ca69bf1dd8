"""The Gazebo server, its window and the bridge, as processes."""

import contextlib
import json
import math
import os
import signal
import site
import socket
import struct
import sys
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from bt_mission.engine.errors import InputError
from bt_mission.portable.gazebo import Gazebo
from bt_mission.sim.children import Child
from bt_mission.sim.gazebo.mesh import wall_mesh
from bt_mission.sim.gazebo.rooms import Room, bridged_topics
from bt_mission.sim.gazebo.scene import WALL_HEIGHT, obstacle, scene
from bt_mission.sim.geometry import Pose
from bt_mission.sim.messages import FRAME
from bt_mission.sim.world import World

_INSIDE = Path(__file__).with_name("inside")
_SERVICE_TIMEOUT = 10


class Server:
    """Gazebo and its bridge. They start at once, in a partition of its own, on loopback."""

    def __init__(
        self,
        gazebo: Gazebo,
        rooms: Sequence[Room],
        gui: bool,
        ros_args: Sequence[str],
        speed: float,
        paced: bool,
    ) -> None:
        self.partition = f"bt_mission_{os.getpid()}"
        self._gazebo = gazebo
        self._isolation = {"GZ_PARTITION": self.partition, "GZ_IP": "127.0.0.1"}
        self._env = {**gazebo.env, **self._isolation}
        self._env.pop("GZ_RELAY", None)
        self._children: list[Child] = []
        with contextlib.ExitStack() as self._resources:
            temporary = tempfile.TemporaryDirectory(prefix="bt_mission-gazebo-")
            self._folder = Path(self._resources.enter_context(temporary))
            self._env |= _home_in(self._folder)
            self._start_server(rooms, speed, paced)
            self._start_bridge(rooms, ros_args)
            if gui:
                self._start("Gazebo's window", [gazebo.gz, "sim", "-g"], self._env, may_quit=True)
            self._resources = self._resources.pop_all()

    @property
    def has_pacer(self) -> bool:
        """Whether Gazebo has loaded the pacer; it does so before its first step, or never."""
        with contextlib.suppress(OSError):
            return bool(self._pacer.recv(1, socket.MSG_DONTWAIT | socket.MSG_PEEK))
        return False

    def allow(self, seconds: float) -> None:
        """Let the physics run up to this simulated time."""
        with contextlib.suppress(OSError):  # paused, or gone, which `check` reports
            self._pacer.send(struct.pack("d", seconds), socket.MSG_DONTWAIT)

    def check(self) -> None:
        for child in self._children:
            child.check()

    def last_words(self) -> str:
        return "".join(child.last_words() for child in self._children)

    def place(self, models: Mapping[str, tuple[Pose, float]]) -> None:
        """Put models elsewhere in one step, each at a pose and a height. Raises InputError."""
        poses = (
            f'pose {{name: "{model}" position {{x: {pose.x} y: {pose.y} z: {height}}} '
            f"orientation {{z: {math.sin(pose.yaw / 2)} w: {math.cos(pose.yaw / 2)}}}}}"
            for model, (pose, height) in models.items()
        )
        self._call("set_pose_vector", "Pose_V", " ".join(poses), f"move '{next(iter(models))}'")

    def add_obstacle(self, model: str, pose: Pose, radius: float) -> None:
        """Raises InputError."""
        request = f"sdf: {json.dumps(obstacle(model, pose, radius))}"
        self._call("create", "EntityFactory", request, "add an obstacle")

    def remove(self, model: str) -> None:
        """Raises InputError."""
        self._call("remove", "Entity", f'name: "{model}" type: MODEL', f"remove '{model}'")

    def close(self) -> None:
        self._resources.close()

    def _call(self, service: str, request_type: str, request: str, purpose: str) -> None:
        command = [
            *(self._gazebo.gz, "service", "--service", f"/world/{FRAME}/{service}"),
            *("--reqtype", f"gz.msgs.{request_type}", "--reptype", "gz.msgs.Boolean"),
            *("--timeout", str(_SERVICE_TIMEOUT * 1000), "--req", request),
        ]
        with contextlib.closing(Child("gz service", command, self._env)) as call:
            if not (call.wait(2 * _SERVICE_TIMEOUT) and "data: true" in call.last_words()):
                raise InputError(f"Gazebo did not {purpose}.{call.last_words()}")

    def _start(
        self, title: str, command: Sequence[str], env: Mapping[str, str], **options: Any
    ) -> None:
        self._children.append(Child(title, command, env, **options))
        self._resources.callback(self._children[-1].close)

    def _start_server(self, rooms: Sequence[Room], speed: float, paced: bool) -> None:
        world = self._folder / "world.sdf"
        world.write_text(scene(rooms, speed, paced, self._write_mesh(rooms[0].world)))
        self._pacer, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._resources.enter_context(self._pacer)
        plugins = filter(None, (str(_INSIDE), self._env.get("GZ_SIM_SYSTEM_PLUGIN_PATH")))
        env = {
            **self._env,
            "GZ_SIM_SYSTEM_PLUGIN_PATH": os.pathsep.join(plugins),
            "BT_MISSION_PACER": f"{theirs.fileno()} {speed}",
        }
        with theirs:
            command = [self._gazebo.gz, "sim", "-s", "-r", str(world)]
            self._start("Gazebo", command, env, pass_fds=[theirs.fileno()])

    def _write_mesh(self, world: World) -> Path | None:
        content = wall_mesh(world.map, WALL_HEIGHT) if world.map else b""
        if not content:
            return None
        path = self._folder / "walls.stl"
        path.write_bytes(content)
        return path

    def _start_bridge(self, rooms: Sequence[Room], ros_args: Sequence[str]) -> None:
        topics = self._folder / "bridge.yaml"
        topics.write_text(json.dumps(bridged_topics(rooms)))  # JSON is YAML
        ros_env = {**os.environ, **self._isolation}
        # SIGTERM lets a ROS program leave the graph and /dev/shm.
        start_node = partial(self._start, env=ros_env, stop_signal=signal.SIGTERM)
        if self._gazebo.ros_gz_bridge:
            command = [self._gazebo.ros_gz_bridge, "--ros-args", "-p", f"config_file:={topics}"]
            start_node("ros_gz_bridge", [*command, "--", *ros_args])
            return
        assert self._gazebo.bindings
        python, *modules = self._gazebo.bindings
        gazebo_end, ros_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with gazebo_end, ros_end:
            relay = [python, str(_INSIDE / "relay.py"), *modules, str(topics)]
            self._start("The Gazebo half of the bridge", relay, self._env, stdin=gazebo_end)
            bridge = [sys.executable, "-m", f"{__package__}.bridge", str(topics), *ros_args]
            start_node("The ROS half of the bridge", bridge, stdin=ros_end)


def _home_in(folder: Path) -> dict[str, str]:
    """Variables under which Gazebo keeps its logs in `folder`, and not for ever in ~/.gz."""
    # The window's key to the display and the user's Python packages stay where they are.
    return {
        "HOME": str(folder),
        "XAUTHORITY": os.environ.get("XAUTHORITY", os.path.expanduser("~/.Xauthority")),
        "PYTHONUSERBASE": site.getuserbase(),
    }
