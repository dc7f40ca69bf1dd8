"""What works on a tree without a robot. None of it needs ROS."""
