"""Generated normal events, in the shapes on which calibration is tested."""

import numpy as np

FEATURES = ["a", "b", "c"]


def _correlated(random, rows):
    common = random.normal(size=(rows, 1))
    return common + 0.4 * random.normal(size=(rows, 3))


def _with_constant(random, rows):
    return np.column_stack([random.normal(size=rows), np.full(rows, 7), random.poisson(2, rows)])


def _mostly_zero(random, rows):
    return random.lognormal(3, 1, (rows, 3)) * (random.random((rows, 3)) < [1, 0.3, 0.01])


def _two_modes(random, rows):
    return random.normal(size=(rows, 3)) + 8 * (random.random((rows, 1)) < 0.3)


CONTINUOUS = {
    "normal": lambda random, rows: random.normal(size=(rows, 3)),
    "correlated": _correlated,
    "two modes": _two_modes,
    "lognormal": lambda random, rows: random.lognormal(3, 1, (rows, 3)),
    "Student-t, 3 degrees": lambda random, rows: random.standard_t(3, (rows, 3)),
    "Pareto, index 1.5": lambda random, rows: random.pareto(1.5, (rows, 3)),
}
DISCRETE = {
    "Poisson": lambda random, rows: random.poisson([0.01, 0.5, 4], (rows, 3)),
    "flags": lambda random, rows: random.random((rows, 3)) < [0.5, 0.1, 0.01],
    "mostly zero": _mostly_zero,
    "constant column": _with_constant,
    "all constant": lambda random, rows: np.full((rows, 3), 5.0),
}
SHAPES = CONTINUOUS | DISCRETE


def columns(numbers, **others):
    return dict(zip(FEATURES, np.asarray(numbers, float).T, strict=True)) | others


def keyed(shape, random, sizes):
    """Events of keys "0", "1", ..., each with a location and a scale of its own."""
    keys = np.repeat(np.arange(len(sizes)), sizes)
    return placed(SHAPES[shape](random, len(keys)), keys)


def placed(numbers, keys):
    keys = np.asarray(keys)[:, None]
    return columns(numbers * 10.0 ** (keys % 3) + 1000 * (keys % 7), key=keys[:, 0])
