from support.missions import navigation, robot

__all__ = ["navigation", "robot"]
