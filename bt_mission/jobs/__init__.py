"""The job queue and its file. Needs no ROS."""
