r"""In a table, GitHub needs `\|` for a bar even in code. MkDocs would show that backslash."""

import re


def on_page_content(html: str, **_: object) -> str:
    return re.sub(r"<td\b.*?</td>", lambda cell: cell[0].replace(r"\|", "|"), html)
