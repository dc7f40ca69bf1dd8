"""An `async def` leaf is RUNNING while it awaits. What it returns goes to its output port."""

from bt_mission import Factory, Failed, sleep


async def brew(seconds: float, leaves: str = "green") -> str:
    """Brew a cup of tea."""
    if seconds <= 0:
        raise Failed("tea takes time")
    try:
        await sleep(seconds)
    finally:
        print("Kettle off")
    return f"Your {leaves} tea is ready"


def register(factory: Factory) -> None:
    factory.register("Brew", brew, outputs="drink")
