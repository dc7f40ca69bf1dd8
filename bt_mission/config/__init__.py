"""The configuration: YAML with its lines, the one validator, and the sections."""
