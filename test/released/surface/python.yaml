names:
  bt_mission: [Action, AsyncAction, Condition, Factory, Failed, InOut, Input, ManualClock, MissingInput,
    Output, Status, TickError, Tree, TreeError, sleep, until]
  bt_mission.nodes: [AlwaysFailure, AlwaysSuccess, AsyncFallback, AsyncSequence, Cooldown, Delay,
    Fallback, Finally, FireEvent, ForEach, ForceFailure, ForceSuccess, HighestScore, IfThenElse, Inverter,
    KeepRunningUntilFailure, Loop, LoopBool, LoopDouble, LoopInt, LoopString, OnEvent, Parallel, ParallelAll,
    PipelineSequence, Precondition, RandomChoice, RandomFallback, RandomSequence, RateController,
    ReactiveFallback, ReactiveSequence, RecoveryNode, Repeat, RetryUntilSuccessful, RoundRobin, RunOnce,
    Script, ScriptCondition, SelectorMonitor, Sequence, SequenceWithMemory, SetBlackboard, SetExpiring,
    SkipUnlessUpdated, Sleep, StateMachine, SubTree, Switch2, Switch3, Switch4, Switch5, Switch6,
    Timeout, TryCatch, UnsetBlackboard, Wait, WaitValueUpdate, WasEntryUpdated, WhileDoElse, WithPrecondition]
  bt_mission.ros: [CallService, GoalFailed, Publish, SendGoal, WaitForMessage, call_service, ros_node,
    send_goal]
  bt_mission.skills: [ApproachObject, CheckBattery, CloseGripper, OpenGripper, Recharge, SaySomething]
  bt_mission.testing: [DryRun, check_tree]
node_classes: [nodes.AlwaysFailure, nodes.AlwaysSuccess, nodes.AsyncFallback, nodes.AsyncSequence,
  nodes.Cooldown, nodes.Delay, nodes.Fallback, nodes.Finally, nodes.FireEvent, nodes.ForEach, nodes.ForceFailure,
  nodes.ForceSuccess, nodes.HighestScore, nodes.IfThenElse, nodes.Inverter, nodes.KeepRunningUntilFailure,
  nodes.Loop, nodes.LoopBool, nodes.LoopDouble, nodes.LoopInt, nodes.LoopString, nodes.OnEvent, nodes.Parallel,
  nodes.ParallelAll, nodes.PipelineSequence, nodes.Precondition, nodes.RandomChoice, nodes.RandomFallback,
  nodes.RandomSequence, nodes.RateController, nodes.ReactiveFallback, nodes.ReactiveSequence, nodes.RecoveryNode,
  nodes.Repeat, nodes.RetryUntilSuccessful, nodes.RoundRobin, nodes.RunOnce, nodes.Script, nodes.ScriptCondition,
  nodes.SelectorMonitor, nodes.Sequence, nodes.SequenceWithMemory, nodes.SetBlackboard, nodes.SetExpiring,
  nodes.SkipUnlessUpdated, nodes.Sleep, nodes.StateMachine, nodes.SubTree, nodes.Switch2, nodes.Switch3,
  nodes.Switch4, nodes.Switch5, nodes.Switch6, nodes.Timeout, nodes.TryCatch, nodes.UnsetBlackboard,
  nodes.Wait, nodes.WaitValueUpdate, nodes.WasEntryUpdated, nodes.WhileDoElse, nodes.WithPrecondition,
  ros.CallService, ros.Publish, ros.SendGoal, ros.WaitForMessage, skills.ApproachObject, skills.CheckBattery,
  skills.CloseGripper, skills.OpenGripper, skills.Recharge, skills.SaySomething]
# A default of ... is an object that has no plain spelling.
signatures:
  Action: (name='', children=(), **attributes)
  Action.on_start: ()
  Action.on_running: ()
  Action.on_halted: ()
  Action.fail: (reason)
  Action.setup: (**kwargs)
  Action.shutdown: ()
  AsyncAction: (name='', children=(), **attributes)
  AsyncAction.run: async ()
  Condition: (name='', children=(), **attributes)
  Condition.check: ()
  Condition.setup: (**kwargs)
  Condition.shutdown: ()
  Input: (type=..., *, default=..., alias='', description='')
  Output: (type=..., *, default=..., alias='', description='')
  InOut: (type=..., *, default=..., alias='', description='')
  Factory: ()
  Factory.register: (name, leaf, *, outputs=(), behaviour=False)
  Factory.register_enum: (members)
  Factory.load_plugin: (plugin)
  Factory.load_entry_points: ()
  Factory.create_tree: (root, *, clock=..., seed=None)
  Factory.create_tree_from_file: (path, *, main_tree='', clock=..., seed=None)
  Factory.create_tree_from_text: (text, *, main_tree='', clock=..., seed=None)
  ManualClock: ()
  ManualClock.__call__: ()
  ManualClock.advance: (seconds)
  TickError: (message, source=...)
  TreeError: (message, source=...)
  sleep: async (seconds)
  until: async (condition)
  ros.GoalFailed: (reason, result=None, aborted=False)
  ros.send_goal: async (action_type, name, goal=None, *, on_feedback=None)
  ros.call_service: async (service_type, name, request=None, *, timeout=None)
  ros.ros_node: ()
  testing.check_tree: (tree, *, factory=None, models=(), inputs=())
  testing.DryRun: (tree, leaves=None, *, blackboard=None, scenario=None, factory=None, models=(), period=0.1, seed=0, main_tree='')
  testing.DryRun.tick: ()
  testing.DryRun.run: (ticks=1000)
  testing.DryRun.script: (leaf, outcomes)
bases:
  Action: py_trees.behaviour.Behaviour
  Condition: py_trees.behaviour.Behaviour
  AsyncAction: bt_mission.Action
  Failed: builtins.Exception
  TickError: builtins.Exception
  TreeError: builtins.Exception
  MissingInput: builtins.LookupError
  ros.GoalFailed: bt_mission.Failed
  Status: enum.Enum
# A signature, or a class of the value.
members:
  Tree:
    tick: ()
    halt: ()
    clean_up: ()
    fire: (event, payload=None)
    setup: (**resources)
    shutdown: ()
    now: ()
    blackboard: MutableMapping
    failure: object
    root: Behaviour
    name: str
    warnings: list
    fingerprint: str
  Tree.blackboard:
    set: (key, value, *, lifetime=None, fallback=...)
    age: (key)
  Tree.failure:
    node: Behaviour
    reason: str
  Factory:
    nodes: object
  Status:
    IDLE: Status
    RUNNING: Status
    SUCCESS: Status
    FAILURE: Status
    SKIPPED: Status
  DryRun:
    started: list
    halted: list
    called: list
    tree: Tree
    blackboard: MutableMapping
    clock: ManualClock
  GoalFailed:
    result: object
    aborted: bool
