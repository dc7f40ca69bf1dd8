"""Real rclpy servers whose every move a test decides."""

import contextlib
import math
import queue
import threading
import time
import types
from concurrent.futures import Future
from dataclasses import dataclass, field

import rclpy
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient, ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor

from support.waiting import wait_until

NEVER = math.inf
_FEEDBACK_SECONDS = 0.02
_ERROR_FIELDS = ("error_code", "error_msg")


def reported(words, action_type=NavigateToPose):
    """Give what a failure shows of an abort's error fields. Humble's results have none."""
    return words if hasattr(action_type.Result, "error_msg") else "aborted the goal"


def _without_absent_error_fields(result_type, fields):
    absent = [name for name in _ERROR_FIELDS if not hasattr(result_type, name)]
    return {name: value for name, value in fields.items() if name not in absent}


@types.coroutine
def _until(condition):
    while not condition():
        yield


@dataclass(eq=False)
class ScriptedGoal:
    """Durations are in seconds. A test holds a step with NEVER, and releases it with 0."""

    number: int
    request: object
    acknowledge_after: float = 0.0
    reject: bool = False
    runs_for: float = NEVER
    brakes_for: float = 0.0
    ending: str = "succeed"
    result: dict = field(default_factory=dict)
    # How many cancel requests are refused.
    refusals: int = 0
    # It confirms a cancel, but ends only when the next goal comes.
    sticks: bool = False
    gives_feedback: bool = False
    handle: object = None
    cancel_requested: bool = False
    ended: str = ""

    @property
    def x(self):
        return self.request.pose.pose.position.x

    def never_start(self):
        """As Navigation2 treats a goal that arrives while its last one's thread exits."""
        self.runs_for, self.sticks, self.gives_feedback = NEVER, True, False

    def end(self, ending="succeed", **result):
        self.ending, self.result, self.runs_for = ending, result, 0.0


class ScriptedAction:
    """`events` lists (what happened, the goal's number) in the order that the server saw."""

    def __init__(
        self, node, action_type, name, script=None, on_event=None, keep_results=2, **defaults
    ):
        self.goals = []
        self.events = []
        self.defaults = defaults
        self._type = action_type
        self.script = script or (lambda goal: None)
        self._on_event = on_event or (lambda event, goal: None)
        self._by_request = {}
        self.server = ActionServer(
            node,
            action_type,
            name,
            self._execute,
            goal_callback=self._decide,
            handle_accepted_callback=self._begin,
            cancel_callback=self._cancel,
            callback_group=ReentrantCallbackGroup(),
            result_timeout=keep_results,
        )

    def goal(self, number):
        """The goal of that number, counted from 1, once it has arrived."""
        wait_until(lambda: len(self.goals) >= number, what=lambda: f"goal {number}: {self.events}")
        return self.goals[number - 1]

    def saw(self, event, number):
        wait_until(lambda: (event, number) in self.events, what=lambda: f"{event}: {self.events}")
        return self.goals[number - 1]

    def running(self):
        return [goal for goal in self.goals if goal.handle is not None and not goal.ended]

    def _note(self, event, goal):
        self.events.append((event, goal.number))
        self._on_event(event, goal)

    async def _decide(self, request):
        goal = ScriptedGoal(len(self.goals) + 1, request, **self.defaults)
        self.script(goal)
        for earlier in self.running():
            if earlier.sticks and earlier.cancel_requested:
                earlier.sticks, earlier.brakes_for = False, 0
        self.goals.append(goal)
        self._note("goal", goal)
        began = time.monotonic()
        await _until(lambda: time.monotonic() - began >= goal.acknowledge_after)
        if goal.reject:
            self._note("rejected", goal)
            return GoalResponse.REJECT
        self._by_request[id(request)] = goal
        return GoalResponse.ACCEPT

    def _begin(self, handle):
        goal = self._by_request[id(handle.request)]
        goal.handle = handle
        self._note("accepted", goal)
        handle.execute()

    def _cancel(self, handle):
        goal = self._by_request[id(handle.request)]
        if goal.refusals:
            goal.refusals -= 1
            self._note("refused", goal)
            return CancelResponse.REJECT
        if not goal.cancel_requested:
            goal.cancel_requested = True
            self._note("cancel", goal)
        return CancelResponse.ACCEPT

    async def _execute(self, handle):
        goal, began = self._by_request[id(handle.request)], time.monotonic()
        await self._work(
            goal, lambda: handle.is_cancel_requested or time.monotonic() - began >= goal.runs_for
        )
        if handle.is_cancel_requested:
            began = time.monotonic()
            if goal.sticks:
                self._note("stuck", goal)
                await self._work(goal, lambda: not goal.sticks)
            await self._work(
                goal, lambda: time.monotonic() - began >= goal.brakes_for or not goal.runs_for
            )
        # A goal may reach its end although it was asked to stop.
        goal.ended = goal.ending if not goal.runs_for or not goal.cancel_requested else "canceled"
        self._note("end", goal)
        getattr(handle, goal.ended)()
        return self._type.Result(**_without_absent_error_fields(self._type.Result, goal.result))

    @types.coroutine
    def _work(self, goal, condition):
        reported_at = 0.0
        while not condition():
            if goal.gives_feedback and time.monotonic() - reported_at >= _FEEDBACK_SECONDS:
                reported_at = time.monotonic()
                goal.handle.publish_feedback(self._type.Feedback())
            yield


class ScriptedService:
    """Answers with `response`'s fields, once `answering` is true."""

    def __init__(self, node, service_type, name, answering=True, **response):
        self.requests = []
        self.answered = 0
        self.answering = answering
        self.response = response
        self._type = service_type
        node.create_service(
            service_type, name, self._serve, callback_group=ReentrantCallbackGroup()
        )

    async def _serve(self, request, _):
        self.requests.append(request)
        await _until(lambda: self.answering)
        self.answered += 1
        return self._type.Response(**self.response)


class SpinningNode:
    """A node on a thread of its own. rclpy is only touched there, through `call`."""

    def __init__(self, name="scripted", namespace="", period=0.01):
        self._context = rclpy.Context()
        self._context.init(args=[])
        self.node = rclpy.create_node(name, namespace=namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        # Each beat also lets the waiting coroutines look at their conditions again.
        self.node.create_timer(period, self._do_jobs)
        self._jobs = queue.SimpleQueue()
        self._stopping = False
        self.errors = []
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def call(self, function, *args, **kwargs):
        future = Future()
        self._jobs.put((future, lambda: function(*args, **kwargs)))
        return future.result(60)

    def action(self, action_type, name, **options):
        return self.call(ScriptedAction, self.node, action_type, name, **options)

    def service(self, service_type, name, **options):
        return self.call(ScriptedService, self.node, service_type, name, **options)

    def collect(self, message_type, topic, qos=100):
        received = []
        self.call(self.node.create_subscription, message_type, topic, received.append, qos)
        return received

    def publisher(self, message_type, topic, qos=10):
        return self.call(self.node.create_publisher, message_type, topic, qos)

    def stream(self, topic, message, period=0.05, qos=10):
        """Publish `message` as it is at each moment. Cancel the returned timer for silence."""
        publisher = self.publisher(type(message), topic, qos)
        return self.call(self.node.create_timer, period, lambda: publisher.publish(message))

    def close(self):
        self._stopping = True
        self._thread.join()
        self._executor.shutdown(0)
        # destroy_node leaves action servers on the graph, for the domain's next test to meet.
        for waitable in list(self.node.waitables):
            if isinstance(waitable, ActionServer | ActionClient):
                waitable.destroy()
        self.node.destroy_node()
        self._context.try_shutdown()

    def _do_jobs(self):
        with contextlib.suppress(queue.Empty):
            while True:
                future, job = self._jobs.get_nowait()
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)

    def _spin(self):
        while not self._stopping:
            try:
                self._executor.spin_once()
            except Exception as error:  # Such as an answer to a client that has been killed.
                self.errors.append(error)
