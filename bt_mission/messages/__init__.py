"""ROS's types, names and messages, from plain values. Needs no rclpy."""
