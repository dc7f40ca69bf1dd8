from support.missions import mission, operator, robot

__all__ = ["mission", "operator", "robot"]
