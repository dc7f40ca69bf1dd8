"""Looks at a running Gazebo with its own tools, past the simulator's node."""

import json
import os
import re
import subprocess
from pathlib import Path

from bt_mission.sim.body import CUBE_SIZE
from bt_mission.sim.geometry import Pose


class GazeboTools:
    """`gz`, in the partition that a simulator has announced in this line of its log."""

    def __init__(self, gazebo, line):
        self._gz = gazebo.gz
        self.partition = re.search(r"GZ_PARTITION=(\w+)", line)[1]
        self._env = {**gazebo.env, "GZ_PARTITION": self.partition, "GZ_IP": "127.0.0.1"}

    def _run(self, *arguments):
        command = [self._gz, *arguments]
        return subprocess.check_output(command, env=self._env, text=True, timeout=90)

    def _one_message(self, topic):
        printed = self._run("topic", "--echo", "--num", "1", "--json-output", "--topic", topic)
        return json.loads(printed.splitlines()[0])

    def positions(self):
        """The x, y and z of every moving model."""
        return {
            pose["name"]: tuple(pose["position"].get(axis, 0.0) for axis in "xyz")
            for pose in self._one_message("/world/map/dynamic_pose/info")["pose"]
        }

    def undelivered(self, room):
        """The cubes of a room that do not lie on the floor of its drop-off place."""
        positions = self.positions()
        cubes = {name: positions[room.prefix + name] for name in room.world.objects}
        return {
            name: (x, y, z)
            for name, (x, y, z) in cubes.items()
            if not (room.world.at_drop_off(room.from_gazebo(Pose(x, y))) and z < 0.6 * CUBE_SIZE)
        }

    def pause(self, paused):
        reply = self._run(
            *("service", "--service", "/world/map/control", "--timeout", "60000"),
            *("--reqtype", "gz.msgs.WorldControl", "--reptype", "gz.msgs.Boolean"),
            *("--req", f"pause: {str(paused).lower()}"),
        )
        assert "data: true" in reply

    def processes(self):
        """The command line of each process that has been given this partition, by its id."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            try:
                variables = (folder / "environ").read_bytes().split(b"\0")
                command = os.fsdecode((folder / "cmdline").read_bytes()).replace("\0", " ")
            except OSError:
                continue
            if f"GZ_PARTITION={self.partition}".encode() in variables:
                found[int(folder.name)] = command
        return found
