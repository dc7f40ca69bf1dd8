at:
  - {tick: 3, fire: knock}
  - {tick: 15, fire: knock}
