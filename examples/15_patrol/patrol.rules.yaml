blackboard: {held: "", wanted: ""}
events: {fetch: [red, green]}

leaves:
  CheckBattery: {answers: [success, failure]}  # once the first reading has come
  open: {on_success: "held := ''"}
  grasp: {on_success: "held := wanted"}
  carry: {requires: "held == wanted"}
  release: {requires: "held == wanted", on_success: "held := ''"}

rules:
  closed_while_driving: {never: "carry.running && OpenGripper.running"}
  one_drive_at_a_time: {never: "ApproachObject.running && Recharge.running"}
  recharges: {after: "CheckBattery.failed", eventually: "Recharge.started || Recharge.running"}
  can_deliver: {possible: "release.succeeded"}
  can_finish: {possible: "tree.succeeded"}
