leaves:
  patrol: running*3, success
  approach: running*2, success
  grasp: failure, success
  carry: running*2, success
  CheckBattery: success*16, failure, success...
  Recharge: running*5, success
at:
  - {tick: 6, fire: fetch, payload: red}
