from support.missions import mission, navigation, operator, robot
from support.serving import serving

__all__ = ["mission", "navigation", "operator", "robot", "serving"]
