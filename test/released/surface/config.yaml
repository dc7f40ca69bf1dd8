# Every released key, but for the grippers' that exclude each other: see config_*.yaml.
places:
  dock: [0.0, 1.2, 3.14]
  door: "0;1.2;3.14"
  shelf: {x: 4, y: 2, yaw: 0, frame: map}
blackboard: {laps: 3, phase: start}
navigation: {action: go_to, frame: odom, stand_off: 0.1}
battery:
  topic: power
  scale: percent
  max_age: 9
  charge_timeout: 90
  qos: {reliability: best_effort, durability: volatile, depth: 5}
gripper:
  interface: parallel_gripper_command
  action: hand
  joint: finger
  open: 0.1
  closed: 0.01
  tolerance: 0.002
  max_effort: 5
timeouts: {server: 1, acknowledge: 2, cancel: 3, response: 4, startup: 5}
wait_for: [bt_navigator]
plugins: [plugin.py]
bridge:
  from_topics:
    - topic: door
      type: std_msgs/msg/Bool
      key: door_open
      field: data
      qos: {reliability: auto, durability: auto, depth: 1}
      lifetime: 2
      fallback: false
      required: true
  to_topics:
    - topic: phase
      type: std_msgs/msg/String
      key: phase
      field: data
      qos: {reliability: reliable, durability: transient_local, depth: 2}
leaves:
  Go:
    action: navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    description: Drive.
    fields: {behavior_tree: ""}
    inputs:
      pose: {field: pose, required: true, description: Where to.}
    outputs: {}
    feedback:
      left: {field: distance_remaining, description: Metres.}
  Lights:
    service: lights
    type: std_srvs/srv/SetBool
    fields: {}
    timeout: 2
    inputs:
      "on": {field: data, default: true}
    outputs: {reply: message}
  Announce:
    publish: news
    type: std_msgs/msg/String
    fields: {data: hello}
    latch: true
    inputs: {text: data}
  Door:
    subscribe: door
    type: std_msgs/msg/Bool
    timeout: 2
    max_age: 1
    outputs: {open: data}
