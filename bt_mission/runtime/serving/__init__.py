"""`bt-mission serve`: a mission node that takes jobs from a queue."""
