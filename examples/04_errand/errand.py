"""Plain functions for a JSON tree. Returning nothing is SUCCESS."""

from functools import partial

from bt_mission import Factory, Tree


def has_money(tree: Tree) -> bool:
    return tree.blackboard.get("money", 0) > 0


def may_buy_house(tree: Tree) -> bool:
    return tree.blackboard.get("money", 0) >= 100


def is_sleepy(tree: Tree) -> bool:
    return tree.blackboard.get("sleepy", False)


def tell(text: str) -> None:
    print(text)


def register(factory: Factory) -> None:
    factory.register("HasMoney", has_money)
    factory.register("MayBuyHouse", may_buy_house)
    factory.register("Sleepy", is_sleepy)
    factory.register("BuyCar", partial(tell, "Bought a car"))
    factory.register("BuyHouse", partial(tell, "Bought a house"))
    factory.register("Rest", partial(tell, "Resting"))
    factory.register("GoHome", partial(tell, "Going home"))
