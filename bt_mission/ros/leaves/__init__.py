"""Leaves that reach actions, services and topics. Importable without ROS."""
