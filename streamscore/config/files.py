"""How to read a text file where it is ambiguous."""

from typing import Literal, Self

from msgspec.structs import replace

from streamscore.config.section import Section
from streamscore.errors import UserError


class FilesConfig(Section, frozen=True):
    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    time_format: str | None = None
    """A `strptime` format, for times that are neither ISO 8601 nor counted from the epoch."""
    missing: tuple[str, ...] = ()
    """Further words that stand for an absent value."""

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise UserError(
                f"`{self.encoding}` is not a known encoding; try utf-8, utf-16 or cp1252"
            ) from None
        mark = self.separator
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
            raise UserError('`separator` must be one ASCII character, such as ";" or "\\t"')

    def spelled_as(self, trained: Self) -> Self:
        """Where a spelling is not set, take training's: without it a value could be misread.

        A wrong encoding or separator shows itself, so those stay each file's own.
        """
        return replace(
            self,
            decimal=self.decimal or trained.decimal,
            time_format=self.time_format or trained.time_format,
            missing=self.missing or trained.missing,
        )
