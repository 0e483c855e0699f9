"""Every command runs as it would where pandas is not installed.

None has a use for it, but Arrow imports it at its first conversion if it can. That would slow
each start, and stall the service in the middle of a batch.
"""

import sys


class _NoPandas:
    # None in `sys.modules` would also block it, but other libraries look there for the module.
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("No module named 'pandas'", name=name)


def keep_pandas_unloaded() -> None:
    sys.meta_path.insert(0, _NoPandas())
