"""The `bt-mission` command."""
