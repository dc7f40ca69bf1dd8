"""The simulated robot: one set of action servers on built-in physics or on Gazebo."""
