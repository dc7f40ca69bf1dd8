"""What shows a mission from outside its process."""
