"""The configuration: every section of its file, YAML with its lines, and the one validator.

`sections.py` lists the sections.
"""
