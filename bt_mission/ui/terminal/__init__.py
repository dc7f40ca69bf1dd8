"""Missions in a terminal: drawn in place on a screen, and as plain lines in a pipe."""
