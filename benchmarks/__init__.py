"""Benchmarks, run by `./run bench`. They drive the product with the tests' own helpers."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))
