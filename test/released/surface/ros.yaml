# Without the names of rclpy and py_trees_ros. Parameters are as `node` has them with
# autostart:=false; an empty list is held as empty text.
mission:
  node: mission
  publishes:
    /diagnostics: diagnostic_msgs/msg/DiagnosticArray
    /mission/blackboard: std_msgs/msg/String
    /mission/status: std_msgs/msg/String latched
    /mission/tree: std_msgs/msg/String latched
  subscribes:
    /mission/events: std_msgs/msg/String
  serves:
    /mission/abort: std_srvs/srv/Trigger
    /mission/pause: std_srvs/srv/Trigger
    /mission/resume: std_srvs/srv/Trigger
    /mission/start: std_srvs/srv/Trigger
    /mission/step: std_srvs/srv/Trigger
  parameters:
    tree: ''
    inputs: ''
    journal: ''
    resume: false
    start_over: false
    breakpoints: ''
    config: ''
    plugins: ''
    autostart: false
    tick_rate: 10.0
    groot_port: 0
    groot_host: 127.0.0.1
    use_sim_time: false
simulator:
  node: simulated_robot
  publishes:
    /battery_state: sensor_msgs/msg/BatteryState
    /clock: rosgraph_msgs/msg/Clock
    /gripper_controller/gripper_cmd/_action/feedback: control_msgs/action/GripperCommand_FeedbackMessage
    /gripper_controller/gripper_cmd/_action/status: action_msgs/msg/GoalStatusArray latched
    /navigate_to_pose/_action/feedback: nav2_msgs/action/NavigateToPose_FeedbackMessage
    /navigate_to_pose/_action/status: action_msgs/msg/GoalStatusArray latched
    /objects/blue/pose: geometry_msgs/msg/PoseStamped latched
    /objects/green/pose: geometry_msgs/msg/PoseStamped latched
    /objects/red/pose: geometry_msgs/msg/PoseStamped latched
    /odom: nav_msgs/msg/Odometry
    /sim/state: std_msgs/msg/String latched
  subscribes:
    /cmd_vel: geometry_msgs/msg/Twist
    /sim/move_object: geometry_msgs/msg/TransformStamped
  serves:
    /gripper_controller/gripper_cmd/_action/cancel_goal: action_msgs/srv/CancelGoal
    /gripper_controller/gripper_cmd/_action/get_result: control_msgs/action/GripperCommand_GetResult
    /gripper_controller/gripper_cmd/_action/send_goal: control_msgs/action/GripperCommand_SendGoal
    /navigate_to_pose/_action/cancel_goal: action_msgs/srv/CancelGoal
    /navigate_to_pose/_action/get_result: nav2_msgs/action/NavigateToPose_GetResult
    /navigate_to_pose/_action/send_goal: nav2_msgs/action/NavigateToPose_SendGoal
