"""The mission node, and all its wiring."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.parameter import Parameter

from bt_mission.config.actions import ServedActions
from bt_mission.config.general import Config
from bt_mission.config.skills import NavigationSettings
from bt_mission.config.vda5050 import Vda5050Settings
from bt_mission.config.watchdog import WatchdogSettings
from bt_mission.engine.errors import InputError
from bt_mission.factory import config_keys
from bt_mission.loading.factory import BaseFactory
from bt_mission.mission.loader import MissionSpec
from bt_mission.mission.mission import Mission
from bt_mission.node.alerts import Alerts
from bt_mission.node.catalog import MissionCatalog
from bt_mission.node.commands import Commands
from bt_mission.node.job_server import JobServer
from bt_mission.node.order_server import OrderServer
from bt_mission.node.parameters import checked_value, declare_parameters, parameter
from bt_mission.node.replies import Replies
from bt_mission.node.requests import RequestServer
from bt_mission.node.runner import MissionRunner, Watcher
from bt_mission.node.watchers import BlackboardTopic, LeafLog
from bt_mission.ros.context import warn_of_misplaced_keys

PrepareFactory = Callable[[str | None, Sequence[str], Sequence[str]], tuple[BaseFactory, Config]]


# Each is said once in a process, however many mission nodes that has.
_py_trees_problems: set[str] = set()


class MissionNode(Node):
    """The ROS node `mission`. It makes its parts, and hands each the others that it needs."""

    def __init__(
        self,
        prepare_factory: PrepareFactory,
        defaults: Mapping[str, Any],
        *,
        may_serve_jobs: bool = False,
        logs_leaves: bool = False,
        state_subfolder: str = "",
        **options: Any,
    ) -> None:
        """Raises InputError.

        Args:
            prepare_factory: Reads the configuration, the plugins and the folders of trees.
            defaults: Values for the parameters.
            may_serve_jobs: Whether the parameters `missions` and `state` make it serve jobs.
            logs_leaves: Whether the log says which leaves run and fail.
            state_subfolder: Each robot of a fleet has its queue in this folder below `state`.
            options: They go to rclpy's Node.
        """
        super().__init__("mission", **options)
        declare_parameters(self, defaults)
        self.factory, config = prepare_factory(
            parameter(self, "config") or None, parameter(self, "plugins"), parameter(self, "trees")
        )
        warn_of_misplaced_keys(self, config_keys(self.factory))
        watchdog = self.factory.bt_sections.settings[WatchdogSettings]
        self.runner = MissionRunner(
            self,
            self.factory,
            config,
            parameter(self, "tick_rate"),
            self._make_watchers(logs_leaves),
            on_poll=self._poll,
            on_shut_down=self._shut_down,
            own_watchdog=watchdog if parameter(self, "watchdog") else None,
        )
        self.add_on_set_parameters_callback(self._check_parameters)
        self._replies = Replies(self, self.runner.disk)
        self.jobs = self._make_job_server(state_subfolder) if may_serve_jobs else None
        navigation = self.factory.bt_sections.settings[NavigationSettings]
        self._alerts = Alerts(self.runner, self.jobs, navigation)
        commands = Commands(self, self.runner, self.jobs, self.start)
        self._requests = RequestServer(self, commands, self._replies)

    @property
    def mission(self) -> Mission | None:
        """The mission under way, or else the last."""
        return self.runner.mission

    @property
    def busy(self) -> bool:
        """Whether a mission is under way."""
        return self.runner.active is not None

    def start(self) -> None:
        """Start the mission that the parameters name. Raises InputError or RefusedError."""
        names = MissionSpec._fields[: MissionSpec._fields.index("job")]
        self.runner.start(MissionSpec(**{name: parameter(self, name) for name in names}))
        self.set_parameters([Parameter(name, value=False) for name in ("resume", "start_over")])

    def close(self) -> None:
        """Let subscribers get the last messages, and destroy the node."""
        if self.jobs is not None:
            self.jobs.close()
        self.runner.close()
        self._replies.drain()
        self.destroy_node()

    def _make_job_server(self, subfolder: str) -> JobServer | None:
        paths, state = parameter(self, "missions"), parameter(self, "state")
        if not paths and not state:
            return None
        if not paths or not state:
            raise InputError("to serve jobs, give both the 'missions' and a 'state' folder")
        connections, config = self.runner.connections, parameter(self, "config")
        catalog = MissionCatalog(paths, self.factory, connections, config, lambda: self.busy)
        actions = self.factory.bt_sections.settings[ServedActions]
        folder, vda5050 = Path(state, subfolder), self.factory.bt_sections.settings[Vda5050Settings]
        expects_master = bool(vda5050.broker or parameter(self, "master_control"))
        make_orders = partial(OrderServer, self.runner, catalog, vda5050.tolerance, expects_master)
        return JobServer(self.runner, catalog, folder, actions, make_orders, self._replies)

    def _make_watchers(self, logs_leaves: bool) -> list[Watcher]:
        watchers: list[Watcher] = [BlackboardTopic(self)]
        try:
            if streams := self._make_py_trees_streams():
                watchers.append(streams)
            if port := parameter(self, "groot_port"):
                from bt_mission.node.groot import GrootServer

                watchers.append(GrootServer(self, parameter(self, "groot_host"), port))
        except InputError:
            self.destroy_node()
            raise
        if logs_leaves:
            watchers.append(LeafLog(self))
        return watchers

    def _make_py_trees_streams(self) -> Watcher | None:
        try:
            from bt_mission.node.py_trees_streams import PyTreesStreams

            return PyTreesStreams(self)
        except ParameterException as error:
            raise InputError(f"a parameter of py_trees_ros is unusable: {error.args[0]}") from None
        except Exception as error:
            if repr(error) not in _py_trees_problems:
                _py_trees_problems.add(repr(error))
                self._explain_py_trees_problem(error)
            return None

    def _explain_py_trees_problem(self, error: Exception) -> None:
        log = self.get_logger()
        if isinstance(error, ModuleNotFoundError) and error.name == "py_trees_ros":
            log.info("py_trees_ros is not installed, so its viewers cannot attach")
        else:
            log.warning(f"py_trees_ros is broken, so its viewers cannot attach: {error!r}")

    def _poll(self) -> None:
        if self.jobs is not None:
            self.jobs.update()
            self._requests.serve_waiting()
        self._alerts.update()

    def _shut_down(self) -> None:
        if self.jobs is not None:
            self.jobs.shut_down()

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
