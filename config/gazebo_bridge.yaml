# The topics between Gazebo and the simulated robot's node, in ros_gz_bridge's format.
# ROS names are relative to the robot's namespace. In a fleet, /model/X becomes /model/robot1_X.
# Gazebo's clock is left out: it ticks at every physics step, and each node on simulated time would
# pay for that. The robot's node publishes /clock from the odometry's stamps.
- ros_topic_name: gazebo/odometry
  gz_topic_name: /model/rover/odometry
  ros_type_name: nav_msgs/msg/Odometry
  gz_type_name: gz.msgs.Odometry
  direction: GZ_TO_ROS
- ros_topic_name: gazebo/joint_states
  gz_topic_name: /model/rover/joint_states
  ros_type_name: sensor_msgs/msg/JointState
  gz_type_name: gz.msgs.Model
  direction: GZ_TO_ROS
- ros_topic_name: gazebo/battery
  gz_topic_name: /model/rover/battery/main/state
  ros_type_name: sensor_msgs/msg/BatteryState
  gz_type_name: gz.msgs.BatteryState
  direction: GZ_TO_ROS
- ros_topic_name: gazebo/objects/{object}  # once for each object of the world
  gz_topic_name: /model/{object}/pose
  ros_type_name: geometry_msgs/msg/PoseStamped
  gz_type_name: gz.msgs.Pose
  direction: GZ_TO_ROS
- ros_topic_name: gazebo/cmd_vel
  gz_topic_name: /model/rover/cmd_vel
  ros_type_name: geometry_msgs/msg/Twist
  gz_type_name: gz.msgs.Twist
  direction: ROS_TO_GZ
- ros_topic_name: gazebo/fingers
  gz_topic_name: /model/rover/fingers
  ros_type_name: std_msgs/msg/Float64
  gz_type_name: gz.msgs.Double
  direction: ROS_TO_GZ
- ros_topic_name: gazebo/lift
  gz_topic_name: /model/rover/lift
  ros_type_name: std_msgs/msg/Float64
  gz_type_name: gz.msgs.Double
  direction: ROS_TO_GZ
- ros_topic_name: gazebo/start_charging
  gz_topic_name: /model/rover/battery/main/recharge/start
  ros_type_name: std_msgs/msg/Bool
  gz_type_name: gz.msgs.Boolean
  direction: ROS_TO_GZ
- ros_topic_name: gazebo/stop_charging
  gz_topic_name: /model/rover/battery/main/recharge/stop
  ros_type_name: std_msgs/msg/Bool
  gz_type_name: gz.msgs.Boolean
  direction: ROS_TO_GZ
