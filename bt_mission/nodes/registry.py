"""The built-in nodes, by the names that tree files use."""

from collections.abc import Mapping

from bt_mission import nodes
from bt_mission.engine.node import Node
from bt_mission.nodes import format3, json_nodes


def _by_name(*classes: type[Node]) -> dict[str, type[Node]]:
    return {cls.__name__: cls for cls in classes}


BTCPP_NODES: Mapping[str, type[Node]] = _by_name(
    nodes.Sequence,
    nodes.AsyncSequence,
    nodes.SequenceWithMemory,
    nodes.ReactiveSequence,
    nodes.Fallback,
    nodes.AsyncFallback,
    nodes.ReactiveFallback,
    nodes.TryCatch,
    nodes.IfThenElse,
    nodes.WhileDoElse,
    nodes.Switch2,
    nodes.Switch3,
    nodes.Switch4,
    nodes.Switch5,
    nodes.Switch6,
    nodes.Parallel,
    nodes.ParallelAll,
    nodes.Inverter,
    nodes.ForceSuccess,
    nodes.ForceFailure,
    nodes.RunOnce,
    nodes.Precondition,
    nodes.SubTree,
    nodes.Repeat,
    nodes.RetryUntilSuccessful,
    nodes.KeepRunningUntilFailure,
    nodes.LoopInt,
    nodes.LoopBool,
    nodes.LoopDouble,
    nodes.LoopString,
    nodes.Timeout,
    nodes.Delay,
    nodes.Sleep,
    nodes.SetBlackboard,
    nodes.UnsetBlackboard,
    nodes.WasEntryUpdated,
    nodes.SkipUnlessUpdated,
    nodes.WaitValueUpdate,
    nodes.AlwaysSuccess,
    nodes.AlwaysFailure,
    nodes.Script,
    nodes.ScriptCondition,
)

EXTRA_NODES: Mapping[str, type[Node]] = _by_name(
    nodes.Loop,
    nodes.ForEach,
    nodes.Wait,
    nodes.Cooldown,
    nodes.WithPrecondition,
    nodes.SelectorMonitor,
    nodes.OnEvent,
    nodes.FireEvent,
    nodes.Finally,
    nodes.StateMachine,
    nodes.RandomChoice,
    nodes.RandomSequence,
    nodes.RandomFallback,
    nodes.HighestScore,
    nodes.PipelineSequence,
    nodes.RecoveryNode,
    nodes.RoundRobin,
    nodes.RateController,
    nodes.SetExpiring,
    nodes.Ask,
    nodes.Attempt,
    nodes.SuspendingSequence,
    nodes.Uninterruptible,
    nodes.WaitForEvent,
) | {
    "Selector": nodes.Fallback,
    "Succeeder": nodes.ForceSuccess,
    "Repeater": nodes.Repeat,
    "RepeatUntilFail": nodes.KeepRunningUntilFailure,
}

FORMAT_3_NODES: Mapping[str, type[Node]] = _by_name(
    format3.SequenceStar,
    format3.BlackboardCheckInt,
    format3.BlackboardCheckDouble,
    format3.BlackboardCheckString,
    format3.BlackboardCheckBool,
) | {
    "Parallel": format3.Parallel3,
    "Repeat": format3.Repeat3,
    "RetryUntilSuccessful": format3.Retry3,
    "RetryUntilSuccesful": format3.Retry3,
}

JSON_NODES: Mapping[str, type[Node]] = {
    "Start": json_nodes.Start,
    "Filter": json_nodes.Filter,
    "Condition": json_nodes.ConditionalCall,
}
