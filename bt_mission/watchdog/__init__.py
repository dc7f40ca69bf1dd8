"""The process that stops the robot when its mission node dies or goes silent."""
