# One room with short ways: shelves to the north, wards to the south, and posts between them.
walls: [[0, 0, 5, 0], [5, 0, 5, 3.6], [5, 3.6, 0, 3.6], [0, 3.6, 0, 0]]
start: [1.5, 1.8, 0]
dock: [0.6, 1.8, 3.1416]
places:
  ward_a: [1.7, 0.8, -1.5708]
  ward_b: [3.3, 0.8, -1.5708]
  post_1: [2.0, 1.8, 0]
  post_2: [3.0, 1.8, 0]
  post_3: [4.0, 1.8, 0]
objects:
  medicine: [1.5, 2.9, 1.5708]
  linen: [2.5, 2.9, 1.5708]
  blood: [3.5, 2.9, 1.5708]
