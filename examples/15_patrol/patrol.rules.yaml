blackboard: {wanted: ""}
events: {fetch: [red, green]}

leaves:
  CheckBattery: {answers: [success, failure]}  # once the first reading has come
  open: {requires: "!robot.loaded || robot.place == wanted"}
  grasp: {requires: "robot.place == wanted"}
  carry: {requires: "robot.loaded"}
  release: {requires: "robot.place == 'drop_off'"}

rules:
  patrols_empty: {never: "patrol.running && robot.loaded"}
  one_drive_at_a_time: {never: "ApproachObject.running && Recharge.running"}
  recharges: {after: "CheckBattery.failed", eventually: "Recharge.started || Recharge.running"}
  can_deliver: {possible: "release.succeeded"}
  can_finish: {possible: "tree.succeeded"}
