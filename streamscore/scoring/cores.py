"""How many threads are worth starting."""

import numba


def usable_cores() -> int:
    """Those that this process may run on, or `NUMBA_NUM_THREADS` if that is set."""
    return int(numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
