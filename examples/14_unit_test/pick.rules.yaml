leaves:
  CloseGripper: {requires: "robot.place == 'red'"}

rules:
  can_give_up_a_drive: {possible: "ApproachObject.halted"}
  can_pick: {possible: "tree.succeeded && robot.loaded"}
  ends: {eventually: "tree.succeeded || tree.failed"}
