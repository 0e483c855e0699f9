"""Fitting a model, and scoring rows that it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from streamscore.config.model import ModelSettings
from streamscore.model.rows import Rows
from streamscore.model.stack import Model, ModelStack
from streamscore.training.history import Places
from streamscore.training.incidents import Incident
from streamscore.training.steps import Sample, after_each_step, with_a_step

Floats = NDArray[np.float64]
Fit = Callable[[Rows, ModelSettings, int], Model]

FOLDS = 4
_SCARCE_ROWS, _FEW_ROWS = 100, 500
_TINY = 1e-30


@dataclass(frozen=True, slots=True)
class Learned:
    """What training found for one route."""

    model: Model
    places: Places
    """Where the route's normal rows are in the history."""
    factors: Floats
    clusters: NDArray[np.int32]
    """The model's view of each of those rows."""
    held_out: Floats
    """The outlier factors of rows that were not fitted on."""
    plausible: float
    """The outlier factor of an event that so few rows may lack by chance, or 0."""
    fitted_rows: int
    scale: tuple[Floats, Floats] | None = None
    """The centre and spread by which a small key's numbers are brought to the pool's."""
    incidents: Sequence[Incident] = ()


@dataclass(frozen=True, slots=True)
class Learner:
    fit: Fit
    settings: ModelSettings
    seed: int
    thorough: bool
    """Whether to spend five fits, rather than fit on fewer rows than the settings ask for."""

    def fitted(self, rows: Rows, steps: Floats) -> Model:
        sample = rows.take(slice(self.settings.sample_size))
        return self.fit(with_a_step(sample, steps), self.settings, self.seed)

    def learn(self, history: Rows, sample: Sample) -> Learned:
        """Fit on the first rows and hold out the others, or else fit on all and cross-fit."""
        places, steps = sample
        count, wanted = len(places), self.settings.sample_size
        scarce = count < (2 * wanted if self.thorough else _SCARCE_ROWS)
        fitted_rows = min(count if scarce else count // 2, wanted)
        if self.settings.sampling == "nth":
            places = _every_nth_first(places, fitted_rows)
        rows = history.take(places)
        model = self.fitted(rows.take(slice(fitted_rows)), steps)
        stack = ModelStack.of([model])
        factors, clusters = score(stack, rows)
        if scarce:
            others = [self.fitted(rows.take(outside(fold, count)), steps) for fold in range(FOLDS)]
            held_out = cross_fitted(factors, [score(ModelStack.of([m]), rows)[0] for m in others])
        elif count < _FEW_ROWS:
            held_out = _no_lower_than(factors[:fitted_rows], factors[fitted_rows:])
        else:
            held_out = factors[fitted_rows:]
        plausible = score(stack, after_each_step(rows, steps))[0].max(initial=0)
        return Learned(model, places, factors, clusters, held_out, plausible, fitted_rows)


def _every_nth_first(places: Places, count: int) -> Places:
    picked = np.sort(places)[np.arange(count) * len(places) // count]
    return np.concatenate([picked, places[~np.isin(places, picked)]])


def score(stack: ModelStack, rows: Rows, slot: int = 0) -> tuple[Floats, NDArray[np.int32]]:
    return stack.score(rows, np.full(len(rows.numbers), slot, np.int32))


def outside(fold: int, count: int) -> Places:
    return np.flatnonzero(np.arange(count) % FOLDS != fold)


def cross_fitted(factors: Floats, by_fold: Sequence[Floats]) -> Floats:
    """What a model that was fitted on all the rows would give to unseen ones.

    `factors` are its own, and `by_fold` are those of models that each went without one fold.
    """
    unseen = np.empty_like(factors)
    for fold, others in enumerate(by_fold):
        seen = outside(fold, len(factors))
        ratios = (factors[seen] + _TINY) / (others[seen] + _TINY)
        unseen[fold::FOLDS] = others[fold::FOLDS] * np.exp(np.log(ratios).mean())
    return _no_lower_than(factors, unseen)


def _no_lower_than(seen: Floats, unseen: Floats) -> Floats:
    """Rows that were fitted on are normal too: a tie or a rare kind among them must not flood."""
    raised = np.sort(unseen)
    raised[-len(seen) :] = np.maximum(raised[-len(seen) :], np.sort(seen))
    return raised
