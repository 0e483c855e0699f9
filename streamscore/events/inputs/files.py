"""Paths, globs and standard input: which files they mean, and what each one holds."""

import glob
import gzip
import json
import os
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from io import BufferedReader, TextIOWrapper
from pathlib import Path
from typing import Any

import pyarrow as pa

from streamscore.config.files import FilesConfig
from streamscore.errors import UserError
from streamscore.events.inputs.delimited import delimited_pieces
from streamscore.events.inputs.documents import json_array_pieces, json_line_pieces
from streamscore.events.inputs.header import LINES_SEARCHED
from streamscore.events.inputs.piece import Origin, Piece
from streamscore.events.inputs.text import Text

STANDARD_INPUT = "-"

_UNSUPPORTED = {
    b"PK\x03\x04": "a workbook or a zip archive. Save it as CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "an Excel workbook. Save it as CSV",
    b"\x28\xb5\x2f\xfd": "compressed with zstd. Pipe it in: zstd -dc FILE | streamscore ... -",
    b"\xfd7zX": "compressed with xz. Pipe it in: xz -dc FILE | streamscore ... -",
    b"Obj\x01": "an Avro container. Pipe it in: fastavro FILE | streamscore ... -",
    b"BZh9": "compressed with bzip2. Pipe it in: bzip2 -dc FILE | streamscore ... -",
}
_JSON_LINE = re.compile(r'\s*\{\s*["}]')
_JSON_ARRAY = re.compile(r"\s*\[\s*[{\]]")
_INDENTED_OBJECT = re.compile(r"\s*\{\s*[\r\n]")


def file_pieces(
    pattern: str, files: FilesConfig, paths: Sequence[str], only: Sequence[str] | None
) -> Iterator[Piece]:
    names = [pattern] if pattern == STANDARD_INPUT else _matches(pattern)
    for name in names:
        shown = "standard input" if name == STANDARD_INPUT else name
        try:
            with _opened(name) as stream:
                origin = Origin(shown, os.fstat(stream.fileno()), alone=len(names) == 1)
                yield from _pieces(stream, origin, files, paths, only)
        except UnicodeError:
            raise UserError(
                f"{shown} is not {files.encoding or 'utf-8'} text. Name its encoding in the "
                "config, such as `files: {encoding: cp1252}` for a file from Windows."
            ) from None
        except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
            reason = getattr(error, "strerror", None) or error
            raise UserError(f"{shown} can't be read: {reason}") from None


def _matches(pattern: str) -> list[str]:
    path = Path(pattern).expanduser()
    if path.is_dir():
        found = [entry for entry in path.rglob("*") if not _is_bookkeeping(entry.relative_to(path))]
    elif path.exists():
        return [str(path)]
    else:
        found = list(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if names := sorted(str(entry) for entry in found if entry.is_file()):
        return names
    raise UserError(f"There is no file {'in' if path.is_dir() else 'named'} {pattern}.")


def _is_bookkeeping(path: Path) -> bool:
    """As in a data lake's folder: `_SUCCESS`, `_delta_log/0.json`, `.part-0.crc`."""
    return any(part[0] in "._" for part in path.parts)


def _opened(name: str) -> BufferedReader:
    if name == STANDARD_INPUT:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return Path(name).open("rb")


def _pieces(
    stream: Any,
    origin: Origin,
    files: FilesConfig,
    paths: Sequence[str],
    only: Sequence[str] | None,
) -> Iterator[Piece]:
    if stream.peek(2).startswith(b"\x1f\x8b"):
        stream = gzip.GzipFile(fileobj=stream)
    signature = stream.peek(4)[:4]
    if signature in _UNSUPPORTED:
        raise UserError(f"{origin.name} is {_UNSUPPORTED[signature]}.")
    if signature == b"PAR1":
        from streamscore.events.inputs.parquet import parquet_pieces

        return parquet_pieces(stream, origin, only)
    encoding = files.encoding or json.detect_encoding(signature)  # UTF-8, UTF-16 or UTF-32
    text = Text(TextIOWrapper(stream, encoding, newline=""), origin.name)
    return _text_pieces(text, origin, files, paths)


def _text_pieces(
    text: Text, origin: Origin, files: FilesConfig, paths: Sequence[str]
) -> Iterator[Piece]:
    lines = text.lines(LINES_SEARCHED)
    head = "".join(lines).removeprefix("\N{BYTE ORDER MARK}")
    text.put_back(head)
    if not head.strip() and len(lines) < LINES_SEARCHED:
        raise UserError(f"{origin.name} is empty.")
    if _JSON_ARRAY.match(head):
        return json_array_pieces(text, origin)
    if _INDENTED_OBJECT.match(head):
        raise UserError(
            f"{origin.name} is indented JSON. Put each event on a line of its own, "
            "for example with `jq -c .`, or `jq -c '.events[]'` for a list inside it."
        )
    objects = sum(bool(_JSON_LINE.match(line)) for line in lines)
    if _JSON_LINE.match(head) or objects * 2 > len(lines):
        return json_line_pieces(text, origin)
    return delimited_pieces(text, origin, files, paths)
