at:
  - {tick: 4, fire: doorbell, payload: Grace}
