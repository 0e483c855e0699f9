"""Each key's recent events, set against its history as effect sizes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamscore.bundle.statistics import BINS
from streamscore.scoring.scorer import Scorer
from streamscore.scoring.scores import BatchScores
from streamscore.stream.drift.counting import (
    ABSENT_BIN,
    ACTIVITY,
    SAMPLES_A_WINDOW,
    count_batch,
)

Floats = NDArray[np.float64]

MIN_EVENTS = 300
"""Fewer recent events than this say too little about a key."""
SHIFTED = 0.25
UPENDED = 0.75
"""A shift of the ranks that counts even in a window so short that it sees the daily cycle."""
SILENT_AFTER_SECONDS = 300
SILENT_AFTER_MISSING = 30
"""A key is silent only once it would have sent this many events at its recent rate."""


@dataclass(frozen=True)
class Drift:
    """Effect sizes, with one row for each of `routes`: the keys with enough recent events."""

    routes: NDArray[np.intp]
    alert_ratio: Floats
    rank_shift: Floats
    feature_shift: Floats
    absent_shift: Floats
    fallback_shift: float | None
    silent: dict[int, float]
    """Seconds since the last event, for each route that has gone silent."""

    @property
    def largest_shift(self) -> Floats:
        shifts = np.column_stack([self.rank_shift, self.feature_shift, abs(self.absent_shift)])
        largest: Floats = shifts.max(axis=1)
        return largest


class DriftWindow:
    """A window in which an event's weight falls to 1/e in `seconds`, on the caller's clock."""

    def __init__(self, scorer: Scorer, seconds: float) -> None:
        self._scorer = scorer
        self._history = scorer.bundle.statistics
        self._seconds = float(seconds)
        routes, features = self._history.absent_share.shape
        self._activity = np.zeros(routes, ACTIVITY)
        self._counts = np.zeros((routes, features + 1, BINS + 1), np.float32)
        self._events = self._fallbacks = 0.0
        self._latest = -math.inf
        self.forget_arrivals()

    def add(self, scores: BatchScores, now: float, rows: slice = slice(None)) -> None:
        ranks = scores.rank[rows]
        count_batch(
            self._activity,
            self._counts,
            self._history.edges,
            self._history.common_codes,
            scores.route[rows],
            ranks,
            scores.alert[rows],
            scores.rows.numbers[rows],
            scores.rows.categories[rows],
            float(now),
            self._seconds,
        )
        kept = math.exp(min(self._latest - now, 0) / self._seconds)
        kept = max(kept, min(2 * MIN_EVENTS / max(self._events, 1), 1))
        self._events = self._events * kept + int(np.count_nonzero(~np.isnan(ranks)))
        self._fallbacks = self._fallbacks * kept + int(np.count_nonzero(scores.fallback[rows]))
        self._latest = now

    def forget_arrivals(self) -> None:
        """Call when partitions have moved: a key that went to another worker is not silent."""
        self._activity["last_seen"] = np.nan

    def read(self, now: float) -> Drift:
        activity, history = self._activity.copy(), self._history
        routes = np.flatnonzero(activity["events"] >= MIN_EVENTS)
        recent, counts = activity[routes], self._counts[routes]
        absent_before = history.absent_share[routes]
        # Unseen keys have no history of their own, and so no shift.
        rows = np.minimum(history.rows, history.fitted_rows + history.calibration_rows)[routes]
        ranked_rows = np.minimum(rows, history.calibration_rows[routes])

        expected_alerts = recent["events"] * self._scorer.expected_alert_rates[routes]
        shares_before = np.concatenate([history.shares[routes], history.category_shares[routes]], 1)
        present_before = rows[:, None] * (1 - absent_before)
        features, ranks = counts[:, :-1], counts[:, -1]
        return Drift(
            routes=routes,
            # One alert is added to both, or a key that expects 0.3 would triple with its first.
            alert_ratio=(recent["alerts"] + 1) / (expected_alerts + 1),
            rank_shift=_shift(ranks[..., :BINS], history.rank_shares[routes], ranked_rows),
            feature_shift=_shift(features[..., :BINS], shares_before, present_before),
            absent_shift=features[..., ABSENT_BIN] / features.sum(axis=-1) - absent_before,
            fallback_shift=self._fallback_shift(),
            silent=_silent(activity, now),
        )

    def _fallback_shift(self) -> float | None:
        if self._events < MIN_EVENTS:
            return None
        return self._fallbacks / self._events - self._scorer.bundle.fallback_share


def _shift(counts: NDArray[Any], before: NDArray[Any], rows_before: NDArray[Any]) -> Floats:
    """The share of events that would have to change bins to look like history again.

    This is the total variation distance, less what two samples of one distribution would show.
    """
    events = counts.sum(axis=-1)
    shares = counts / np.maximum(events, 1)[..., None]
    distance = abs(shares - before).sum(axis=-1) / 2
    variance = 1 / np.clip(events, 1, 2 * SAMPLES_A_WINDOW) + 1 / np.maximum(rows_before, 1)
    by_chance = np.sqrt(before * (1 - before)).sum(axis=-1) * np.sqrt(variance / (2 * np.pi))
    return np.where((events >= 1) & (rows_before >= 1), np.maximum(distance - by_chance, 0), 0.0)


def _silent(activity: NDArray[np.void], now: float) -> dict[int, float]:
    quiet = now - activity["last_seen"]
    busy = activity["seconds"] + activity["last_seen"] - activity["faded_at"]
    missing = activity["events"] * quiet / np.maximum(busy, SILENT_AFTER_SECONDS)
    silent = (
        (activity["events"] >= SILENT_AFTER_MISSING)
        & (quiet >= SILENT_AFTER_SECONDS)
        & (missing >= SILENT_AFTER_MISSING)
    )
    return dict(zip(np.flatnonzero(silent).tolist(), quiet[silent].tolist(), strict=True))
