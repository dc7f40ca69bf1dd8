# Configuration of mission.xml for the simulated robot, built-in or in Gazebo.
places:
  drop_off: [-0.5, -1.1, 3.1416]
  dock: [-0.9, 1.2, 3.1416]

navigation:
  stand_off: 0.15  # from the robot's axle to the middle of its fingers

battery:
  max_age: 120.0  # simulated seconds pass quickly

timeouts:  # in wall time, which goes on while a simulator is paused or slow
  acknowledge: 30.0
  cancel: 60.0

bridge:
  from_topics:
    - {topic: objects/red/pose, type: geometry_msgs/msg/PoseStamped, key: red}
    - {topic: objects/green/pose, type: geometry_msgs/msg/PoseStamped, key: green}
    - {topic: objects/blue/pose, type: geometry_msgs/msg/PoseStamped, key: blue}
    # The target of an ApproachObject that names none.
    - {topic: objects/red/pose, type: geometry_msgs/msg/PoseStamped, key: object}
