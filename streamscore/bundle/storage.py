"""A bundle as three files: a JSON manifest, plain arrays, and their checksums."""

import hashlib
import os
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from streamscore.bundle.bundle import Bundle, Manifest
from streamscore.bundle.routes import Routes
from streamscore.bundle.statistics import Clusters, Recent, Statistics
from streamscore.errors import UserError
from streamscore.model.stack import ModelStack

FORMAT = 1
_MANIFEST, _ARRAYS, _CHECKSUMS = "manifest.json", "arrays.npz", "SHA256SUMS"
_TABLES = {"routes": Routes, "statistics": Statistics, "clusters": Clusters, "recent": Recent}


class _Header(msgspec.Struct):
    format: int


def write_bundle(bundle: Bundle, place: Path) -> None:
    place.mkdir()
    manifest = msgspec.json.encode({"format": FORMAT, **msgspec.structs.asdict(bundle.manifest)})
    write_durably(place / _MANIFEST, msgspec.json.format(manifest))
    parts = {part: getattr(bundle, part)._asdict() for part in _TABLES}
    parts["models"] = bundle.models.arrays()
    arrays = {f"{part}.{name}": array for part in parts for name, array in parts[part].items()}
    with (place / _ARRAYS).open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
        file.flush()
        os.fsync(file.fileno())
    write_durably(place / _CHECKSUMS, _checksums(place))


def write_durably(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def read_bundle(place: Path) -> Bundle:
    manifest = read_manifest(place)
    try:
        if _checksums(place) != (place / _CHECKSUMS).read_bytes():
            raise _damaged(place, "its files don't match their checksums")
        parts = _read_arrays(place)
        tables = {part: table(**parts[part]) for part, table in _TABLES.items()}
        return Bundle(manifest, ModelStack.from_arrays(parts["models"]), **tables)
    except OSError as error:
        raise _unreadable(place, error) from None


def read_manifest(place: Path) -> Manifest:
    """The manifest alone, unverified: enough for a listing."""
    try:
        text = (place / _MANIFEST).read_bytes()
        # The format comes first, since a later one may change everything else.
        if (found := msgspec.json.decode(text, type=_Header).format) > FORMAT:
            raise UserError(
                f"{place} has bundle format {found}, which is newer than the format {FORMAT} "
                "that this streamscore reads. Upgrade streamscore, or train again with this one."
            )
        return msgspec.json.decode(text, type=Manifest)
    except OSError as error:
        raise _unreadable(place, error) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _damaged(place, f"{_MANIFEST}: {error}") from None


def _read_arrays(place: Path) -> dict[str, dict[str, NDArray[Any]]]:
    parts: dict[str, dict[str, NDArray[Any]]] = {}
    with np.load(place / _ARRAYS, allow_pickle=False) as arrays:
        for full_name, array in arrays.items():
            part, name = full_name.split(".", 1)
            parts.setdefault(part, {})[name] = array
    return parts


def _checksums(place: Path) -> bytes:
    """In the form that `sha256sum --check` reads."""
    lines = []
    for name in (_MANIFEST, _ARRAYS):
        with (place / name).open("rb") as file:
            lines.append(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {name}\n")
    return "".join(lines).encode()


def _unreadable(place: Path, error: OSError) -> UserError:
    if isinstance(error, FileNotFoundError):
        return _damaged(place, f"{Path(error.filename).name} is missing")
    return UserError(f"Can't read {error.filename or place}: {error.strerror}.")


def _damaged(place: Path, how: str) -> UserError:
    return UserError(
        f"The bundle {place} is damaged: {how}. Restore it, train again, or return to an earlier "
        "version with `streamscore models rollback`."
    )
