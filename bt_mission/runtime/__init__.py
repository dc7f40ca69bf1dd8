"""What runs inside the mission's process."""
