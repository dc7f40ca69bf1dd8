places:
  door: [0.5, 1.3, 0]
  window: [2.0, 1.5, 0]
actions:
  execute_tree:
    type: btcpp_ros2_interfaces/action/ExecuteTree
    mission_field: target_tree
    json_inputs: payload
    reason: return_message
    progress: message
    result:
      succeeded: {node_status.status: 2}  # SUCCESS
      failed: {node_status.status: 3}     # FAILURE
