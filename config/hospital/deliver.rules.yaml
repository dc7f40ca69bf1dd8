# bt-mission verify missions/deliver.xml --config robot.yaml --rules deliver.rules.yaml
blackboard: {item: medicine, to: ward_a, patience: 600, taken: ""}

leaves:
  CheckBattery: {answers: [success, failure]}  # once the first reading has come
  open: {requires: "!robot.loaded"}
  grasp: {requires: "robot.place == item"}
  Ask: {requires: "robot.loaded && robot.place == to"}
  release: {requires: "robot.place == to && taken == 'yes'"}
  PutBack: {requires: "!robot.loaded || robot.place == item"}

rules:
  empty_when_it_succeeds: {never: "tree.succeeded && robot.loaded"}
  one_drive_at_a_time: {never: "ApproachObject.running && Recharge.running"}
  can_deliver: {possible: "tree.succeeded"}
