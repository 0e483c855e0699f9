"""The report's charts."""

from math import ceil, log10

import numpy as np

from streamscore.evaluation import yardstick
from streamscore.evaluation.breakdowns import AtThreshold
from streamscore.evaluation.plot import Plot, Scale, Tick
from streamscore.evaluation.quality import INSPECTED, Quality
from streamscore.evaluation.timeline import DAY, MINUTE, Timeline, round_step
from streamscore.evaluation.wording import decimal, number, percent, place

_SHARES = Scale(0, 1, [Tick(share, percent(share)) for share in (0, 0.25, 0.5, 0.75, 1)])


def alerts_over_time(timeline: Timeline) -> Plot:
    stacked = np.cumsum([[0] * len(timeline.events), *(s.alerts for s in timeline.series)], axis=0)
    plot = Plot(_time_scale(timeline), _count_scale(stacked.max()), width=1080, height=210)
    for layer, series in enumerate(timeline.series):
        name, style = series.key or "the rest", f"c{layer}" if series.key else "rest"
        plot.legend.append((name, style))
        for position in np.flatnonzero(series.alerts).tolist():
            start = timeline.start + position * timeline.step
            hint = (
                f"From {place(start, timeline.axis)}: {series.alerts[position]:,} alerts for "
                f"{name[:80]}, among {timeline.events[position]:,} events of all keys"
            )
            low, high = stacked[layer : layer + 2, position].tolist()
            plot.add_bar((start, start + timeline.step), (low, high), style, hint)
    return plot


def rank_histogram(counts: list[int]) -> Plot:
    ranks = Scale(0, 1, [Tick(rank, decimal(rank)) for rank in (0, 0.25, 0.5, 0.75, 1)])
    plot = Plot(ranks, _count_scale(max(counts)))
    for position, count in enumerate(counts):
        low, high = position / len(counts), (position + 1) / len(counts)
        if count:
            plot.add_bar((low, high), (0, count), "c0", f"{low:g} to {high:g}: {count:,} events")
    even = sum(counts) / len(counts)
    plot.add_line([(0, even), (1, even)], "guide", "traffic like the history")
    return plot


def precision_and_recall(thresholds: list[AtThreshold]) -> Plot:
    ticks = [Tick(nines, "0." + "9" * nines) for nines in range(1, 6)]
    plot = Plot(Scale(1, 5, ticks), _SHARES)
    for name, style in (("precision", "c0"), ("recall", "c1")):
        points = [(-log10(1 - each.rank), getattr(each, name)) for each in thresholds]
        plot.add_line([point for point in points if point[1] is not None], style, name)
    return plot


def coverage(quality: Quality) -> Plot:
    ticks = [Tick(power, percent(10**power)) for power in range(-4, 1)]
    plot = Plot(Scale(-4, 0, ticks), _SHARES)
    anomalous = quality.anomalies / (quality.anomalies + quality.normal)
    best = [(log10(share), min(share / anomalous, 1)) for share in INSPECTED.tolist()]
    plot.add_line(best, "guide", "the best possible")
    forests = [each for each in quality.detectors if each.name.startswith(yardstick.NAME)]
    versions = quality.detectors[: -len(forests)]
    best_forest = max(forests, key=lambda each: each.roc_auc or 0)
    for position, detector in enumerate([*versions, best_forest]):
        points = [(log10(inspected), found) for inspected, found in detector.coverage]
        plot.add_line(points, f"c{position}", detector.name)
    return plot


def _count_scale(highest: int) -> Scale:
    step = round_step(highest / 5, "row")
    steps = max(ceil(highest / step), 1)
    return Scale(0, steps * step, [Tick(n * step, number(n * step)) for n in range(steps + 1)])


def _time_scale(timeline: Timeline) -> Scale:
    start, end = timeline.start, timeline.start + len(timeline.events) * timeline.step
    step = round_step((end - start) / 8, timeline.axis)
    pattern = "%Y-%m-%d" if step >= DAY else "%b %d %H:%M" if step >= MINUTE else "%H:%M:%S"
    places = np.arange(ceil(start / step) * step, end, step).tolist()
    return Scale(start, end, [Tick(at, place(at, timeline.axis, pattern)) for at in places])
