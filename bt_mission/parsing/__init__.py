"""XML, JSON and YAML with source lines, and their validation."""
