"""The built-in nodes, for trees built in Python: `Repeat("name", [child], num_cycles=3)`."""

from bt_mission.nodes.attempt import Attempt
from bt_mission.nodes.branches import (
    IfThenElse,
    Switch2,
    Switch3,
    Switch4,
    Switch5,
    Switch6,
    WhileDoElse,
)
from bt_mission.nodes.choices import HighestScore, RandomChoice, RandomFallback, RandomSequence
from bt_mission.nodes.cleanup import Finally
from bt_mission.nodes.decorators import (
    ForceFailure,
    ForceSuccess,
    Inverter,
    Precondition,
    RunOnce,
    SubTree,
)
from bt_mission.nodes.entries import (
    SetBlackboard,
    SetExpiring,
    SkipUnlessUpdated,
    UnsetBlackboard,
    WaitValueUpdate,
    WasEntryUpdated,
)
from bt_mission.nodes.events import FireEvent, OnEvent, WaitForEvent
from bt_mission.nodes.interruptions import SuspendingSequence, Uninterruptible
from bt_mission.nodes.leaves import AlwaysFailure, AlwaysSuccess, Script, ScriptCondition
from bt_mission.nodes.navigation import PipelineSequence, RateController, RecoveryNode, RoundRobin
from bt_mission.nodes.parallel import Parallel, ParallelAll
from bt_mission.nodes.priority import SelectorMonitor, WithPrecondition
from bt_mission.nodes.questions import Ask
from bt_mission.nodes.queues import ForEach, LoopBool, LoopDouble, LoopInt, LoopString
from bt_mission.nodes.repeats import KeepRunningUntilFailure, Loop, Repeat, RetryUntilSuccessful
from bt_mission.nodes.sequences import (
    AsyncFallback,
    AsyncSequence,
    Fallback,
    ReactiveFallback,
    ReactiveSequence,
    Sequence,
    SequenceWithMemory,
    TryCatch,
)
from bt_mission.nodes.state_machine import StateMachine
from bt_mission.nodes.timing import Cooldown, Delay, Sleep, Timeout, Wait

__all__ = [
    "AlwaysFailure",
    "AlwaysSuccess",
    "Ask",
    "AsyncFallback",
    "AsyncSequence",
    "Attempt",
    "Cooldown",
    "Delay",
    "Fallback",
    "Finally",
    "FireEvent",
    "ForEach",
    "ForceFailure",
    "ForceSuccess",
    "HighestScore",
    "IfThenElse",
    "Inverter",
    "KeepRunningUntilFailure",
    "Loop",
    "LoopBool",
    "LoopDouble",
    "LoopInt",
    "LoopString",
    "OnEvent",
    "Parallel",
    "ParallelAll",
    "PipelineSequence",
    "Precondition",
    "RandomChoice",
    "RandomFallback",
    "RandomSequence",
    "RateController",
    "ReactiveFallback",
    "ReactiveSequence",
    "RecoveryNode",
    "Repeat",
    "RetryUntilSuccessful",
    "RoundRobin",
    "RunOnce",
    "Script",
    "ScriptCondition",
    "SelectorMonitor",
    "Sequence",
    "SequenceWithMemory",
    "SetBlackboard",
    "SetExpiring",
    "SkipUnlessUpdated",
    "Sleep",
    "StateMachine",
    "SubTree",
    "SuspendingSequence",
    "Switch2",
    "Switch3",
    "Switch4",
    "Switch5",
    "Switch6",
    "Timeout",
    "TryCatch",
    "Uninterruptible",
    "UnsetBlackboard",
    "Wait",
    "WaitForEvent",
    "WaitValueUpdate",
    "WasEntryUpdated",
    "WhileDoElse",
    "WithPrecondition",
]
