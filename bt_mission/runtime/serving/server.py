"""Makes a mission node serve jobs, once it knows that it is alone in its namespace."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from bt_mission.engine.errors import InputError
from bt_mission.ros.served_actions import ServedActions
from bt_mission.runtime.node import MissionNode
from bt_mission.runtime.parameters import parameter
from bt_mission.runtime.serving.actions import JobAction
from bt_mission.runtime.serving.actions_fields import checked_actions
from bt_mission.runtime.serving.missions import Missions
from bt_mission.runtime.serving.recovery import stop_robot
from bt_mission.runtime.serving.service import JobService


class JobServer:
    """Raises InputError. One that comes only later is left in `refusal`, and ends the process."""

    def __init__(self, node: MissionNode) -> None:
        self.refusal: InputError | None = None
        self._runner = node.runner
        self._namespace = node.get_namespace()
        paths, state = parameter(node, "missions"), parameter(node, "state")
        if not (paths and state):
            raise InputError("to serve jobs, give both the 'missions' and a 'state' folder")
        missions = Missions(paths, node.factory, node.runner.connections, parameter(node, "config"))
        folder = Path(state, node.state_subfolder)
        self.service = JobService(node.runner, node.controls, missions, folder)
        self._actions = checked_actions(node.factory.bt_sections.settings[ServedActions], missions)
        self._on_close = node.on_close
        node.runner.on_poll.append(self._update)
        node.runner.on_shut_down.append(self._stop_robot_if_unstarted)
        node.on_close.append(self.service.close)

    def _update(self) -> None:
        if self.service.is_started:
            self.service.update()
        elif self.refusal is None and not self._runner.closing and self._runner.rivals.known():
            try:
                self._start()
            except InputError as error:
                self.refusal = error

    def _stop_robot_if_unstarted(self) -> None:
        """Not beside a rival, whose goals a copy of its state folder would name."""
        if not (self.service.is_started or self.refusal or self._runner.rivals.present()):
            with suppress(InputError):  # The next start meets the same, and reports it.
                stop_robot(self.service.dispatcher)

    def _start(self) -> None:
        if self._runner.rivals.present():
            raise InputError(
                f"another mission node runs in the namespace '{self._namespace}'. "
                "Stop it, or give each robot a namespace of its own."
            )
        self.service.start()
        for fields in self._actions:
            action = JobAction(fields, self.service, self._runner)
            self._runner.on_poll.append(action.update)
            self._on_close.insert(0, action.close)
