"""A detector's work when it has a bundle: the service's scorer, one event at a time."""

from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from streamscore.alerts.record import Reason
from streamscore.bundle.bundle import Bundle
from streamscore.errors import UserError
from streamscore.events.batch import Cause
from streamscore.events.dicts import Event
from streamscore.events.sources import read_batches
from streamscore.river.fields import NamedFields, with_text_names
from streamscore.river.learner import Learner
from streamscore.river.verdict import NO_OPINION, Verdict
from streamscore.scoring.scorer import Scorer
from streamscore.scoring.single import EventScorer


class Pretrained:
    def __init__(self, bundle: Bundle | str | Path) -> None:
        self._scorer = Scorer(bundle) if isinstance(bundle, Bundle) else Scorer.load(bundle)
        self._events = self._scorer.bundle.events
        self._fields = NamedFields(self._events)
        self._single = EventScorer(self._scorer.bundle)

    def rank(self, event: Event) -> float:
        if (row := self._fields.read(event)) is None:
            return NO_OPINION
        key, numbers, categories = row
        return self._single.score(key, numbers, categories)[1]

    def ranks(self, data: object) -> NDArray[np.float64]:
        parts = [np.empty(0)]
        for chunk in read_batches(data, self._events):
            for row, refusal in sorted(chunk.batch.refused.items()):
                if refusal.cause is not Cause.NO_FEATURES:
                    raise UserError(chunk.describe(row))
            parts.append(np.nan_to_num(self._scorer.score_batch(chunk.batch).rank, nan=NO_OPINION))
        return np.concatenate(parts)

    def learn(self, event: Event) -> None:
        """A bundle never changes."""

    def learners(self) -> list[Learner]:
        return []

    def explain(self, event: Event) -> Verdict | None:
        if self._fields.read(event) is None:
            return None
        batch = self._fields.reader.batch([with_text_names(event)])
        scores = self._scorer.score_batch(batch)
        why, names = self._scorer.explain(batch, scores, np.arange(1)), self._events.feature_names
        leading = [names[feature] for feature in why.feature[0]]
        reasons = map(Reason, leading, why.observed[0], why.expected[0], why.share[0].tolist())
        return Verdict(
            rank=float(scores.rank[0]),
            alert=bool(scores.alert[0]),
            outlier_factor=float(scores.outlier_factor[0]),
            cluster=int(scores.cluster[0]),
            code=tuple(why.code[0]),
            fallback=bool(scores.fallback[0]),
            missing=tuple(compress(names, why.missing[0])),
            reasons=tuple(reason for reason in reasons if reason.share > 0),
            known_group=scores.known_group[0],
        )
