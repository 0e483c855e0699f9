"""Fitting and scoring one model, in a line each."""

import numpy as np

from streamscore.config.model import ModelSettings
from streamscore.model.fitting import fit
from streamscore.model.rows import Rows
from streamscore.model.stack import ModelStack


def rows_of(numbers=None, categories=None):
    count = len(categories if numbers is None else numbers)
    return Rows(
        np.empty((count, 0)) if numbers is None else np.array(numbers, np.float64),
        np.empty((count, 0), np.int32) if categories is None else np.array(categories, np.int32),
    )


def correlated(rows, features=3, noise=0.05, seed=0):
    generator = np.random.default_rng(seed)
    return generator.normal(size=(rows, 1)) + noise * generator.normal(size=(rows, features))


class Fitted:
    def __init__(self, numbers=None, categories=None, **settings):
        self.model = fit(rows_of(numbers, categories), ModelSettings(**settings), seed=0)
        self.stack = ModelStack.of([self.model])

    def factors(self, numbers=None, categories=None):
        rows = rows_of(numbers, categories)
        return self.stack.score(rows, np.zeros(len(rows.numbers), np.int32))[0]

    def explain(self, numbers=None, categories=None):
        rows = rows_of(numbers, categories)
        return self.stack.explain(rows, np.zeros(len(rows.numbers), np.int32))

    def threshold(self, numbers=None, categories=None):
        """The factor that one in a thousand of these rows exceeds."""
        return np.quantile(self.factors(numbers, categories), 0.999)
