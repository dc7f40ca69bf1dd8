blackboard: {is_open: false, is_there: false}

leaves:
  open: {on_success: "is_open := true"}
  approach: {requires: "is_open", on_success: "is_there := true"}
  close: {requires: "is_there"}

rules:
  stays_when_low: {never: "battery.failed && !tree.failed"}
  can_grasp: {possible: "tree.succeeded"}
  ends: {eventually: "tree.succeeded || tree.failed"}
