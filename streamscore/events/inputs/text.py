"""A text file, read in blocks of whole lines."""

from io import StringIO
from itertools import islice
from typing import TextIO

from streamscore.errors import UserError

BLOCK = 2 << 20
LONGEST_LINE = 64 << 20


class Text:
    def __init__(self, stream: TextIO, name: str) -> None:
        self.name = name
        self._stream = stream
        self._ahead = StringIO(newline="")

    def line(self) -> str:
        """The rest of the current line. Empty at the end of the file."""
        line = self._ahead.readline() or self._stream.readline(LONGEST_LINE)
        if len(line) >= LONGEST_LINE:
            raise UserError(
                f"{self.name} has a line longer than the limit of {LONGEST_LINE >> 20} MB. "
                "Put each event on a line of its own."
            )
        return line

    def lines(self, count: int) -> list[str]:
        return list(islice(iter(self.line, ""), count))

    def block(self) -> str:
        return "".join([self._ahead.read(), self._stream.read(BLOCK), self.line()])

    def put_back(self, lines: str) -> None:
        self._ahead = StringIO(lines + self._ahead.read(), newline="")

    def is_exhausted(self) -> bool:
        line = self.line()
        self.put_back(line)
        return not line
