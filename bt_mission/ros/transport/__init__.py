"""Long-lived ROS clients, which outlast the leaves and missions that use them. Needs rclpy."""
