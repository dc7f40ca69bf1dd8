"""The editor in the browser. The server owns the model: the page sends edits, and only draws."""
