"""Keeps pandas from loading in a command that has no use for it."""

import sys

import pyarrow


class _Refusal:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def keep_pandas_unloaded() -> None:
    """Arrow imports pandas on its first conversion, if it can, and never tries again."""
    refusal = _Refusal()
    sys.meta_path.insert(0, refusal)
    try:
        pyarrow.array([])
    finally:
        sys.meta_path.remove(refusal)
