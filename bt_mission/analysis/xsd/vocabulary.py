"""All that a user's trees can name: nodes, enums and other trees."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from bt_mission.engine.errors import NOWHERE
from bt_mission.loading.factory import BaseFactory
from bt_mission.loading.rules import NodeClasses
from bt_mission.loading.substitutes import ModelSubstitute
from bt_mission.parsing.description import Description, Element, NodeModel


class Vocabulary(NamedTuple):
    nodes: NodeClasses
    enums: Collection[str]
    trees: Collection[str]
    tree_models: Mapping[str, NodeModel]


def vocabulary_of(factory: BaseFactory, models: Mapping[str, NodeModel]) -> Vocabulary:
    """With the trees and models in the factory's folders. Of two models the first counts."""
    catalog, found = factory.bt_read_catalog(), Description()
    for file in reversed(catalog.files):
        found.node_models |= file.description.node_models
        found.subtree_models |= file.description.subtree_models
    substitute, nodes = ModelSubstitute(factory, models, found), dict(factory.nodes)
    for name in (*models, *found.node_models):
        if cls := substitute(Element(name, {}, NOWHERE), factory.nodes.get(name)):
            nodes[name] = cls
    enums = factory.bt_blackboard().store.convert.enums
    return Vocabulary(nodes, enums, catalog.owners, found.subtree_models)
