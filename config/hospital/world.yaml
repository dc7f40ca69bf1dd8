# A corridor with three rooms on each side. Metres and radians; a pose is [x, y, yaw].
walls:  # each [x1, y1, x2, y2]
  # Outside
  - [0.0, -2.8, 7.2, -2.8]
  - [7.2, -2.8, 7.2, 2.8]
  - [7.2, 2.8, 0.0, 2.8]
  - [0.0, 2.8, 0.0, -2.8]
  # Between the rooms
  - [2.4, 0.8, 2.4, 2.8]
  - [4.8, 0.8, 4.8, 2.8]
  - [2.4, -0.8, 2.4, -2.8]
  - [4.8, -0.8, 4.8, -2.8]
  # Along the corridor; the gaps are doors
  - [0.0, 0.8, 0.6, 0.8]
  - [1.8, 0.8, 3.0, 0.8]
  - [4.2, 0.8, 5.4, 0.8]
  - [6.6, 0.8, 7.2, 0.8]
  - [0.0, -0.8, 0.6, -0.8]
  - [1.8, -0.8, 3.0, -0.8]
  - [4.2, -0.8, 5.4, -0.8]
  - [6.6, -0.8, 7.2, -0.8]
start: [1.2, 0.0, 0.0]
places_from: robot.yaml  # the rooms and the dock
objects:
  medicine: [6.4, 2.2, 1.5708]  # in the pharmacy
  linen: [1.6, -2.2, -1.5708]  # in the laundry
  blood: [4.0, -2.2, -1.5708]  # in the lab
