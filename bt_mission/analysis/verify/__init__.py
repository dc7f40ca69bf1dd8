"""`bt-mission verify`: every way in which a mission can go, on the engine that runs it."""
