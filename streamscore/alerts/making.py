"""A batch and its scores to alerts."""

import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from functools import cache, partial
from hashlib import blake2b
from itertools import repeat
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from streamscore.alerts.privacy import may_carry
from streamscore.alerts.record import Alert, Reason, Source
from streamscore.alerts.traffic import TrafficCounter
from streamscore.events.batch import Batch, Coded, Key, Value
from streamscore.events.loops import expand
from streamscore.kafka.records import Record
from streamscore.scoring.reasons import Explanation
from streamscore.scoring.scorer import Scorer
from streamscore.scoring.scores import BatchScores

_EARLIEST = datetime(1, 1, 2, tzinfo=UTC).timestamp()
_LATEST = datetime(9999, 12, 30, tzinfo=UTC).timestamp()


def record_id(group: str, record: Record) -> str:
    """The same whenever the record is read again, and new if its topic is recreated."""
    place = f"{group}\0{record.topic}\0{record.partition}\0{record.offset}\0{record.timestamp_ms}\0"
    return blake2b(place.encode() + (record.value or b""), digest_size=16).hexdigest()


class AlertMaker:
    """Give it every batch, alerts or not, so that it can count the traffic between alerts."""

    def __init__(self, scorer: Scorer, group: str, traffic: TrafficCounter) -> None:
        self._scorer = scorer
        self._group = group
        self._traffic = traffic
        self._key_fields = scorer.bundle.events.key_fields
        features = scorer.bundle.events.feature_names
        self._features = np.array(features, object)
        self._withheld = np.array([not may_carry(scorer.event_fields, name) for name in features])

    def alerts(
        self,
        batch: Batch,
        scores: BatchScores,
        record_at: Callable[[int], Record],
        event_at: Callable[[int], msgspec.Raw],
    ) -> list[Alert]:
        """One alert for each row that alerts. The callables tell where a row came from."""
        rows = np.flatnonzero(scores.alert)
        listed = rows.tolist()
        records = list(map(record_at, listed))
        start, *times = _event_times(batch, [0, *listed], [record_at(0), *records])
        traffic = self._traffic.count(batch.keys, scores.alert, start, times)
        if not listed:
            return []

        explained = self._scorer.explain(batch, scores, rows)
        # Whole columns go through `map`, so that a storm of alerts runs little Python.
        columns: dict[str, Iterable[Any]] = {
            "id": map(partial(record_id, self._group), records),
            "time": map(datetime.fromtimestamp, times, repeat(UTC)),
            "key": map(cache(self._named), _at(batch.keys, rows)),
            "rank": scores.rank[rows].tolist(),
            "threshold": scores.threshold[rows].tolist(),
            "outlier_factor": scores.outlier_factor[rows].tolist(),
            "cluster": scores.cluster[rows].tolist(),
            "code": map(tuple, explained.code),
            "model": _at(scores.model, rows),
            "fallback": scores.fallback[rows].tolist(),
            "bundle": repeat(self._scorer.bundle.version),
            "missing": self._missing(explained),
            "known_group": _at(scores.known_group, rows),
            "reasons": self._reasons(explained, np.isinf(scores.rows.numbers[rows]).any()),
            "traffic": traffic,
            "source": [Source(record.topic, record.partition, record.offset) for record in records],
            "event": map(event_at, listed),
        }
        return list(map(Alert, *(columns[field] for field in Alert.__struct_fields__)))

    def _named(self, key: Key) -> dict[str, str | None]:
        return dict(zip(self._key_fields, key, strict=True))

    def _missing(self, explained: Explanation) -> list[tuple[str, ...]]:
        missing: list[tuple[str, ...]] = [()] * len(explained.missing)
        for row in np.flatnonzero(explained.missing.any(axis=1)).tolist():
            missing[row] = tuple(self._features[explained.missing[row]])
        return missing

    def _reasons(self, explained: Explanation, infinite: np.bool_) -> Iterator[tuple[Reason, ...]]:
        observed, expected = explained.observed.copy(), explained.expected.copy()
        # A reconstruction lies close to the value, so it is withheld along with it.
        withheld = self._withheld[explained.feature]
        observed[withheld] = expected[withheld] = None
        if infinite:  # JSON has no infinity, and null would read as absent.
            observed[observed == math.inf] = sys.float_info.max
            observed[observed == -math.inf] = -sys.float_info.max
        columns = (self._features[explained.feature], observed, expected, explained.share)
        reasons = map(Reason, *(column.ravel().tolist() for column in columns))
        return zip(*[reasons] * explained.feature.shape[1], strict=True)


def _at(column: Coded[Value], rows: NDArray[np.intp]) -> list[Value]:
    return expand(Coded(column.codes[rows], column.values))


def _event_times(batch: Batch, rows: list[int], records: list[Record]) -> list[float]:
    """The first time that a calendar can hold: the event's own, its record's, or the present."""
    stated = np.nan if batch.times is None else batch.times[rows]
    stamped = np.array([record.timestamp_ms for record in records]) / 1000
    stamped[(stamped < 0) | (stamped > _LATEST)] = time.time()
    times: list[float] = np.where(
        (stated >= _EARLIEST) & (stated <= _LATEST), stated, stamped
    ).tolist()
    return times
