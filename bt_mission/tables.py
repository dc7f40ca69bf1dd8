"""Tables as plain text."""

from collections.abc import Sequence


def table_lines(rows: Sequence[Sequence[object]], numbers: bool = False) -> list[str]:
    """A line for each row, in columns. With `numbers`, all but the first stand to the right."""
    # Imported here, so that `bt-mission --help` does not wait for it.
    from rich.cells import cell_len

    # rich's own Table takes 20 s for a robot's whole list of jobs.
    columns = []
    for index, cells in enumerate(zip(*rows, strict=True)):
        sized = [(text, cell_len(text)) for text in map(str, cells)]
        width = max(size for _, size in sized)
        pad = str.rjust if numbers and index else str.ljust
        columns.append([pad(text, len(text) + width - size) for text, size in sized])
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
