from support.missions import mission, robot

__all__ = ["mission", "robot"]
