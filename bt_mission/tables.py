"""Tables as plain text."""

import io
import sys
from collections.abc import Sequence


def table_lines(rows: Sequence[Sequence[object]], numbers: bool = False) -> list[str]:
    """A line for each row, in columns. With `numbers`, all but the first stand to the right."""
    # Imported here, so that `bt-mission --help` does not wait for it.
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    table.add_column()
    for _ in rows[0][1:]:
        table.add_column(justify="right" if numbers else "left")
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    console = Console(file=io.StringIO(), width=sys.maxsize)
    lines = console.render_lines(table, pad=False)
    return ["".join(segment.text for segment in line).rstrip() for line in lines]
