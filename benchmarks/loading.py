"""Loading a tree from XML, and how time and memory grow with its size."""

import gc
import tempfile
import time
import tracemalloc
from pathlib import Path

from py_trees.parsers.behaviour_tree_xml import parse_behaviour_tree_xml

from benchmarks._contenders import (
    StockXmlStep,
    best_seconds,
    bound_factory,
    branching,
    our_factory,
)


def compare(file: Path) -> None:
    shape = branching(4, 5)
    file.write_text(shape.xml())
    factory, theirs = our_factory(), bound_factory()
    loads = {
        "bt_mission": lambda: factory.create_tree_from_file(file),
        "py_trees": lambda: parse_behaviour_tree_xml(
            str(file), node_registry={"Step": StockXmlStep}
        ),
        "behaviortreepy": lambda: theirs.create_tree_from_file(str(file)),
    }
    seconds = best_seconds(loads, rounds=7, span=0.1)
    times = ", ".join(f"{name} {each * 1e3:.1f} ms" for name, each in seconds.items())
    print(f"Load {shape.size()} nodes: {times}; {seconds['py_trees'] / seconds['bt_mission']:.1f}x")


def scale(file: Path) -> None:
    print("  nodes  load, us a node  tick, ns a node  bytes a node")
    for levels in (3, 4, 5):
        shape = branching(10, levels)
        file.write_text(shape.xml())
        factory, size, load = our_factory(), shape.size(), float("inf")
        for _ in range(3):
            tree = None
            gc.collect()
            began = time.thread_time()
            tree = factory.create_tree_from_file(file)
            load = min(load, time.thread_time() - began)
        tick = best_seconds({"tick": tree.tick}, rounds=10)["tick"]
        tracemalloc.start()
        tree = factory.create_tree_from_file(file)
        gc.collect()
        memory = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        print(f"{size:7} {load / size * 1e6:16.1f} {tick / size * 1e9:16.0f} {memory / size:13.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        compare(Path(folder, "tree.xml"))
        scale(Path(folder, "tree.xml"))
