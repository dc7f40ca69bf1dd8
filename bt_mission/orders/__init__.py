"""A master control's orders inside the mission node: their rules, their job, and its leaves."""
