"""`bt-mission report`: what failed most, and where the time went. Needs no ROS."""
