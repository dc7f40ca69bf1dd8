rules:
  one_drive_at_a_time: {never: "ApproachObject.running && Recharge.running"}
  recharges: {after: "CheckBattery.failed", eventually: "Recharge.started || Recharge.running"}
  can_arrive: {possible: "tree.succeeded"}
