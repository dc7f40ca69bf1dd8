"""From a file's description to a tree, and the factory."""
