"""What a mission node offers to viewers in other processes."""
