"""What the action servers share, and the gripper's. They know a Body, not its simulator."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, Generic, Protocol, TypeVar

from control_msgs.action import GripperCommand
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import CallbackGroup, ReentrantCallbackGroup
from rclpy.node import Node

from bt_mission.sim.body import Body
from bt_mission.sim.tasks import Grip, Task, TaskError

NAVIGATION = "navigate_to_pose"
GRIPPER = "gripper_controller/gripper_cmd"
_GRIP_FORCE = 10.0
_LEAVING_SECONDS = 2.0

TaskT = TypeVar("TaskT", bound=Task)


class _Servers(Protocol):
    """Action servers that are taken down together."""

    def destroy(self) -> None: ...


ServersT = TypeVar("ServersT", bound=_Servers)


class _Callbacks(ReentrantCallbackGroup):
    """While they are frozen, the executor takes none of their requests. These wait in DDS."""

    is_frozen = False

    def can_execute(self, entity: Any) -> bool:
        return not self.is_frozen


class ServerProcess(Generic[ServersT]):
    """Servers that a real robot runs in one process, so that they die or hang together."""

    def __init__(self, start: Callable[[CallbackGroup], ServersT]) -> None:
        self._start = start
        self._callbacks = _Callbacks()
        self._servers: ServersT | None = start(self._callbacks)
        self._killed_at = 0.0

    @property
    def may_be_on_graph(self) -> bool:
        return self._servers is not None or time.monotonic() - self._killed_at < _LEAVING_SECONDS

    @property
    def working(self) -> ServersT | None:
        """None while they are dead or frozen."""
        return None if self._callbacks.is_frozen else self._servers

    def freeze(self) -> None:
        self._callbacks.is_frozen = True

    def kill(self) -> None:
        """Leave the graph. No goal gets a result."""
        if self._servers is not None:
            self._servers.destroy()
        self._servers, self._killed_at = None, time.monotonic()

    def thaw(self) -> None:
        self._callbacks.is_frozen = False

    def restore(self) -> None:
        self.thaw()
        if self._servers is None:
            self._servers = self._start(self._callbacks)


class _DeferringServer(ActionServer):
    """Runs a goal's execute callback only at its end, so no task is pending while it works."""

    def notify_execute(self, goal_handle: Any, execute_callback: Any) -> None:
        if execute_callback is not None:
            super().notify_execute(goal_handle, execute_callback)


class TaskServer(ABC, Generic[TaskT]):
    """Works on one goal at a time, advanced by `step`. A new goal aborts the one before it."""

    def __init__(self, node: Node, action_type: Any, name: str, callbacks: CallbackGroup) -> None:
        self._server = _DeferringServer(
            node,
            action_type,
            node.resolve_topic_name(name),  # Jazzy's rclpy does not remap an action's name
            execute_callback=lambda _: None,
            callback_group=callbacks,
            goal_callback=self._admit,
            handle_accepted_callback=self._begin,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=120,
        )
        self._handle: Any = None
        self._task: TaskT
        self._steps: Iterator[None]
        self._error: TaskError | None = None
        self._halting = False
        self._closed = False

    @property
    def busy(self) -> bool:
        return self._handle is not None

    def step(self) -> None:
        if self._handle is not None and next(self._steps, StopIteration) is StopIteration:
            # At a high speed, the last feedback would otherwise be from far before the end.
            self.publish_feedback()
            self._end()

    def notice_cancel(self) -> None:
        if self._handle is not None and self._handle.is_cancel_requested:
            self._halt()

    def publish_feedback(self) -> None:
        if self._handle is not None:
            self._handle.publish_feedback(self._feedback(self._task))

    def close(self) -> None:
        """Refuse new goals, and bring the running one to rest."""
        self._closed = True
        if self._handle is not None:
            self._halt(TaskError("the simulator is shutting down", "UNKNOWN"))

    def abandon(self, cause: str) -> None:
        """End the running goal now, at rest or not."""
        if self._handle is not None:
            next(self._task.halt(), None)
            self._error = TaskError(cause, "UNKNOWN")
            self._end()

    def destroy(self) -> None:
        self._server.destroy()

    def _admit(self, goal: Any) -> GoalResponse:
        admitted = not self._closed and self._is_valid(goal)
        return GoalResponse.ACCEPT if admitted else GoalResponse.REJECT

    def _begin(self, handle: Any) -> None:
        self.abandon("a newer goal took its place")
        handle.execute()
        self._handle, self._error, self._halting = handle, None, False
        self._task = self._make_task(handle.request)
        self._steps = self._work()

    def _work(self) -> Iterator[None]:
        try:
            self._check(self._handle.request)
            yield from self._task.run()
        except TaskError as error:
            self._error = error
        yield from self._task.halt()

    def _halt(self, error: TaskError | None = None) -> None:
        if not self._halting:
            self._halting, self._error, self._steps = True, error, self._task.halt()

    def _end(self) -> None:
        handle, self._handle = self._handle, None
        failed, result = self._error is not None, self._result(self._task, self._error)

        def conclude(_: Any) -> Any:
            if handle.is_cancel_requested:
                handle.canceled()
            elif failed:
                handle.abort()
            else:
                handle.succeed()
            return result

        self._server.notify_execute(handle, conclude)

    def _check(self, goal: Any) -> None:
        """Raise TaskError for a goal that is well formed but cannot be worked on."""

    @abstractmethod
    def _is_valid(self, goal: Any) -> bool: ...

    @abstractmethod
    def _make_task(self, goal: Any) -> TaskT: ...

    @abstractmethod
    def _feedback(self, task: TaskT) -> Any: ...

    @abstractmethod
    def _result(self, task: TaskT, error: TaskError | None) -> Any: ...


class GripperServer(TaskServer[Grip]):
    """Serves GripperCommand. Stalling is a success, as with ros2_control's `allow_stalling`."""

    def __init__(self, node: Node, body: Body, callbacks: CallbackGroup) -> None:
        super().__init__(node, GripperCommand, GRIPPER, callbacks)
        self._body = body

    def _is_valid(self, goal: Any) -> bool:
        return math.isfinite(goal.command.position)

    def _make_task(self, goal: Any) -> Grip:
        return Grip(self._body, goal.command.position)

    def _feedback(self, task: Grip) -> Any:
        return GripperCommand.Feedback(**self._reading(task))

    def _result(self, task: Grip, error: TaskError | None) -> Any:
        return GripperCommand.Result(**self._reading(task))

    def _reading(self, task: Grip) -> dict[str, float | bool]:
        return {
            "position": self._body.gap,
            "effort": _GRIP_FORCE if self._body.holding else 0.0,
            "stalled": task.stalled,
            "reached_goal": task.reached,
        }
