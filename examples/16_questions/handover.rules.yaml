blackboard: {taken: ""}
events: {door_open: [ward 3]}

rules:
  waits_for_the_door: {never: "WaitForEvent.running && OpenGripper.started"}
  thanks_only_when_taken: {never: "SaySomething.started && taken != 'yes'"}
  ends_once_the_door_opens: {after: "WaitForEvent.succeeded", eventually: "!tree.running"}
