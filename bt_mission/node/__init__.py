"""The mission node: its wiring, its parameters, its commands, and what it publishes."""
