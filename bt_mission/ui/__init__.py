"""What shows a mission from outside its process: the terminal, the panel and the web console."""
