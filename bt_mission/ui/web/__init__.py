"""`bt-mission web`: the console in the browser, and the HTTP API."""
