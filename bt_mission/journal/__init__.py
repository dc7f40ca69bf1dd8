"""The run journal: one SQLite file that holds a run's place and its history. Needs no ROS."""
