blackboard: {place: door, greeting: Hello, is_there: false}

leaves:
  drive: {on_success: "is_there := true"}
  SaySomething: {requires: "is_there"}

rules:
  greets: {after: "drive.succeeded", eventually: "SaySomething.succeeded"}
  ends: {eventually: "tree.succeeded || tree.failed"}
