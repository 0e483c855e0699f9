"""Progress bars on standard error, shown only on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress

from streamscore.cli.terminal import messages


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int | None], None]]:
    """Yields a function that takes the stage, the steps done, and their total if it is known."""
    columns = (
        progress.TextColumn("{task.description:<9}"),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[count]}"),
        progress.TimeElapsedColumn(),
    )
    hidden = not messages.is_terminal
    with progress.Progress(*columns, console=messages, transient=True, disable=hidden) as bars:
        task = bars.add_task("", total=None, count="")

        def show(stage: str, done: int, total: int | None) -> None:
            count = f"{done:,} rows" if total is None else f"{done:,} of {total:,} keys"
            bars.update(task, description=stage, completed=done, total=total, count=count)

        yield show
