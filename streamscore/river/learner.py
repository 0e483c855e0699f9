"""One key's online learning: what it remembers, and when it fits a new model."""

import logging
from collections import deque
from dataclasses import dataclass
from statistics import fmean

from streamscore.config.model import ModelSettings
from streamscore.events.dicts import Row
from streamscore.river.gate import Gate
from streamscore.river.snapshot import Snapshot
from streamscore.river.table import EMPTY, Table, joined

log = logging.getLogger(__name__)

_REVIEW_EVENTS = 100
"""Events are judged in batches, so learning one costs no second scoring call."""
_TRUSTED_AFTER = 300
"""A model of fewer events knows too little to say what should not be learned."""
_EARLY_GROWTH, _LATER_GROWTH = 0.5, 1.0
"""By how much the events learned must grow before the next fit."""
_DRIFT_RANK, _DRIFT_SHARE, _DRIFT_REVIEWS = 0.9, 0.2, 5
_LEAST_KEPT = 1500
_NOTABLE_SHIFT = 2000


@dataclass(frozen=True, slots=True)
class Policy:
    window: int
    threshold: float
    accept_shift_after: int | None
    settings: ModelSettings
    seed: int
    skips_clocks: bool


class Learner:
    def __init__(self, name: str, policy: Policy, first_fit: int) -> None:
        self.snapshot: Snapshot | None = None
        self.gate = Gate(policy.threshold, policy.window // _REVIEW_EVENTS)
        self.name, self._policy = name, policy
        self._unreviewed: list[Row] = []
        self._review_at = first_fit
        self._fitted = EMPTY
        self._learned = 0
        """How many events have ever entered the window."""
        self._since_fit: list[Table] = []
        self._high_shares: deque[float] = deque(maxlen=_DRIFT_REVIEWS)
        """For the latest reviews since the fit, the share that ranked high without alerting."""

    def learn(self, row: Row) -> None:
        self._unreviewed.append(row)
        if len(self._unreviewed) >= self._review_at:
            self._review()

    def accept_shift(self) -> None:
        if self.gate.shift_length:
            self._since_fit += self.gate.release()
            self._refit()

    def _review(self) -> None:
        events, self._unreviewed = Table.of(self._unreviewed), []
        trusted = len(self._fitted) >= min(_TRUSTED_AFTER, self._policy.window)
        self._since_fit += self._screened(events) if trusted else [events]
        patience = self._policy.accept_shift_after
        if patience is not None and self.gate.shift_length >= patience:
            log.warning(
                "%r: learning the shift of the last %d events as normal", self.name, patience
            )
            self.gate.drop_bursts()
            self.accept_shift()
        elif self._is_drifting():
            # Old events would hold the model back.
            self._fitted = self._fitted[-max(len(self._fitted) // 2, _LEAST_KEPT) :]
            self._refit()
        elif self._is_stale():
            self._refit()
        self._review_at = min(_REVIEW_EVENTS, int(len(self._fitted) * _EARLY_GROWTH))

    def _screened(self, events: Table) -> list[Table]:
        assert self.snapshot is not None
        ranks, before = self.snapshot.ranks(events), self.gate.shift_length
        admitted = [table for table in self.gate.admit(events, ranks) if len(table)]
        if before < _NOTABLE_SHIFT <= self.gate.shift_length:
            log.warning("%r: alerts keep coming, and those events are not being learned", self.name)
        if admitted:
            high = (ranks > _DRIFT_RANK) & (ranks <= self._policy.threshold)
            self._high_shares.append(high.mean())
        return admitted

    def _is_drifting(self) -> bool:
        return len(self._high_shares) == _DRIFT_REVIEWS and fmean(self._high_shares) > _DRIFT_SHARE

    def _is_stale(self) -> bool:
        growth = _EARLY_GROWTH if self._learned < _TRUSTED_AFTER else _LATER_GROWTH
        due = min(int(self._learned * growth), self._policy.window)
        return sum(map(len, self._since_fit)) >= due

    def _refit(self) -> None:
        self._fitted = joined([self._fitted, *self._since_fit])[-self._policy.window :]
        self._learned += sum(map(len, self._since_fit))
        self._since_fit.clear()
        self._high_shares.clear()
        table = self._fitted.without_clocks() if self._policy.skips_clocks else self._fitted
        self.snapshot = Snapshot(table, self._policy.settings, self._policy.seed)
