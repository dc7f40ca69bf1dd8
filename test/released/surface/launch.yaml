# An argument without choices takes any text.
mission.launch.py:
  tree: {default: ''}
  main_tree: {default: ''}
  config: {default: ''}
  sim:
    default: builtin
    choices: [builtin, gazebo, none]
  world: {default: ''}
  namespace: {default: ''}
  rqt:
    default: 'false'
    choices: ['true', 'false']
  autostart:
    default: 'true'
    choices: ['true', 'false']
  use_sim_time:
    default: auto
    choices: [auto, 'true', 'false']
  plugin: {default: ''}
  journal: {default: ''}
  resume:
    default: 'false'
    choices: ['true', 'false']
  start_over:
    default: 'false'
    choices: ['true', 'false']
  inputs: {default: ''}
  missions: {default: ''}
  state: {default: ''}
  watchdog:
    default: auto
    choices: [auto, 'true', 'false']
  web_port: {default: ''}
fleet.launch.py:
  robots: {default: '3'}
  processes: {default: '1'}
  tree: {default: ''}
  main_tree: {default: ''}
  config: {default: ''}
  sim:
    default: builtin
    choices: [builtin, gazebo, none]
  world: {default: ''}
  namespace: {default: ''}
  rqt:
    default: 'false'
    choices: ['true', 'false']
  autostart:
    default: 'true'
    choices: ['true', 'false']
  use_sim_time:
    default: auto
    choices: [auto, 'true', 'false']
  plugin: {default: ''}
  journal: {default: ''}
  resume:
    default: 'false'
    choices: ['true', 'false']
  start_over:
    default: 'false'
    choices: ['true', 'false']
  inputs: {default: ''}
  missions: {default: ''}
  state: {default: ''}
  watchdog:
    default: auto
    choices: [auto, 'true', 'false']
  web_port: {default: ''}
