# Without the names of rclpy and py_trees_ros. Parameters are as `node` has them with
# autostart:=false; an empty list is held as empty text.
mission:
  node: mission
  publishes:
    /diagnostics: diagnostic_msgs/msg/DiagnosticArray
    /mission/blackboard: std_msgs/msg/String
    /mission/status: std_msgs/msg/String latched
    /mission/tree: std_msgs/msg/String latched
    /mission/replies: std_msgs/msg/String
  subscribes:
    /mission/events: std_msgs/msg/String
    /mission/requests: std_msgs/msg/String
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
    main_tree: ''
    trees: ''
    persist: false
    missions: ''
    state: ''
simulator:
  node: simulated_robot
  publishes:
    /battery_state: sensor_msgs/msg/BatteryState
    /clock: rosgraph_msgs/msg/Clock
    /map: nav_msgs/msg/OccupancyGrid latched
    /markers: visualization_msgs/msg/MarkerArray
    /objects/blue/pose: geometry_msgs/msg/PoseStamped latched
    /objects/green/pose: geometry_msgs/msg/PoseStamped latched
    /objects/red/pose: geometry_msgs/msg/PoseStamped latched
    /odom: nav_msgs/msg/Odometry
    /plan: nav_msgs/msg/Path
    /sim/state: std_msgs/msg/String latched
    /tf: tf2_msgs/msg/TFMessage
  subscribes:
    /cmd_vel: geometry_msgs/msg/Twist
    /sim/move_object: geometry_msgs/msg/TransformStamped
  serves:
    /backup/_action/send_goal: nav2_msgs/action/BackUp_SendGoal
    /dock_robot/_action/send_goal: nav2_msgs/action/DockRobot_SendGoal
    /drive_on_heading/_action/send_goal: nav2_msgs/action/DriveOnHeading_SendGoal
    /follow_waypoints/_action/send_goal: nav2_msgs/action/FollowWaypoints_SendGoal
    /global_costmap/clear_entirely_global_costmap: nav2_msgs/srv/ClearEntireCostmap
    /gripper_controller/gripper_cmd/_action/send_goal: control_msgs/action/GripperCommand_SendGoal
    /local_costmap/clear_entirely_local_costmap: nav2_msgs/srv/ClearEntireCostmap
    /navigate_through_poses/_action/send_goal: nav2_msgs/action/NavigateThroughPoses_SendGoal
    /navigate_to_pose/_action/send_goal: nav2_msgs/action/NavigateToPose_SendGoal
    /spin/_action/send_goal: nav2_msgs/action/Spin_SendGoal
    /undock_robot/_action/send_goal: nav2_msgs/action/UndockRobot_SendGoal
serve:
  node: mission
  publishes:
    /diagnostics: diagnostic_msgs/msg/DiagnosticArray
    /mission/blackboard: std_msgs/msg/String
    /mission/jobs: std_msgs/msg/String latched
    /mission/lease: std_msgs/msg/String latched
    /mission/replies: std_msgs/msg/String
    /mission/status: std_msgs/msg/String latched
    /mission/tree: std_msgs/msg/String latched
  subscribes:
    /mission/events: std_msgs/msg/String
    /mission/requests: std_msgs/msg/String
    /mission/watchdog: std_msgs/msg/String
  serves:
    /mission/abort: std_srvs/srv/Trigger
    /mission/pause: std_srvs/srv/Trigger
    /mission/resume: std_srvs/srv/Trigger
    /mission/start: std_srvs/srv/Trigger
    /mission/step: std_srvs/srv/Trigger
watchdog:
  node: watchdog
  publishes:
    /diagnostics: diagnostic_msgs/msg/DiagnosticArray
    /mission/lock: std_msgs/msg/Bool latched
    /mission/watchdog: std_msgs/msg/String
  subscribes:
    /mission/lease: std_msgs/msg/String
  serves: {}
