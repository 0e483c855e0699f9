"""Does the drift measure rise with real drift, and stay quiet when the same rows are shuffled?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

import streamscore
from benchmarks.data import public_data
from benchmarks.tables import print_table
from streamscore.events.dicts import DictReader
from streamscore.stream.drift.window import SHIFTED, DriftWindow

ELEC2_FEATURES = ["nswprice", "nswdemand", "vicprice", "vicdemand", "transfer"]
ELEC2_HISTORY = 12_000
ELEC2_MARKET_OPENS = 17_424
"""The first row after Victoria joined the market. Its three features are constant before it."""
NAB_HISTORY_SHARE = 0.3
BATCH_ROWS = 48
WINDOW_ROWS = 672
"""Two weeks of elec2. The clock ticks once for each row of a series."""


class Reading(NamedTuple):
    row: int
    model: str
    shift: float
    """The largest of the rank and feature shifts."""
    feature: str
    rank_shift: float
    alert_ratio: float


def elec2(*, shuffled: bool) -> list[Reading]:
    rows = csv.read_csv(public_data("elec2.csv.gz"))
    if shuffled:
        rows = rows.take(np.random.default_rng(0).permutation(len(rows)))
    bundle = streamscore.train(rows[:ELEC2_HISTORY], features=ELEC2_FEATURES, seed=0)
    clock = np.arange(ELEC2_HISTORY, len(rows))
    return list(_readings(bundle, rows[ELEC2_HISTORY:], clock))


def nab(*, shuffled: bool, group: str | None = None) -> list[Reading]:
    """Each series is a key. They run side by side, and each trains on its own start."""
    rows = csv.read_csv(public_data("nab_real.csv.gz"))
    if group:
        rows = rows.filter(np.asarray(rows["group"]) == group)
    series = np.asarray(rows["series"])
    clock, in_history = np.zeros(len(rows), int), np.zeros(len(rows), bool)
    random = np.random.default_rng(0)
    for name in np.unique(series):
        own = np.flatnonzero(series == name)
        clock[own] = random.permutation(len(own)) if shuffled else np.arange(len(own))
        in_history[own] = clock[own] < NAB_HISTORY_SHARE * len(own)
    order = np.argsort(clock, kind="stable")
    history, stream = order[in_history[order]], order[~in_history[order]]
    bundle = streamscore.train(rows.take(history), key="series", features=["value"], seed=0)
    return list(_readings(bundle, rows.take(stream), clock[stream]))


def _readings(bundle, stream: pa.Table, clock: np.ndarray) -> Iterator[Reading]:
    """Read the window after each batch, for the keys that were in the batch."""
    reader, scorer = DictReader(bundle.events), streamscore.Scorer(bundle)
    window = DriftWindow(scorer, WINDOW_ROWS)
    _, starts = np.unique(clock // BATCH_ROWS, return_index=True)
    for start, end in zip(starts, [*starts[1:], len(stream)], strict=True):
        batch, now = reader.batch(stream[start:end].to_pylist()), int(clock[end - 1])
        scores = scorer.score_batch(batch)
        window.add(scores, now)
        drift = window.read(now)
        for row in np.flatnonzero(np.isin(drift.routes, scores.route)):
            yield Reading(
                now,
                bundle.names[drift.routes[row]],
                drift.largest_shift[row],
                bundle.events.feature_names[drift.feature_shift[row].argmax()],
                drift.rank_shift[row],
                drift.alert_ratio[row],
            )


def _summary(name: str, readings: list[Reading]) -> list[object]:
    shifts = np.array([reading.shift for reading in readings])
    models = {reading.model for reading in readings}
    flagged = {reading.model for reading in readings if reading.shift > SHIFTED}
    return [
        name,
        f"{len(readings):,}",
        f"{np.median(shifts):.2f}",
        f"{shifts.max():.2f}",
        f"{np.mean(shifts > SHIFTED):.0%}",
        f"{len(flagged)} of {len(models)}",
        f"{np.median([reading.rank_shift for reading in readings]):.2f}",
        f"{np.median([reading.alert_ratio for reading in readings]):.1f}",
    ]


def main() -> None:
    in_order = elec2(shuffled=False)
    before = [reading for reading in in_order if reading.row < ELEC2_MARKET_OPENS]
    print_table(
        "Drift, read after every 48 rows",
        [
            "Stream",
            "Readings",
            "Median shift",
            "Largest shift",
            f"Readings above {SHIFTED}",
            "Keys ever above",
            "Median rank shift",
            "Median alert ratio",
        ],
        [
            _summary("elec2, before Victoria joins", before),
            _summary("elec2, after Victoria joins", in_order[len(before) :]),
            _summary("elec2, shuffled", elec2(shuffled=True)),
            _summary("NAB, in order", nab(shuffled=False)),
            _summary("NAB, shuffled", nab(shuffled=True)),
        ],
    )


if __name__ == "__main__":
    main()
