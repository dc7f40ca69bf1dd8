"""Functions, coroutines and py_trees behaviours as leaves."""
