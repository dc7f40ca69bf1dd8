"""`bt-mission demo`: a simulator in a child process, and the default mission in this one."""
