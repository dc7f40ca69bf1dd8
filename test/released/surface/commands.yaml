# From each command's --help.
check:
  arguments: TREE [TREE ...]
  options: {-h: flag, --help: flag, --plugin: value, --config: value, --models: value, --set: value}
demo:
  arguments: ''
  options: {-h: flag, --help: flag, --gazebo: flag, --gui: flag, --speed: value, --seed: value, --robots: value,
    --journal: value, --ros-args: value}
draw:
  arguments: TREE
  options:
    -h: flag
    --help: flag
    --format: [text, dot, svg]
    --main-tree: value
    -o: value
    --output: value
    --plugin: value
    --config: value
    --models: value
dry-run:
  arguments: TREE
  options: {-h: flag, --help: flag, --leaf: value, --scenario: value, --ticks: value, --period: value,
    --seed: value, --main-tree: value, --plugin: value, --config: value, --models: value, --set: value}
gui:
  arguments: '[NAMESPACE]'
  options: {-h: flag, --help: flag, --ros-args: value}
node:
  arguments: ''
  options: {-h: flag, --help: flag, --robots: value, --ros-args: value}
nodes:
  arguments: '[NODE ...]'
  options:
    -h: flag
    --help: flag
    --format: [table, xml, markdown]
    -o: value
    --output: value
    --plugin: value
    --config: value
replay:
  arguments: JOURNAL
  options: {-h: flag, --help: flag, --speed: value, --gui: flag, --perfetto: value}
run:
  arguments: TREE
  options: {-h: flag, --help: flag, --config: value, --set: value, --plugin: value, --journal: value,
    --resume: flag, --start-over: flag, --groot-port: value, --groot-host: value, --ros-args: value}
sim:
  arguments: ''
  options: {-h: flag, --help: flag, --gazebo: flag, --gui: flag, --speed: value, --seed: value, --robots: value,
    --ros-args: value}
watch:
  arguments: '[NAMESPACE ...]'
  options: {-h: flag, --help: flag, --ros-args: value}
why:
  arguments: JOURNAL
  options: {-h: flag, --help: flag}
