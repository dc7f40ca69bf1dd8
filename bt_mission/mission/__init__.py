"""One run of a tree on a robot: waiting for the robot, ticking, and stopping."""
