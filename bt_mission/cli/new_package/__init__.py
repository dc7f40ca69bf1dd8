"""`bt-mission new`: the files of a new package, and the rules for its name."""
