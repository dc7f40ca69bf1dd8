"""The lease that a mission node keeps, and the process that stops the robot when it lapses."""
