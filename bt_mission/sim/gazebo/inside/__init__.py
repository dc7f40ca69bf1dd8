"""Programs for Gazebo's own Python, which has neither ROS nor the rest of this package."""
