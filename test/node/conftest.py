from support.missions import mission, navigation, operator, robot

__all__ = ["mission", "navigation", "operator", "robot"]
