# A default of ... is an object that has no plain spelling. A member without a signature is a value.
names:
  bt_mission: [Action, AsyncAction, Condition, Control, Decorator, Factory, Failed, InOut, Input, ManualClock,
    MissingInput, Output, Status, TickError, Tree, TreeError, in_thread, sleep, until]
  bt_mission.client: [Client, Job, NoAnswer, Refused]
  bt_mission.nodes: [AlwaysFailure, AlwaysSuccess, Ask, AsyncFallback, AsyncSequence, Attempt, Cooldown,
    Delay, Fallback, Finally, FireEvent, ForEach, ForceFailure, ForceSuccess, HighestScore, IfThenElse,
    Inverter, KeepRunningUntilFailure, Loop, LoopBool, LoopDouble, LoopInt, LoopString, OnEvent, Parallel,
    ParallelAll, PipelineSequence, Precondition, RandomChoice, RandomFallback, RandomSequence, RateController,
    ReactiveFallback, ReactiveSequence, RecoveryNode, Repeat, RetryUntilSuccessful, RoundRobin, RunOnce,
    Script, ScriptCondition, SelectorMonitor, Sequence, SequenceWithMemory, SetBlackboard, SetExpiring,
    SkipUnlessUpdated, Sleep, StateMachine, SubTree, SuspendingSequence, Switch2, Switch3, Switch4, Switch5,
    Switch6, Timeout, TryCatch, Uninterruptible, UnsetBlackboard, Wait, WaitForEvent, WaitValueUpdate,
    WasEntryUpdated, WhileDoElse, WithPrecondition]
  bt_mission.ros: [CallService, GoalFailed, Publish, SendGoal, WaitForMessage, call_service, ros_node,
    send_goal]
  bt_mission.skills: [ApproachObject, CheckBattery, CloseGripper, GetRobotPose, IsNear, OpenGripper, Recharge,
    SaySomething, TransformPose]
  bt_mission.testing: [DryRun, check_tree, verify]
signatures:
  client.Client: (robot=None, *, timeout=10.0)
  client.Client.submit: (mission, inputs=None, *, id=None, priority=0, preempt=False, at=None, every=None)
  client.Client.wait: (id, timeout=None)
  client.Client.job: (id)
  client.Client.jobs: (latest=1000)
  client.Client.cancel: (id)
  client.Client.answer: (id, choice, node=None)
  client.Client.fire: (event, payload=None)
  client.Client.missions: ()
  client.Client.close: ()
  ros.send_goal: async (action_type, name, goal=None, *, on_feedback=None)
  ros.call_service: async (service_type, name, request=None, *, timeout=None)
  ros.ros_node: ()
  ros.GoalFailed: (reason, result=None, aborted=False)
  testing.check_tree: (tree, *, config=None, factory=None, models=(), inputs=())
  testing.DryRun: (tree, leaves=None, *, blackboard=None, scenario=None, config=None, factory=None, models=(), period=0.1, seed=0, main_tree='')
  testing.DryRun.tick: ()
  testing.DryRun.run: (ticks=1000)
  testing.DryRun.script: (leaf, outcomes)
  testing.DryRun.answer: (choice)
  testing.DryRun.inputs: (leaf)
  testing.verify: (tree, rules=None, *, blackboard=None, config=None, factory=None, models=(), main_tree='', pauses=False, restarts=False, max_states=1000000, max_seconds=600.0, max_memory=2000.0)
  Action: (name='', children=(), **attributes)
  Action.on_start: ()
  Action.on_running: ()
  Action.on_halted: ()
  Action.fail: (reason)
  Action.setup: (**kwargs)
  Action.shutdown: ()
  Condition: (name='', children=(), **attributes)
  Condition.check: ()
  AsyncAction: (name='', children=(), **attributes)
  AsyncAction.run: async ()
  sleep: async (seconds)
  until: async (condition)
  in_thread: async (function, /, *args, **kwargs)
  Control: (name='', children=(), **attributes)
  Control.on_tick: ()
  Control.on_reset: ()
  Control.tick_child: (index)
  Control.halt_child: (index)
  Control.fail: (reason)
  Decorator: (name='', children=(), **attributes)
  Decorator.on_tick: ()
  Decorator.on_reset: ()
  Decorator.tick_child: ()
  Decorator.halt_child: ()
  Decorator.fail: (reason)
  Input: (type=..., *, default=..., alias='', description='')
  Output: (type=..., *, default=..., alias='', description='')
  InOut: (type=..., *, default=..., alias='', description='')
  Factory: ()
  Factory.register: (name, leaf, *, outputs=(), behaviour=False)
  Factory.register_enum: (members)
  Factory.register_section: (name, settings)
  Factory.configure: (settings)
  Factory.load_plugin: (plugin)
  Factory.load_entry_points: ()
  Factory.add_trees: (path)
  Factory.create_tree_from_file: (path, *, main_tree='', clock=..., seed=None)
  Factory.create_tree_from_text: (text, *, main_tree='', clock=..., seed=None)
  Factory.create_tree: (root, *, clock=..., seed=None)
  ManualClock: ()
  ManualClock.advance: (seconds)
  Tree.tick: ()
  Tree.halt: ()
  Tree.clean_up: ()
  Tree.fire: (event, payload=None)
  Tree.setup: (**resources)
  Tree.shutdown: ()
  Tree.settings: (section)
  TickError: (message, source=...)
  TreeError: (message, source=...)
  ManualClock.__call__: ()
  Condition.setup: (**kwargs)
  Condition.shutdown: ()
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
members:
  Status: {IDLE: '', RUNNING: '', SUCCESS: '', FAILURE: '', SKIPPED: ''}
  Job: {finished: '', id: '', mission: '', state: '', priority: '', inputs: '', outputs: '', reason: '',
    preempt: '', at: '', every: '', submitted: '', started: '', ended: '', questions: '', journal: ''}
  GoalFailed: {result: '', aborted: ''}
  DryRun: {called: '', started: '', halted: '', tree: '', blackboard: '', clock: ''}
  Report: {ok: '', complete: '', rules: '', errors: '', warnings: '', write_counterexamples: (folder),
    states: '', chance_of_success: ''}
  Action: {name: '', tree: '', feedback_message: ''}
  Control: {progress_fields: '', deadline_fields: ''}
  Decorator: {progress_fields: '', deadline_fields: ''}
  Factory: {nodes: ''}
  Tree: {blackboard: '', now: '', failure: '', problems: '', root: '', name: '', warnings: '', fingerprint: ''}
  Blackboard: {set: '(key, value, *, lifetime=None, fallback=...)', age: (key)}
  Failure: {node: '', reason: ''}
