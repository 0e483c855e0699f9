"""The slow part of a worker's start, done once in the process that workers are forked from."""

import numba

import streamscore.stream.service  # noqa: F401

numba.njit(lambda: None)()
