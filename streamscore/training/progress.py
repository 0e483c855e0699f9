"""How training says how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with the stage, the steps done, and the steps in all if that is known."""


def silently(stage: str, done: int, total: int | None) -> None:
    pass
