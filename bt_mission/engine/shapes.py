"""Which of py_trees' kinds a node is drawn as.

py_trees' displays choose a symbol by `isinstance`, and draw what they do not know as a leaf. Our
nodes inherit none of its composites' code. They pass that test as virtual subclasses of the kind
that they name in `bt_shape`, which costs a tick nothing.
"""

from typing import Any

from py_trees import composites, decorators
from py_trees.behaviour import Behaviour

LEAF: type = Behaviour
SEQUENCE: type = composites.Sequence
SELECTOR: type = composites.Selector
PARALLEL: type = composites.Parallel
DECORATOR: type = decorators.Decorator


def _admitting(shape: type) -> type:
    """An abstract class asks its subclasses, too. `register` would hold for a node's heirs."""

    def admits(_: type, other: type) -> Any:
        return getattr(other, "bt_shape", None) is shape or NotImplemented

    return type(f"DrawnAs{shape.__name__}", (shape,), {"__subclasshook__": classmethod(admits)})


# Kept here, since a class knows its subclasses only weakly.
_ADMITTING = [_admitting(shape) for shape in (SEQUENCE, SELECTOR, PARALLEL, DECORATOR)]
