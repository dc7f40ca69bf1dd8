"""Set-up for machines without ROS. Uses the standard library only, and relative imports.

`./run` imports this package on its own, before any dependency is installed.
"""
