# bt-mission verify missions/deliver.xml --trees steps.xml --rules deliver.rules.yaml
blackboard: {item: medicine, to: ward, patience: 600, carrying: false, taken: "", holding: false}

# Before any tick the robot may be at the shelf or at the ward, so every drive back is tried.
inputs:
  robot: [{x: 1, y: 0}, {x: 2, y: 0}]

leaves:
  CheckBattery: {answers: [success, failure]}  # once the first reading has come
  note where it lay: {outputs: {output_pose: [{pose: {position: {x: 1, y: 0}}}]}}
  look up the destination: {outputs: {output_pose: [{pose: {position: {x: 2, y: 0}}}]}}
  grasp: {on_success: "holding := true"}
  open: {requires: "!holding"}
  release: {requires: "holding && taken == 'yes'", on_success: "holding := false"}
  put back: {on_success: "holding := false"}

rules:
  knows_what_it_holds: {never: "holding && !carrying"}
  empty_when_it_succeeds: {never: "tree.succeeded && holding"}
  not_interrupted_with_an_item: {never: "holding && tree.running && !Uninterruptible.running"}
  one_drive_at_a_time: {never: "drive.running && Recharge.running"}
  can_deliver: {possible: "tree.succeeded"}
