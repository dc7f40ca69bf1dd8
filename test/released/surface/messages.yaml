# Samples of mission/status in four states, mission/tree, mission/blackboard and sim/state.
# Then the reply to each command, and mission/jobs.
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
  suspended: []
  earlier_round: []
  job: ''
  questions: []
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
submit:
  request: '1'
  ok: true
  job:
    id: a
    mission: Go
    state: queued
    priority: 1
    inputs: {to: lab}
    outputs: {}
    reason: ''
    preempt: true
    at: 4102444800.0
    every: 60.0
    submitted: 1798745970.3352766
    started: null
    ended: null
    questions: []
    journal: ''
get:
  request: '2'
  ok: true
  job: {id: a, state: queued}
list:
  request: '3'
  ok: true
  jobs:
  - {id: a}
  after: null
missions:
  request: '4'
  ok: true
  missions:
  - name: Go
    inputs:
    - {name: to, type: any, required: true, default: null, description: Where to.}
    outputs: []
  places: [lab]
  poses:
    lab: [1.0, 2.0, 0.0, '']
answer: {request: '5', ok: false, error: '''a'' is not running, so it has no open question'}
event: {request: '6', ok: false, error: no mission is running}
cancel:
  request: '7'
  ok: true
  job: {id: a, state: cancelled}
jobs:
  counts: {cancelled: 0, failed: 0, queued: 1, running: 0, succeeded: 0, suspended: 0}
  jobs:
  - {id: a}
  held: ''
  problems: []
  library: 1
