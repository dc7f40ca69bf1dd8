"""`bt-mission check`: a tree's problems, found without running it."""
