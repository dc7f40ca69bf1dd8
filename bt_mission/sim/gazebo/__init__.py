"""The simulated robot on Gazebo's physics."""
