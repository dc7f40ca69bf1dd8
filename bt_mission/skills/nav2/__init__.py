"""Navigation2's leaves, under its own names and with the ports of Humble, Jazzy and Kilted."""
