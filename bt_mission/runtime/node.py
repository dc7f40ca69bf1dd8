"""The mission node: ROS's parameters and services, mapped to a MissionRunner."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from bt_mission.engine.errors import InputError
from bt_mission.factory import config_keys
from bt_mission.loading.factory import BaseFactory
from bt_mission.ros.settings import Config
from bt_mission.runtime.controls import Controls
from bt_mission.runtime.loader import Order
from bt_mission.runtime.misplaced_keys import warn_of_misplaced_keys
from bt_mission.runtime.mission import Mission
from bt_mission.runtime.parameters import checked_value, declare_parameters, parameter
from bt_mission.runtime.runner import MissionRunner

PrepareFactory = Callable[[str | None, Sequence[str], Sequence[str]], tuple[BaseFactory, Config]]


class MissionNode(Node):
    # Each robot of a fleet has a queue of its own, in this folder below `state`.
    state_subfolder = ""

    def __init__(
        self, prepare_factory: PrepareFactory, defaults: Mapping[str, Any], **options: Any
    ) -> None:
        """`defaults` are values for the parameters; `options` go to rclpy's Node."""
        super().__init__("mission", **options)
        declare_parameters(self, defaults)
        factory, config = prepare_factory(
            parameter(self, "config") or None, parameter(self, "plugins"), parameter(self, "trees")
        )
        warn_of_misplaced_keys(self, config_keys(factory))
        self.runner = MissionRunner(self, factory, config, parameter(self, "tick_rate"))
        self.add_on_set_parameters_callback(self._check_parameters)
        self.controls = Controls(self, self.runner, self.start)
        self.factory = factory
        # Each runs before the node is destroyed.
        self.on_close: list[Callable[[], None]] = []

    @property
    def mission(self) -> Mission | None:
        return self.runner.mission

    @property
    def busy(self) -> bool:
        return self.runner.busy

    def start(self) -> None:
        """Start the mission that the parameters name. Raises InputError or RefusedError."""
        names = (name for name in Order._fields if name != "job")
        self.runner.start(Order(**{name: parameter(self, name) for name in names}))
        self.set_parameters([Parameter(name, value=False) for name in ("resume", "start_over")])

    def close(self) -> None:
        for callback in self.on_close:
            callback()
        self.runner.close()
        self.controls.requests.drain()
        self.destroy_node()

    def _check_parameters(self, changed: list[Parameter]) -> SetParametersResult:
        for each in changed:
            if each.value is None:
                return SetParametersResult(successful=False, reason=f"'{each.name}' needs a value")
        try:
            values = {each.name: checked_value(each.name, each.value) for each in changed}
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        if isinstance(values.get("use_sim_time"), bool):
            self.runner.connections.use_sim_time(values["use_sim_time"])
        if "breakpoints" in values:
            self.runner.set_breakpoints(values["breakpoints"])
        return SetParametersResult(successful=True)
