"""Where output goes: a file that appears whole or not at all, or standard output."""

import gzip
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, cast

from streamscore.errors import UserError


@contextmanager
def open_target(path: Path | None) -> Iterator[IO[bytes]]:
    try:
        with _atomically(path) if path else nullcontext(sys.stdout.buffer) as sink:
            if path and path.suffix.lower() == ".gz":
                with gzip.GzipFile("", "wb", compresslevel=3, fileobj=sink, mtime=0) as compressed:
                    yield cast(IO[bytes], compressed)
            else:
                yield sink
    except BrokenPipeError:
        raise
    except OSError as error:
        name = path or "Standard output"
        raise UserError(f"{name} can't be written: {error.strerror or error}") from None


@contextmanager
def _atomically(path: Path) -> Iterator[IO[bytes]]:
    if path.exists() and not path.is_file():  # a pipe or a device can't be replaced
        with path.open("wb") as sink:
            yield sink
        return
    path = path.resolve()
    partial = path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.partial")
    try:
        with partial.open("xb") as sink:
            if path.exists():
                shutil.copymode(path, partial)
            yield sink
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
