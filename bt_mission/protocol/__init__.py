"""What a mission tells its viewers: one definition for the writer and every reader."""
