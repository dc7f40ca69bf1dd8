"""The cost of a tick for each node, beside stock py_trees and BehaviorTree.CPP's bindings."""

from benchmarks._contenders import (
    best_seconds,
    bound,
    branching,
    deep,
    ours,
    reactive,
    stock,
)

SHAPES = {
    "wide": branching(1000, 1),
    "bushy": branching(4, 5),
    "50 deep": deep(50),
    "100 deep": deep(100),
    "reactive": reactive(999),
    "ports": branching(1000, 1, "Count"),
}


def main() -> None:
    print("Tick, ns a node    nodes  classes  functions  py_trees  behaviortreepy  vs py_trees")
    for name, shape in SHAPES.items():
        ticks = {"classes": ours(shape), "functions": ours(shape, True), "stock": stock(shape)}
        # behaviortreepy's Python leaves cannot declare ports.
        if name != "ports":
            ticks["bound"] = bound(shape)
        ns = {k: seconds / shape.size() * 1e9 for k, seconds in best_seconds(ticks, 25).items()}
        print(
            f"{name:17} {shape.size():6} {ns['classes']:8.0f} {ns['functions']:10.0f} "
            f"{ns['stock']:9.0f} {ns.get('bound', float('nan')):15.0f}  "
            f"{ns['stock'] / ns['classes']:.1f}x, {ns['stock'] / ns['functions']:.1f}x"
        )


if __name__ == "__main__":
    main()
