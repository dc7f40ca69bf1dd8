"""What is read from journals: recordings, `why`, `report` and traces. Needs no ROS."""
