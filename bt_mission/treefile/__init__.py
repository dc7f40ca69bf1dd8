"""Tree files as they are written: their text, and an immutable document of each."""
