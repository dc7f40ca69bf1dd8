blackboard: {is_open: false}

leaves:
  open: {on_success: "is_open := true"}
  approach: {requires: "is_open"}
  close: {requires: "robot.place == 'object'"}

rules:
  stays_when_low: {never: "battery.failed && !tree.failed"}
  can_grasp: {possible: "tree.succeeded && robot.loaded"}
  ends: {eventually: "tree.succeeded || tree.failed"}
