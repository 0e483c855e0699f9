"""What the scoring loop counts for each batch, once the batch is committed."""

import time
from collections import Counter
from collections.abc import Iterator

import numpy as np
from prometheus_client.core import Metric

from streamscore.events.batch import Batch, Cause
from streamscore.kafka.records import Records
from streamscore.scoring.scores import BatchScores
from streamscore.stream.metrics.histogram import Histogram
from streamscore.stream.metrics.names import Name
from streamscore.stream.pipeline import Pipeline
from streamscore.stream.problems import ProblemLog

OUTLIER_FACTORS = (1e-5, 1e-4, 1e-3, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100)
RANKS = (0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 0.999, 0.9999, 0.99999)
SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600, 3600)
LATENCY_SAMPLES = 4


class ScoringMetrics:
    def __init__(self) -> None:
        self._outlier_factor = Histogram(Name.OUTLIER_FACTOR, OUTLIER_FACTORS)
        self._rank = Histogram(Name.RANK, RANKS)
        self._duration = Histogram(Name.BATCH_DURATION_SECONDS, SECONDS)
        self._latency = Histogram(Name.END_TO_END_LATENCY_SECONDS, SECONDS)
        self._causes = Counter(dict.fromkeys(Cause, 0))
        self._fields: Counter[str] = Counter()
        self._fallbacks = 0
        self._problems = ProblemLog()
        self.shortened = 0
        self.commits_refused = 0

    def count(
        self,
        pipeline: Pipeline,
        records: Records,
        batch: Batch,
        scores: BatchScores,
        polled_at: float,
    ) -> None:
        now = time.monotonic()
        self._duration.observe(now - polled_at)
        self._outlier_factor.observe_all(scores.outlier_factor)
        self._rank.observe_all(scores.rank)
        self._fallbacks += int(np.count_nonzero(scores.fallback))
        for vanished in pipeline.metrics.add(batch, scores, now):
            self._problems.vanished(vanished, now)
        if scores.refused:
            self._count_refusals(records, scores, pipeline.scorer.event_fields == "all", now)
        self._sample_latency(records)

    def _sample_latency(self, records: Records) -> None:
        """The middle record of each part of the batch stands for that part."""
        count, now = len(records.values), time.time()
        part = -(-count // LATENCY_SAMPLES)
        for start in range(0, count, part):
            size = min(part, count - start)
            stamped = records.record(start + size // 2).timestamp_ms / 1000
            if stamped > 0:  # A producer's clock may also be ahead of ours.
                self._latency.observe(max(now - stamped, 0), times=size)

    def _count_refusals(
        self, records: Records, scores: BatchScores, quote: bool, now: float
    ) -> None:
        kinds = [(refusal.cause, refusal.field) for refusal in scores.refused.values()]
        examples = dict(zip(kinds, scores.refused, strict=True))
        for (cause, field), count in Counter(kinds).items():
            self._causes[cause] += count
            if field is not None:
                self._fields[field] += count
            if cause is not Cause.TOMBSTONE:
                row = examples[cause, field]
                refusal, example = scores.refused[row], records.record(row)
                self._problems.unreadable(refusal, count, example, quote=quote, now=now)

    def families(self) -> Iterator[Metric]:
        causes = {cause.value: count for cause, count in self._causes.items()}
        yield Name.TOMBSTONES_TOTAL.single(causes.pop(Cause.TOMBSTONE))
        yield Name.DEAD_LETTERS_TOTAL.by_label(causes)
        yield Name.FIELD_REFUSALS_TOTAL.by_label(self._fields.copy())
        yield Name.FALLBACK_EVENTS_TOTAL.single(self._fallbacks)
        yield Name.SHORTENED_MESSAGES_TOTAL.single(self.shortened)
        yield Name.COMMITS_REFUSED_TOTAL.single(self.commits_refused)
        for histogram in (self._outlier_factor, self._rank, self._duration, self._latency):
            yield histogram.family()
