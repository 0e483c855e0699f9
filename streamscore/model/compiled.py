"""The decorators that turn Python functions into machine code."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_ROOT = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(rb"^from (streamscore[\w.]+) import", re.MULTILINE)


def compiled(function: Function) -> Function:
    """Compile on first use and keep the result on disk. The function runs without the GIL."""
    dispatcher: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # Nowhere to write: each process compiles for itself.
        dispatcher.enable_caching()
        # numba watches only the function's own file, and would miss an edit to what it calls.
        dispatcher._cache._cache_file._source_stamp = _digest(Path(function.__code__.co_filename))
    return cast(Function, dispatcher)


def routine(function: Function) -> Function:
    """A part of compiled code. It allocates nothing, so it needn't count references to arrays."""
    return register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function)


@cache
def _digest(source: Path) -> bytes:
    """A hash of a file and of every module of ours that it imports, however indirectly."""
    text = source.read_bytes()
    imported = (
        _ROOT / f"{name.decode().replace('.', '/')}.py" for name in _OWN_IMPORT.findall(text)
    )
    digests = (_digest(path) for path in imported if path.exists())
    return hashlib.sha256(b"".join([text, *digests])).digest()
