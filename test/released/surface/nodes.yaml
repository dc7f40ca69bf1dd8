# _is: the node's kind, or the node that it is another name for. A port: direction | type | default.
format 4:
  AsyncFallback:
    _is: Control with 1 or more children
  AsyncSequence:
    _is: Control with 1 or more children
  Fallback:
    _is: Control with 1 or more children
  IfThenElse:
    _is: Control with 2 to 3 children
  Parallel:
    _is: Control with 1 or more children
    success_count: input | int | -1
    failure_count: input | int | 1
  ParallelAll:
    _is: Control with 1 or more children
    max_failures: input | int | 1
  ReactiveFallback:
    _is: Control with 1 or more children
  ReactiveSequence:
    _is: Control with 1 or more children
  Sequence:
    _is: Control with 1 or more children
  SequenceWithMemory:
    _is: Control with 1 or more children
  Switch2:
    _is: Control with 3 children
    variable: input | text | optional
    case_1: input | text | optional
    case_2: input | text | optional
  Switch3:
    _is: Control with 4 children
    variable: input | text | optional
    case_1: input | text | optional
    case_2: input | text | optional
    case_3: input | text | optional
  Switch4:
    _is: Control with 5 children
    variable: input | text | optional
    case_1: input | text | optional
    case_2: input | text | optional
    case_3: input | text | optional
    case_4: input | text | optional
  Switch5:
    _is: Control with 6 children
    variable: input | text | optional
    case_1: input | text | optional
    case_2: input | text | optional
    case_3: input | text | optional
    case_4: input | text | optional
    case_5: input | text | optional
  Switch6:
    _is: Control with 7 children
    variable: input | text | optional
    case_1: input | text | optional
    case_2: input | text | optional
    case_3: input | text | optional
    case_4: input | text | optional
    case_5: input | text | optional
    case_6: input | text | optional
  TryCatch:
    _is: Control with 2 or more children
    catch_on_halt: input | bool | false
  WhileDoElse:
    _is: Control with 2 to 3 children
  Delay:
    _is: Decorator
    delay_msec: input | int | required
  ForceFailure:
    _is: Decorator
  ForceSuccess:
    _is: Decorator
  Inverter:
    _is: Decorator
  KeepRunningUntilFailure:
    _is: Decorator
  LoopBool:
    _is: Decorator
    if_empty: input | RUNNING, SUCCESS, FAILURE, SKIPPED | SUCCESS
    queue: inout | list[bool] | required
    value: output | bool | optional
  LoopDouble:
    _is: Decorator
    if_empty: input | RUNNING, SUCCESS, FAILURE, SKIPPED | SUCCESS
    queue: inout | list[float] | required
    value: output | float | optional
  LoopInt:
    _is: Decorator
    if_empty: input | RUNNING, SUCCESS, FAILURE, SKIPPED | SUCCESS
    queue: inout | list[int] | required
    value: output | int | optional
  LoopString:
    _is: Decorator
    if_empty: input | RUNNING, SUCCESS, FAILURE, SKIPPED | SUCCESS
    queue: inout | list[str] | required
    value: output | text | optional
  Precondition:
    _is: Decorator
    if: input | script | required
    else: input | RUNNING, SUCCESS, FAILURE, SKIPPED | FAILURE
  Repeat:
    _is: Decorator
    num_cycles: input | int | required
  RetryUntilSuccessful:
    _is: Decorator
    num_attempts: input | int | required
  RunOnce:
    _is: Decorator
    then_skip: input | bool | true
  SkipUnlessUpdated:
    _is: Decorator
    entry: input | any | required
  Timeout:
    _is: Decorator
    msec: input | int | required
  WaitValueUpdate:
    _is: Decorator
    entry: input | any | required
  SubTree:
    _is: SubTree
  ScriptCondition:
    _is: Condition
    code: input | script | required
  AlwaysFailure:
    _is: Action
  AlwaysSuccess:
    _is: Action
  Script:
    _is: Action
    code: input | script | required
  SetBlackboard:
    _is: Action
    value: input | any | required
    output_key: inout | text | required
  Sleep:
    _is: Action
    msec: input | int | required
  UnsetBlackboard:
    _is: Action
    key: input | text | required
  WasEntryUpdated:
    _is: Action
    entry: input | any | required
  Finally:
    _is: Control with 2 children
    timeout: input | float | optional
  HighestScore:
    _is: Control with 1 or more children
    scores: input | Scores | required
    reactive: input | bool | false
  OnEvent:
    _is: Control with 2 children
    event: input | text | required
    mode: input | return, transfer | return
    once: input | bool | false
    backlog: input | int | 0
    payload: output | any | optional
  PipelineSequence:
    _is: Control with 1 or more children
  RandomChoice:
    _is: Control with 1 or more children
    weights: input | list[float] | optional
  RandomFallback:
    _is: Control with 1 or more children
  RandomSequence:
    _is: Control with 1 or more children
  RecoveryNode:
    _is: Control with 2 children
    number_of_retries: input | int | 1
  RoundRobin:
    _is: Control with 1 or more children
    wrap_around: input | bool | true
  Selector:
    _is: Fallback
  SelectorMonitor:
    _is: Control with 1 or more children
  StateMachine:
    _is: Control with 1 or more children
    transitions: input | Transitions | required
    initial: input | text | optional
    state: output | text | optional
    payload: output | any | optional
  SuspendingSequence:
    _is: Control with 1 or more children
  WithPrecondition:
    _is: Control with 2 children
  Attempt:
    _is: Decorator
    reason: output | text | optional
  Cooldown:
    _is: Decorator
    seconds: input | float | required
  ForEach:
    _is: Decorator
    items: input | any | required
    item: output | any | optional
  Loop:
    _is: Decorator
    count: input | int | required
  RateController:
    _is: Decorator
    hz: input | float | 10
  RepeatUntilFail:
    _is: KeepRunningUntilFailure
  Repeater:
    _is: Repeat
  Succeeder:
    _is: ForceSuccess
  Uninterruptible:
    _is: Decorator
  Ask:
    _is: Action
    question: input | text | required
    choices: input | list[str] | yes;no
    answer: output | text | optional
    timeout: input | float | optional
  FireEvent:
    _is: Action
    event: input | text | required
    payload: input | any | optional
  SetExpiring:
    _is: Action
    value: input | any | required
    output_key: inout | text | required
    lifetime: input | float | required
    fallback: input | any | optional
  Wait:
    _is: Action
    wait_duration: input | float | required
  WaitForEvent:
    _is: Action
    event: input | text | required
    payload: output | any | optional
  ApproachObject:
    _is: Action
    target: input | any | object
    stand_off: input | float | optional
    distance: output | float | optional
    progress: output | float | optional
  BackUp:
    _is: Action
    server_name: input | text | optional
    server_timeout: input | float | optional
    error_code_id: output | int | optional
    error_msg: output | text | optional
    time_allowance: input | float | 10
    disable_collision_checks: input | bool | false
    backup_dist: input | float | 0.15
    backup_speed: input | float | 0.025
  CallService:
    _is: Action
    type: input | text | required
    service: input | text | required
    request: input | any | optional
    response: output | any | optional
    timeout: input | float | optional
  CheckBattery:
    _is: Action
    min: input | float | 0.2
    level: output | float | optional
  ClearEntireCostmap:
    _is: Action
    service_name: input | text | required
    server_timeout: input | float | optional
  CloseGripper:
    _is: Action
    position: output | float | optional
  DockRobot:
    _is: Action
    server_name: input | text | optional
    server_timeout: input | float | optional
    error_code_id: output | int | optional
    error_msg: output | text | optional
    dock_type: input | text | optional
    success: output | bool | optional
    use_dock_id: input | bool | true
    dock_id: input | text | optional
    dock_pose: input | any | optional
    max_staging_time: input | float | 1000
    navigate_to_staging_pose: input | bool | true
    num_retries: output | int | optional
  DriveOnHeading:
    _is: Action
    server_name: input | text | optional
    server_timeout: input | float | optional
    error_code_id: output | int | optional
    error_msg: output | text | optional
    time_allowance: input | float | 10
    disable_collision_checks: input | bool | false
    dist_to_travel: input | float | 0.15
    speed: input | float | 0.025
  FollowWaypoints:
    _is: Action
    server_name: input | text | optional
    server_timeout: input | float | optional
    error_code_id: output | int | optional
    error_msg: output | text | optional
    goals: input | any | required
    missed: output | list[int] | optional
  GetRobotPose:
    _is: Action
    global_frame: input | text | optional
    robot_base_frame: input | text | optional
    current_pose: output | any | optional
  IsNear:
    _is: Action
    target: input | any | required
    tolerance: input | float | 0.5
    robot_base_frame: input | text | optional
    distance: output | float | optional
  MoveJoints:
    _is: Action
    posture: input | text | required
    duration: input | float | optional
    server_name: input | text | optional
    error_code_id: output | int | optional
    error_msg: output | text | optional
  NavigateThroughPoses:
    _is: Action
    server_name: input | text | optional
    server_timeout: input | float | optional
    error_code_id: output | int | optional
    error_msg: output | text | optional
    goals: input | any | required
    behavior_tree: input | text | optional
  NavigateToPose:
    _is: Action
    server_name: input | text | optional
    server_timeout: input | float | optional
    error_code_id: output | int | optional
    error_msg: output | text | optional
    goal: input | any | required
    behavior_tree: input | text | optional
  OpenGripper:
    _is: Action
    position: output | float | optional
  Publish:
    _is: Action
    type: input | text | required
    topic: input | text | required
    message: input | any | optional
    latch: input | bool | false
  Recharge:
    _is: Action
    until: input | float | 0.8
    dock: input | any | dock
  SaySomething:
    _is: Action
    message: input | text | required
  SendGoal:
    _is: Action
    type: input | text | required
    action: input | text | required
    goal: input | any | optional
    result: output | any | optional
    feedback: output | any | optional
  Spin:
    _is: Action
    server_name: input | text | optional
    server_timeout: input | float | optional
    error_code_id: output | int | optional
    error_msg: output | text | optional
    time_allowance: input | float | 10
    disable_collision_checks: input | bool | false
    spin_dist: input | float | 1.57
    is_recovery: input | bool | true
  TransformPose:
    _is: Action
    input_pose: input | any | required
    target_frame: input | text | optional
    as_point: input | bool | false
    output_pose: output | any | optional
  UndockRobot:
    _is: Action
    server_name: input | text | optional
    server_timeout: input | float | optional
    error_code_id: output | int | optional
    error_msg: output | text | optional
    dock_type: input | text | optional
    success: output | bool | optional
    max_undocking_time: input | float | 30
  WaitForMessage:
    _is: Action
    type: input | text | required
    topic: input | text | required
    message: output | any | optional
    field: input | text | optional
    age: output | float | optional
    max_age: input | float | optional
    timeout: input | float | optional
    reliability: input | auto, reliable, best_effort | auto
    durability: input | auto, volatile, transient_local | auto
format 3:
  Parallel:
    _is: Control with 1 or more children
    success_threshold: input | int | required
    failure_threshold: input | int | 1
  SequenceStar:
    _is: Control with 1 or more children
  BlackboardCheckBool:
    _is: Decorator
    return_on_mismatch: input | RUNNING, SUCCESS, FAILURE, SKIPPED | FAILURE
    value_A: input | bool | required
    value_B: input | bool | required
  BlackboardCheckDouble:
    _is: Decorator
    return_on_mismatch: input | RUNNING, SUCCESS, FAILURE, SKIPPED | FAILURE
    value_A: input | float | required
    value_B: input | float | required
  BlackboardCheckInt:
    _is: Decorator
    return_on_mismatch: input | RUNNING, SUCCESS, FAILURE, SKIPPED | FAILURE
    value_A: input | int | required
    value_B: input | int | required
  BlackboardCheckString:
    _is: Decorator
    return_on_mismatch: input | RUNNING, SUCCESS, FAILURE, SKIPPED | FAILURE
    value_A: input | text | required
    value_B: input | text | required
  Repeat:
    _is: Decorator
    num_cycles: input | int | required
  RetryUntilSuccesful:
    _is: RetryUntilSuccessful
  RetryUntilSuccessful:
    _is: Decorator
    num_attempts: input | int | required
