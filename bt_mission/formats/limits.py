"""How large a tree may be. docs/trees.md states these figures."""

MAX_BYTES = 16 * 2**20
MAX_INCLUDES = 1000
MAX_INCLUDE_DEPTH = 32
MAX_NODES = 150_000
MAX_ATTRIBUTES = 450_000
MAX_ATTRIBUTES_OF_A_NODE = 1000
MAX_VALUE_LENGTH = 65_536
# A halt takes up to four Python frames a level, and Python allows 1,000.
MAX_DEPTH = 200
MAX_PROBLEMS = 200
