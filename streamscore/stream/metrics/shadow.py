"""How a candidate's alerts compare with the current version's."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from prometheus_client.core import Metric

from streamscore.scoring.scores import Scores
from streamscore.stream.metrics.names import Name


class Comparison:
    """The counts for one pair of versions."""

    def __init__(self) -> None:
        self._events = Counter(both=0, current=0, candidate=0, neither=0)

    def add(self, current: Scores, candidate: Scores) -> None:
        both = int(np.count_nonzero(current.alert & candidate.alert))
        only_current = int(np.count_nonzero(current.alert)) - both
        only_candidate = int(np.count_nonzero(candidate.alert)) - both
        unread = len(current.refused.keys() & candidate.refused.keys())
        neither = len(current.alert) - unread - both - only_current - only_candidate
        self._events.update(
            both=both, current=only_current, candidate=only_candidate, neither=neither
        )

    def families(self) -> Iterator[Metric]:
        events = self._events.copy()
        yield Name.SHADOW_EVENTS_TOTAL.by_label(events)
        if total := events.total():
            yield Name.SHADOW_ALERT_SHARE.single((events["both"] + events["candidate"]) / total)
        if either := total - events["neither"]:
            yield Name.SHADOW_AGREEMENT.single(events["both"] / either)
