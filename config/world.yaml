# The room of both simulators, in metres and radians in the frame `map`. A pose is [x, y, yaw].
walls:  # each [x1, y1, x2, y2]
  - [-1.5, -2.0, 3.5, -2.0]
  - [3.5, -2.0, 3.5, 2.0]
  - [3.5, 2.0, -1.5, 2.0]
  - [-1.5, 2.0, -1.5, -2.0]
  - [1.4, -0.6, 1.4, 0.6]
objects:  # cubes, to be approached along their yaw
  red: [2.7, 1.1, 0.4]
  green: [2.9, 0.0, 0.0]
  blue: [2.7, -1.1, -0.4]
start: [0.0, 0.0, 0.0]
places_from: mission.yaml  # the dock and the drop-off place
