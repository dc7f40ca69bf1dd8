# Every released key. scenario.xml succeeds only if each has its effect.
blackboard: {tries: 3}
leaves:
  CloseGripper: failure, success...
  CheckBattery: {outcomes: [running*2, S], outputs: {level: 0.5}}
at:
  - {tick: 4, set: {door_open: true}}
  - {tick: 9, fire: fetch, payload: red}
