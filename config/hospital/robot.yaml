# Configuration of the hospital's missions, for the simulated robot in world.yaml.
places:
  ward_a: [1.2, 2.2, 1.5708]
  ward_b: [3.6, 2.2, 1.5708]
  pharmacy: [5.6, 2.2, 1.5708]
  laundry: [0.8, -2.2, -1.5708]
  lab: [3.2, -2.2, -1.5708]
  theatre: [6.0, -2.2, -1.5708]
  dock: [0.5, 0.0, 3.1416]

jobs:
  idle: Rest

navigation:
  stand_off: 0.15  # from the robot's axle to the middle of its fingers

battery:
  max_age: 120.0  # simulated seconds pass quickly

timeouts:  # in wall time, which goes on while a simulator is paused or slow
  acknowledge: 30.0
  cancel: 60.0

bridge:
  from_topics:
    - {topic: objects/medicine/pose, type: geometry_msgs/msg/PoseStamped, key: medicine}
    - {topic: objects/linen/pose, type: geometry_msgs/msg/PoseStamped, key: linen}
    - {topic: objects/blood/pose, type: geometry_msgs/msg/PoseStamped, key: blood}
