"""Views of a mission."""
