"""The built-in nodes, by the names that tree files use."""

from collections.abc import Mapping

from bt_mission import nodes
from bt_mission.engine.node import Node
from bt_mission.nodes import other_formats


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
    nodes.At,
    nodes.IsHolding,
) | {
    "Selector": nodes.Fallback,
    "Succeeder": nodes.ForceSuccess,
    "Repeater": nodes.Repeat,
    "RepeatUntilFail": nodes.KeepRunningUntilFailure,
}

FORMAT_3_NODES: Mapping[str, type[Node]] = _by_name(
    other_formats.SequenceStar,
    other_formats.BlackboardCheckInt,
    other_formats.BlackboardCheckDouble,
    other_formats.BlackboardCheckString,
    other_formats.BlackboardCheckBool,
) | {
    "Parallel": other_formats.Parallel3,
    "Repeat": other_formats.Repeat3,
    "RetryUntilSuccessful": other_formats.Retry3,
    "RetryUntilSuccesful": other_formats.Retry3,
}

JSON_NODES: Mapping[str, type[Node]] = {
    "Start": other_formats.Start,
    "Filter": other_formats.Filter,
    "Condition": other_formats.ConditionalCall,
}
