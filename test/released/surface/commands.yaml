# From each command's --help.
answer:
  arguments: ID CHOICE
  options: {--node: value, --robot: value, --ros-args: value}
cancel:
  arguments: ID
  options: {--robot: value, --ros-args: value}
check:
  arguments: TREE [TREE ...]
  options:
    --format: [text, json]
    --write-models: value
    --main-tree: value
    --plugin: value
    --config: value
    --trees: value
    --models: value
    --set: value
demo:
  arguments: '[TREE]'
  options: {--plugin: value, --config: value, --trees: value, --main-tree: value, --set: value, --gazebo: flag,
    --gui: flag, --speed: value, --world: value, --seed: value, --robots: value, --journal: value, --web: value,
    --ros-args: value}
draw:
  arguments: TREE
  options:
    --format: [text, dot, svg]
    --main-tree: value
    -o: value
    --plugin: value
    --config: value
    --trees: value
    --models: value
dry-run:
  arguments: TREE
  options: {--leaf: value, --scenario: value, --ticks: value, --period: value, --seed: value, --main-tree: value,
    --plugin: value, --config: value, --trees: value, --models: value, --set: value}
gui:
  arguments: '[NAMESPACE]'
  options: {--ros-args: value}
jobs:
  arguments: ''
  options: {--json: flag, --all: flag, --robot: value, --ros-args: value}
new:
  arguments: NAME
  options: {}
node:
  arguments: ''
  options: {--robots: value, --trees: value, --ros-args: value}
nodes:
  arguments: '[NODE ...]'
  options:
    --format: [table, xml, markdown]
    -o: value
    --plugin: value
    --config: value
replay:
  arguments: JOURNAL
  options: {--speed: value, --gui: flag, --perfetto: value}
report:
  arguments: PATH [PATH ...]
  options: {--since: value, --csv: flag}
run:
  arguments: TREE
  options: {--set: value, --journal: value, --resume: flag, --start-over: flag, --persist: flag, --main-tree: value,
    --config: value, --plugin: value, --groot-port: value, --groot-host: value, --trees: value, --ros-args: value}
schema:
  arguments: '[{tree,config,scenario,rules,world,all}]'
  options: {-o: value, --plugin: value, --config: value, --trees: value, --models: value}
serve:
  arguments: --state DIR MISSIONS [MISSIONS ...]
  options: {--state: value, --config: value, --plugin: value, --groot-port: value, --groot-host: value,
    --trees: value, --ros-args: value}
sim:
  arguments: ''
  options: {--gazebo: flag, --gui: flag, --speed: value, --world: value, --seed: value, --robots: value,
    --ros-args: value}
submit:
  arguments: MISSION [KEY=VALUE ...]
  options: {--id: value, --priority: value, --preempt: flag, --at: value, --every: value, --wait: flag,
    --robot: value, --ros-args: value}
verify:
  arguments: TREE
  options: {--rules: value, --json: flag, --counterexamples: value, --pauses: flag, --restarts: flag,
    --max-states: value, --max-seconds: value, --max-memory: value, --main-tree: value, --plugin: value,
    --config: value, --trees: value, --models: value, --set: value}
watch:
  arguments: '[NAMESPACE ...]'
  options: {--ros-args: value}
watchdog:
  arguments: ''
  options: {--robot: value, --config: value, --ros-args: value}
web:
  arguments: ''
  options: {--port: value, --host: value, --allow-host: value, --state: value, --ros-args: value}
why:
  arguments: JOURNAL
  options: {}
