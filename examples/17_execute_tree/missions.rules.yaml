blackboard: {place: door, greeting: Hello}

leaves:
  SaySomething: {requires: "robot.place == place"}

rules:
  greets: {after: "drive.succeeded", eventually: "SaySomething.succeeded"}
  ends: {eventually: "tree.succeeded || tree.failed"}
