"""The ways in which numeric features are scaled for a network."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamscore.model.curves import KNEE, KNEE_SLOPE
from streamscore.model.inputs import MEMO, scale_all
from streamscore.model.layout import COLUMN
from streamscore.model.recipe import Scaling
from streamscore.model.rows import Reals

_LARGEST = 1e100
_FENCE = 30
"""How many spans of the central 99% a value may lie outside them and still set a scale.

Where they are all one value, the span is the median distance of the others.
"""


class History:
    """The training values of the features that were ever present, and their statistics."""

    def __init__(self, numbers: Reals) -> None:
        finite = np.isfinite(numbers)
        self.sources = np.flatnonzero(finite.any(axis=0))
        self.values = np.where(finite, numbers.clip(-_LARGEST, _LARGEST), np.nan)[:, self.sources]
        self._sorted = np.sort(self.values, axis=0)
        self._last = finite.sum(axis=0)[self.sources] - 1
        self.median = self.central(0.5)[0]
        self.low, self.high = self.central(0.0)
        # Rounding noise is not variation.
        self.constant = self.high - self.low <= np.maximum(4e-15 * np.abs(self.median), 1e-100)
        self.fenced, self.skewed = self._fenced(), self._skewed()

    def central(self, tail: float) -> tuple[Reals, Reals]:
        """The values between which all lie but a share `tail` at each end."""
        skipped = np.minimum(np.ceil(self._last * tail).astype(int), self._last // 2)
        features = np.arange(len(self.sources))
        return self._sorted[skipped, features], self._sorted[self._last - skipped, features]

    def _fenced(self) -> Reals:
        """The values with wild ones pulled in to the others, so that no sentinel sets a scale."""
        low, high = self.central(0.005)
        spans = high - low
        for feature in np.flatnonzero((spans == 0) & ~self.constant):
            distances = np.abs(self.values[:, feature] - low[feature])
            spans[feature] = np.quantile(distances[distances > 0], 0.5, method="lower")
        tame = (self.values >= low - _FENCE * spans) & (self.values <= high + _FENCE * spans)
        lowest = self.values.min(axis=0, where=tame, initial=np.inf)
        return self.values.clip(lowest, self.values.max(axis=0, where=tame, initial=-np.inf))

    def _skewed(self) -> NDArray[np.bool_]:
        """Sizes and counts with a long tail. Judged without the extremes, which may be attacks."""
        low, high = self.central(0.01)
        clipped = self.values.clip(low, high) - self.median
        centre, deviation = _moments(clipped)
        standard = (clipped - centre) / np.where(deviation > 0, deviation, 1)
        skew = np.nanmean(standard * standard * standard, axis=0)
        return np.asarray((low >= 0) & (high > 20) & (skew > 3))


@dataclass(frozen=True)
class View:
    columns: NDArray[np.void]
    inputs: Reals
    """The training rows as the network sees them. NaN where absent."""
    squash: "Squash | None" = None


class Squash(NamedTuple):
    """A last step, from each input to `squash(input) * gain + shift`."""

    gain: float
    shifts: Reals


def view_of(history: History, scaling: Scaling) -> View:
    if scaling.divisor == "unit":
        return _unit_view(history, scaling.logged)
    logged = history.skewed if scaling.logged else np.zeros_like(history.constant)
    bent = _bend(history.fenced, history, logged)
    ends = _bend(np.array(history.central(0.05)), history, logged)
    centre = np.nanmean(bent.clip(*ends), axis=0)
    deviation, span = np.nanstd(bent, axis=0), np.nanmax(bent, axis=0) - np.nanmin(bent, axis=0)
    scale = span if scaling.divisor == "range" else np.sqrt(deviation * span)
    scale = scale * _typical(deviation / np.where(scale > 0, scale, 1), history)
    view = _view(history, history.fenced, logged, centre, scale)
    return _squashed(view, history) if scaling.squashed else view


def _unit_view(history: History, logged: bool) -> View:
    """The paper's view: from 0 to 1, after an optional log(x + 1)."""
    flags = np.full(len(history.sources), logged)
    low, high = _bend(np.array([history.low, history.high]), history, flags)
    return _view(history, history.values, flags, low, high - low)


def _bend(values: Reals, history: History, logged: NDArray[np.bool_]) -> Reals:
    """Signed logarithms of the `logged` features, and the others' distance from their median."""
    bent = values - history.median
    bent[:, logged] = np.copysign(np.log1p(np.abs(values[:, logged])), values[:, logged])
    return bent


def _view(
    history: History, values: Reals, logged: NDArray[np.bool_], centre: Reals, scale: Reals
) -> View:
    """Inputs that are `(bent - centre) / scale`.

    A constant has no scale. Its input is the logarithm of its change, counted in the least
    change that matters, so any real change stands out and none drowns all other evidence.
    """
    constant = history.constant | ~(scale > 1 / _LARGEST)
    gain = 1 / np.where(constant, 1, scale)
    least_change = np.clip(1e-6 * np.abs(history.median), 1e-9, 1e-3)
    least_change = np.maximum(least_change, 1e-14 * np.abs(history.median))
    columns = np.zeros(len(history.sources), COLUMN)
    columns["source"] = history.sources
    columns["logged"] = logged | constant
    columns["origin"] = np.select([constant, logged], [history.median, 0], history.median + centre)
    columns["gain"] = np.select([constant, logged], [1 / least_change, 1], gain)
    columns["log_centre"], columns["log_gain"] = np.where(constant, 0, centre), gain
    columns["low"], columns["high"] = np.where(
        constant, history.median, [history.low, history.high]
    )
    inputs = values.copy(order="C")
    scale_all(inputs, columns, np.zeros(1, MEMO))
    return View(columns, inputs)


def _squashed(view: View, history: History) -> View:
    near = view.inputs.clip(-KNEE, KNEE)
    inputs = np.arcsinh(near) + KNEE_SLOPE * (view.inputs - near)
    centre, deviation = _moments(inputs)
    gain = 1 / _typical(deviation, history)
    return View(view.columns, (inputs - centre) * gain, Squash(gain, -centre * gain))


def _moments(values: Reals) -> tuple[Reals, Reals]:
    return np.nanmean(values, axis=0), np.nanstd(values, axis=0)


def _typical(deviations: Reals, history: History) -> float:
    """The common divisor that gives the varying features a mean variance of 1."""
    varying = deviations[~history.constant]
    return float(np.sqrt(np.mean(varying**2))) if varying.any() else 1.0
