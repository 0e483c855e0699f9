"""Finding the key that a setting names."""

from collections.abc import Sequence
from difflib import get_close_matches

from streamscore.errors import UserError
from streamscore.events.values import as_text


def find_key(name: str | int, names: Sequence[str], setting: str) -> list[int]:
    """The places of a key's name. A misspelt one is an error, since it would do nothing."""
    wanted = as_text(name) or ""
    if places := [place for place, known in enumerate(names) if known == wanted]:
        return places
    close = get_close_matches(wanted, names, n=1)
    raise UserError(
        f"`{setting}` names the key `{name}`, of which the history has no rows, or too few. "
        + (f"Did you mean `{close[0]}`?" if close else "Correct or remove it.")
    )
