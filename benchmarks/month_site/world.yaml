# One room with short ways: shelves to the north, wards to the south, and posts to the east.
walls: [[0, 0, 5.6, 0], [5.6, 0, 5.6, 3.6], [5.6, 3.6, 0, 3.6], [0, 3.6, 0, 0]]
start: [1.5, 1.8, 0]
dock: [0.6, 1.8, 3.1416]
places:
  ward_a: [1.7, 0.8, -1.5708]
  ward_b: [3.3, 0.8, -1.5708]
  post_1: [4.9, 0.9, 1.5708]
  post_2: [4.9, 1.8, 1.5708]
  post_3: [4.9, 2.7, 1.5708]
objects:
  medicine: [1.5, 2.9, 1.5708]
  linen: [2.5, 2.9, 1.5708]
  blood: [3.5, 2.9, 1.5708]
