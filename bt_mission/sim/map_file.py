"""Reads a Navigation2 map: its YAML file and its image, by the rules of nav2_map_server."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from PIL import Image, UnidentifiedImageError

from bt_mission.config.schema import Anything, Choice, Item, Number, Numbers, Record
from bt_mission.sim.occupancy import CELL, FREE, OCCUPIED, UNKNOWN, Cells, OccupancyMap, resampled
from bt_mission.treefile.files import similar_file

# For the image's pixels, and for the cells of 5 cm that they become.
_MOST_CELLS = 25_000_000
_FORMATS = ("PPM", "PNG", "BMP", "JPEG", "TIFF")  # Pillow's PPM includes PGM.
_MODES = Choice(("trinary", "scale", "raw"))
_NEGATE = Choice((0, 1, False, True))
_Fraction = Annotated[float, Number(least=0, most=1)]


@dataclass(frozen=True)
class _MapFile:
    """The keys that the map server reads. Like it, we ignore any other."""

    image: str
    resolution: Annotated[float, Number(least=0.001, most=10)]
    origin: Annotated[tuple[float, ...], Numbers(("x", "y", "yaw"))]
    negate: Annotated[int, _NEGATE]
    occupied_thresh: _Fraction
    free_thresh: _Fraction
    mode: Annotated[object, Anything()] = "trinary"


def read_map(file: Item, folder: Path) -> OccupancyMap:
    """The map that a YAML file in this folder describes. Raises ConfigError."""
    keys: _MapFile = Record(_MapFile).read_known(file)
    mode = _MODES.read(Item(str(keys.mode).lower(), "'mode'", file["mode"].source))
    x, y, yaw = keys.origin
    if abs(yaw) > 0.001:
        raise file["origin"].error(
            f"the origin's yaw is {yaw:g}. Navigation2's costmaps and AMCL ignore it, and RViz "
            "does not, so it is unclear where the places lie. Write 0, or turn the image"
        )
    if max(abs(x), abs(y)) > 1e7:
        raise file["origin"].misfit("within 10,000 km")
    if mode != "raw" and keys.free_thresh >= keys.occupied_thresh:
        raise file["free_thresh"].error("'free_thresh' must be below 'occupied_thresh'")
    path = folder / os.path.expanduser(keys.image)
    try:
        shades, is_opaque = _read_image(path, keys.resolution)
    except FileNotFoundError:
        raise file["image"].error(f"there is no image '{path}'.{similar_file(path)}") from None
    except UnidentifiedImageError:
        raise file["image"].error(f"'{path}' is no PGM, PNG, BMP, JPEG or TIFF image") from None
    except (OSError, ValueError, SyntaxError) as error:  # Pillow's, for a damaged file
        raise file["image"].error(f"the image '{path}' cannot be used: {error}") from None
    cells = _meanings(keys, mode)[shades]
    if is_opaque is not None and mode != "raw":
        cells[~is_opaque] = UNKNOWN
    # An image begins at the top, and a map at the bottom.
    return OccupancyMap(resampled(cells[::-1], CELL / keys.resolution), (x, y))


def _read_image(path: Path, resolution: float) -> tuple[Cells, "np.ndarray | None"]:
    """Each pixel's shade from 0 to 255, and whether it is opaque if any may not be."""
    limit = f"a map may have {_MOST_CELLS:,} pixels, and cover {_MOST_CELLS * CELL**2:,.0f} m²"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # Our limit is lower.
            image = Image.open(path, formats=_FORMATS)
    except Image.DecompressionBombError:
        raise ValueError(f"{limit}. Crop it") from None
    with image:
        width, height = image.size
        if width * height * max(1.0, resolution / CELL) ** 2 > _MOST_CELLS:
            raise ValueError(
                f"it has {width} by {height} pixels of {resolution:g} m, but {limit}. Crop it"
            )
        if image.mode.startswith("I"):  # 16 bits, which `convert` would clip and not scale
            return (np.asarray(image) >> 8).astype(np.uint8), None
        if "A" in image.mode or "transparency" in image.info:
            shades, alpha = image.convert("RGBA").convert("LA").split()
            return np.asarray(shades), np.asarray(alpha) == 255
        return np.asarray(image.convert("L")), None


def _meanings(keys: _MapFile, mode: str) -> Cells:
    """What each of the 256 shades means. As in a costmap, only full occupancy is a wall."""
    shades = np.arange(256)
    if mode == "raw":
        cases = [shades < 100, shades == 100]
    else:
        occupancy = shades / 255 if keys.negate else 1 - shades / 255
        is_occupied = occupancy >= keys.occupied_thresh
        cases = [~is_occupied if mode == "scale" else occupancy <= keys.free_thresh, is_occupied]
    return np.select(cases, [FREE, OCCUPIED], UNKNOWN).astype(np.uint8)
