"""Everything that a backtest found: the content of the report, and of `--json`."""

from collections import Counter
from collections.abc import Sequence

import msgspec
import numpy as np

from streamscore.alerts.incidents.backtest import incidents_in_sorted
from streamscore.alerts.incidents.likeness import Likeness, likeness_of
from streamscore.alerts.incidents.record import Incident
from streamscore.alerts.record import Alert
from streamscore.config.incidents import IncidentsConfig
from streamscore.evaluation import breakdowns
from streamscore.evaluation.backtest import Run
from streamscore.evaluation.labels import Labels
from streamscore.evaluation.quality import Quality, quality_of
from streamscore.evaluation.timeline import DAY, Timeline, timeline_of, usual_span

TOP_ALERTS = 20
ALIKE_AT_THE_TOP = 3


class Outcome(msgspec.Struct, frozen=True):
    """What one version would have published."""

    version: str
    scored: int
    fallback: int
    refused: dict[str, int]
    first_refusal: str | None
    alerts: int
    alert_rate: float
    alerts_per_day: float | None
    incidents: list[Incident] | None
    """None where the events have no time."""
    keys: list[breakdowns.KeyRow]
    timeline: Timeline
    rank_histogram: list[int]
    thresholds: list[breakdowns.AtThreshold]
    top_alerts: list[Alert]


class Comparison(msgspec.Struct, frozen=True):
    other: Outcome
    both_alert: int
    only_this_alerts: int
    only_other_alerts: int


class Summary(Outcome, frozen=True):
    rows: int
    quality: Quality | None
    comparison: Comparison | None


def summarise(runs: Sequence[Run], labels: Labels | None, incidents: IncidentsConfig) -> Summary:
    outcomes = [_outcome(run, labels, incidents) for run in runs]
    comparison = None
    if len(runs) > 1:
        both = int((runs[0].scores.alert & runs[1].scores.alert).sum())
        this, other = outcomes
        comparison = Comparison(other, both, this.alerts - both, other.alerts - both)
    return Summary(
        **msgspec.structs.asdict(outcomes[0]),
        rows=len(runs[0].scores),
        quality=quality_of(runs, labels) if labels else None,
        comparison=comparison,
    )


def _outcome(run: Run, labels: Labels | None, incidents: IncidentsConfig) -> Outcome:
    scored = int(run.scored.sum())
    first, last = (0.0, 0.0) if run.times is None else usual_span(run.times)
    return Outcome(
        version=run.scorer.bundle.version,
        scored=scored,
        fallback=int((run.scores.fallback & run.scored).sum()),
        refused=dict(run.refused.most_common()),
        first_refusal=run.first_refusal,
        alerts=len(run.alerts),
        alert_rate=len(run.alerts) / scored,
        alerts_per_day=len(run.alerts) * DAY / (last - first) if last > first else None,
        incidents=None if run.times is None else incidents_in_sorted(run.alerts, incidents),
        keys=breakdowns.by_key(run, labels),
        timeline=timeline_of(run),
        rank_histogram=breakdowns.rank_histogram(run),
        thresholds=breakdowns.by_threshold(run, labels),
        top_alerts=_top(run),
    )


def _top(run: Run) -> list[Alert]:
    """The highest ranks, but few of a kind, so that one storm doesn't hide the rest."""
    top: list[Alert] = []
    seen: Counter[Likeness] = Counter()
    alerted = run.scores.alert
    highest_first = np.lexsort((-run.scores.outlier_factor[alerted], -run.scores.rank[alerted]))
    for alert in run.alerts.at(highest_first):
        seen[likeness := likeness_of(alert)] += 1
        if seen[likeness] <= ALIKE_AT_THE_TOP:
            top.append(alert)
        if len(top) == TOP_ALERTS:
            break
    return top
