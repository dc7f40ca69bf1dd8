at:
  - {tick: 3, fire: door_open, payload: Ward 3}
  - {tick: 6, answer: yes}
