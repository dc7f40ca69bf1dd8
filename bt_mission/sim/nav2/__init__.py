"""Navigation2's actions and services under their usual names, on a simulated body."""
