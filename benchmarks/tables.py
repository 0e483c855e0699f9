"""Results as Markdown."""

from collections.abc import Iterable, Sequence


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it has been measured."""
    print(f"\n{title}\n")
    _print_row(headings)
    _print_row(["---"] * len(headings))
    for row in rows:
        _print_row(row)


def _print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
