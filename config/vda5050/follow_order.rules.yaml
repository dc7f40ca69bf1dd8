# bt-mission verify follow_order.xml --rules follow_order.rules.yaml
rules:
  stands_while_blocked: {never: "WaitUntilMayDrive.running && DriveOrder.running"}
  drives_only_when_cleared: {never: "DriveOrder.running && !WaitUntilMayDrive.succeeded"}
  actions_run_beside_the_drive: {never: "DriveOrder.running && !RunOrderActions.running"}
  stands_while_actions_clean_up: {never: "StopOrderActions.running && DriveOrder.running"}
  no_action_is_left_running: {after: "RunOrderActions.halted", eventually: "RunOrderActions.started || StopOrderActions.succeeded"}
  failed_drive_fails_the_order: {after: "DriveOrder.failed", eventually: "tree.failed", unless: [cancel]}
  can_finish: {possible: "tree.succeeded"}
