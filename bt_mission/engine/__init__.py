"""Node life cycle, ports, blackboard, clock and tree. Depends on py_trees alone."""
