"""One pass over the data with the service's own scorer and alert maker."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isnan, nan

import msgspec
import numpy as np
from numpy.typing import NDArray

from streamscore.alerts.making import AlertMaker
from streamscore.alerts.record import Alert, Traffic
from streamscore.alerts.shortening import NO_EVENT
from streamscore.alerts.traffic import TrafficCounter
from streamscore.config.files import FilesConfig
from streamscore.errors import UserError
from streamscore.evaluation.alert_log import AlertLog
from streamscore.evaluation.labels import LabelReader
from streamscore.events.batch import Batch, Coded, Key
from streamscore.events.chunk import Chunk
from streamscore.events.inputs.piece import Piece
from streamscore.events.layout import Layout
from streamscore.events.loops import concatenate
from streamscore.events.sources import read_pieces
from streamscore.kafka.records import Record
from streamscore.model.rows import Rows
from streamscore.scoring.scorer import Scorer
from streamscore.scoring.scores import BatchScores, Scores, joined

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Run:
    """What one version made of the data. An alert's `source.offset` is its row, from 0."""

    scorer: Scorer
    scores: Scores
    alerts: AlertLog
    times: Floats | None
    """Epoch seconds, NaN where absent. None if no row has a time."""
    refused: Counter[str]
    first_refusal: str | None
    features: list[Rows]
    """One for each batch. Kept only where there are labels, for the yardstick."""

    @cached_property
    def scored(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.scores.rank)


def backtest(
    data: object,
    scorers: Sequence[Scorer],
    files: FilesConfig,
    labels: LabelReader | None,
    rate: float | None,
    progress: Callable[[int], None],
) -> list[Run]:
    """Score the data with each version, reading it once, as standard input demands."""
    runners = [_Runner(scorers[0], rate, keep_features=labels is not None)]
    runners += [_Runner(scorer, rate, keep_features=False) for scorer in scorers[1:]]
    files = files.spelled_as(scorers[0].bundle.manifest.files)
    for piece in filter(len, read_pieces(data, files, runners[0].layout.paths)):
        for runner in runners:
            runner.add(piece)
        if labels:
            labels.add(piece)
        progress(runners[0].rows)
    return [runner.finish() for runner in runners]


class _Runner:
    def __init__(self, scorer: Scorer, rate: float | None, *, keep_features: bool) -> None:
        self.layout = Layout(scorer.bundle.events)
        self.rows = 0
        self._scorer, self._rate, self._keep_features = scorer, rate, keep_features
        self._maker = AlertMaker(scorer, "evaluate", TrafficCounter())
        self._scores: list[Scores] = []
        self._times: list[Floats] = []
        self._keys: list[Coded[Key]] = []
        self._features: list[Rows] = []
        self._alerts = AlertLog()
        self._refused: Counter[str] = Counter()
        self._first_refusal: str | None = None
        self._latest_time = nan

    def add(self, piece: Piece) -> None:
        batch = piece.batch(self.layout)
        scores = self._scorer.score_batch(batch)
        self._scores.append(scores.without_rows())
        self._alerts.extend(self._alerts_of(batch, scores))
        if self._keep_features:
            self._features.append(scores.rows)
        if batch.refused and not self._refused:
            self._first_refusal = Chunk(batch, {}, piece, self.layout).describe(min(batch.refused))
        self._refused.update(refusal.cause.value for refusal in batch.refused.values())
        self.rows += len(batch)

    def finish(self) -> Run:
        if self._refused.total() == self.rows:
            raise UserError(
                f"Version {self._scorer.bundle.version} could score no row. "
                f"{self._first_refusal or 'The data has none.'}"
            )
        times = np.concatenate(self._times) if self._times else None
        scores = joined(self._scores)
        if times is not None and (times[1:] < times[:-1]).any():
            self._alerts.traffic = _traffic_by_time(concatenate(self._keys), scores.alert, times)
        return Run(
            self._scorer,
            scores,
            self._alerts,
            None if times is None or np.isnan(times).all() else times,
            self._refused,
            self._first_refusal,
            self._features,
        )

    def _alerts_of(self, batch: Batch, scores: BatchScores) -> list[Alert]:
        arrivals = self._arrivals(batch)
        if arrivals is not None:
            self._times.append(arrivals)
            self._keys.append(batch.keys)

        def record_at(row: int) -> Record:
            seconds = 0.0 if arrivals is None or isnan(arrivals[row]) else arrivals[row]
            return Record("", 0, self.rows + row, round(seconds * 1000), None, None)

        def event_at(_row: int) -> msgspec.Raw:
            return NO_EVENT

        return self._maker.alerts(batch, scores, record_at, event_at)

    def _arrivals(self, batch: Batch) -> Floats | None:
        """When each row would have reached the topic. One with no time follows the row before."""
        if batch.times is None:
            return (self.rows + np.arange(len(batch))) / self._rate if self._rate else None
        known = ~np.isnan(batch.times)
        stated = batch.times[known]
        before = stated[0] if isnan(self._latest_time) and len(stated) else self._latest_time
        arrivals: Floats = np.append(before, stated)[known.cumsum()]
        self._latest_time = arrivals[-1]
        return arrivals


def _traffic_by_time(keys: Coded[Key], alert: NDArray[np.bool_], times: Floats) -> list[Traffic]:
    """What the service would have counted, since an export is often not in the order of time."""
    times = np.nan_to_num(times)
    order = np.argsort(times, kind="stable")
    keys, alert, times = Coded(keys.codes[order], keys.values), alert[order], times[order]
    return TrafficCounter().count(keys, alert, times[0], times[alert].tolist())
