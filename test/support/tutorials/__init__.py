"""Follows a tutorial as its reader would. `pages.py` says how to write one."""
