blackboard: {is_there: false}

leaves:
  ApproachObject: {on_success: "is_there := true"}
  CloseGripper: {requires: "is_there", on_failure: "is_there := false"}

rules:
  can_give_up_a_drive: {possible: "ApproachObject.halted"}
  can_pick: {possible: "tree.succeeded"}
  ends: {eventually: "tree.succeeded || tree.failed"}
