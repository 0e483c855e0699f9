"""How to read a text file where it is ambiguous."""

from typing import Literal

from streamscore.config.section import Section
from streamscore.errors import UserError


class FilesConfig(Section, frozen=True):
    encoding: str = "utf-8"
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    time_format: str | None = None
    """A `strptime` format, for times that are neither ISO 8601 nor counted from the epoch."""
    missing: tuple[str, ...] = ()
    """Further words that stand for an absent value."""

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except LookupError:
            raise UserError(
                f"`{self.encoding}` is not a known encoding; try utf-8, utf-16 or cp1252"
            ) from None
        mark = self.separator
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
            raise UserError('`separator` must be one ASCII character, such as ";" or "\\t"')
