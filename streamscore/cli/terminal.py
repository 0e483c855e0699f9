"""Terminal output in which users' text stays text."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

results = Console(markup=False, emoji=False, highlight=False)
messages = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)


def printable(text: str) -> str:
    r"""Spell out the characters that a terminal would obey.

    >>> printable("red\x1b[31m")
    'red\\x1b[31m'
    """
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], *, left: int = 1, title: str = ""
) -> Table:
    """A table whose first `left` columns are words and whose other columns are figures."""
    drawn = Table(box=box.SIMPLE_HEAD, title=Text(printable(title)) or None, title_justify="left")
    for position, heading in enumerate(headings):
        drawn.add_column(
            Text(printable(heading)),
            justify="left" if position < left else "right",
            overflow="fold",
        )
    for row in rows:
        drawn.add_row(*(Text(printable(str(cell))) for cell in row))
    return drawn
