# Samples of mission/status in four states, mission/tree, mission/blackboard and sim/state.
idle: {version: 1, sequence: 1, state: idle, message: '', run: null}
running:
  version: 1
  sequence: 3
  time: 0.001
  ticks: 1
  state: running
  message: ''
  run: 5ef0405465544b639bd6c2fb6266b546
  tree: Main
  running:
  - {node: 6, name: nap, message: ''}
  failure: null
  outcomes: RRSKRFRI
  reasons: {'5': it always fails}
  breakpoints: []
  held_at: null
tree:
  version: 1
  run: 5ef0405465544b639bd6c2fb6266b546
  name: Main
  nodes:
  - type: OnEvent
    name: OnEvent
    kind: Control
    parent: null
    file: tree.xml
    line: 2
    attributes: {event: go, mode: transfer}
  - type: Sequence
    name: Sequence
    kind: Control
    parent: 0
    file: tree.xml
    line: 2
    attributes: {}
  - type: Script
    name: Script
    kind: Action
    parent: 1
    file: tree.xml
    line: 3
    attributes: {code: 'charge := 0.1'}
  - type: AlwaysSuccess
    name: AlwaysSuccess
    kind: Action
    parent: 1
    file: tree.xml
    line: 3
    attributes: {_skipIf: 'true'}
  - type: Fallback
    name: Fallback
    kind: Control
    parent: 1
    file: tree.xml
    line: 4
    attributes: {}
  - type: AlwaysFailure
    name: AlwaysFailure
    kind: Action
    parent: 4
    file: tree.xml
    line: 4
    attributes: {}
  - type: Sleep
    name: nap
    kind: Action
    parent: 4
    file: tree.xml
    line: 4
    attributes: {msec: '3600000'}
  - type: ScriptCondition
    name: enough
    kind: Condition
    parent: 0
    file: tree.xml
    line: 5
    attributes: {code: charge > 0.5}
blackboard:
  version: 1
  run: 5ef0405465544b639bd6c2fb6266b546
  entries:
  - {key: charge, value: '0.1', type: float, age: 0.083}
  omitted: 0
paused:
  version: 1
  sequence: 4
  time: 0.115
  ticks: 3
  state: paused
  message: before ScriptCondition 'enough' (tree.xml:5)
  run: 5ef0405465544b639bd6c2fb6266b546
  tree: Main
  running: []
  failure: null
  outcomes: RISKIFII
  reasons: {'5': it always fails}
  breakpoints: [7]
  held_at: 7
failed:
  version: 1
  sequence: 5
  time: 0.115
  ticks: 4
  state: failed
  message: 'tree.xml:5: ScriptCondition ''enough'': "charge > 0.5" is false'
  run: 5ef0405465544b639bd6c2fb6266b546
  tree: Main
  running: []
  failure:
    text: 'tree.xml:5: ScriptCondition ''enough'': "charge > 0.5" is false'
    node: 7
    name: enough
    type: ScriptCondition
    file: tree.xml
    line: 5
    reason: '"charge > 0.5" is false'
    path:
    - {node: 0, reason: ''}
    - {node: 7, reason: '"charge > 0.5" is false'}
    inputs:
    - {port: code, key: charge, value: '0.1'}
  outcomes: FISKIFIF
  reasons: {'0': '', '7': '"charge > 0.5" is false', '5': it always fails}
  breakpoints: []
  held_at: null
sim:
  version: 1
  time: 0.0
  pose: [0.0, 0.0, 0.0]
  speed: 0.0
  battery: 0.52
  objects:
    red: [2.7, 1.1]
    green: [2.9, 0.0]
    blue: [2.7, -1.1]
  holding: null
  delivered: 0
  total: 3
  recharges: 0
  wall_contacts: 0
