"""From documents to a tree, and the factory."""
