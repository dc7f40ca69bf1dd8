"""How large a tree may be. docs/reference/trees.md states these figures."""

MAX_BYTES = 8 * 2**20
MAX_INCLUDES = 1000
MAX_INCLUDE_DEPTH = 32
MAX_NODES = 120_000
MAX_ATTRIBUTES = 360_000
MAX_ATTRIBUTES_OF_A_NODE = 1000
MAX_VALUE_LENGTH = 65_536
# A halt takes up to four Python frames a level, and Python allows 1,000.
MAX_DEPTH = 200
MAX_JSON_SEPARATORS = 1_000_000
MAX_PROBLEMS = 200
