leaves:
  CheckBattery: success*2, failure, success...
  Recharge: running*3, success
  ApproachObject: running*4, success
