# What `bt-mission verify mission.xml --rules mission.rules.yaml` proves of the default mission.
blackboard: {delivered: ""}

leaves:
  CloseGripper: {requires: "robot.place == item"}
  carry: {requires: "robot.loaded"}
  release:
    requires: "robot.loaded && robot.place == 'drop_off'"
    on_success: "delivered := delivered + item + ' '"

rules:
  closed_while_driving: {never: "ApproachObject.running && OpenGripper.running"}
  one_drive_at_a_time: {never: "ApproachObject.running && Recharge.running"}
  recharges:
    after: "CheckBattery.failed"
    eventually: "Recharge.started || Recharge.running"
  delivers_each_once: {never: "tree.succeeded && delivered != 'red green blue '"}
  can_deliver: {possible: "tree.succeeded"}
