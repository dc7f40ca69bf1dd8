# What `bt-mission verify mission.xml --rules mission.rules.yaml` proves of the default mission.
blackboard: {held: "", delivered: ""}

leaves:
  OpenGripper: {on_success: "held := ''"}
  CloseGripper: {on_success: "held := item"}
  carry: {requires: "held == item"}
  release: {requires: "held == item", on_success: "delivered := delivered + held + ' '; held := ''"}

rules:
  closed_while_driving: {never: "ApproachObject.running && OpenGripper.running"}
  one_drive_at_a_time: {never: "ApproachObject.running && Recharge.running"}
  recharges: {after: "CheckBattery.failed", eventually: "Recharge.started || Recharge.running"}
  delivers_each_once: {never: "tree.succeeded && delivered != 'red green blue '"}
  can_deliver: {possible: "tree.succeeded"}
