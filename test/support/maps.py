"""Small Navigation2 maps."""

import json

import numpy as np
from PIL import Image


def office(door=1.0):
    """Two rooms, from (-2, -2) to (4, 2). The wall between them has its door at (1, -1)."""
    pixels = np.full((80, 120), 254, np.uint8)
    pixels[:, 60:62] = 0
    cells = round(door / 0.05)
    pixels[60 - cells // 2 :, 60:62][:cells] = 254
    return pixels


def write_map(folder, pixels, **changed):
    """The YAML file's path. The keys are those that map_saver writes."""
    keys = {"image": "office.pgm", "resolution": 0.05, "origin": [-2, -2, 0], "negate": 0}
    keys |= {"occupied_thresh": 0.65, "free_thresh": 0.196, **changed}
    if pixels is not None:
        Image.fromarray(pixels).save(folder / keys["image"])
    path = folder / "office.yaml"
    path.write_text("".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items()))
    return path
