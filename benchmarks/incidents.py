"""The incidents in KDD Cup 99's http connections, laid out at 100 events a second."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

import streamscore
from benchmarks.data import public_data
from benchmarks.tables import print_table
from streamscore.alerts.incidents.backtest import incidents_in
from streamscore.alerts.incidents.likeness import likeness_of
from streamscore.config import Config
from streamscore.evaluation.backtest import backtest

RATE = 100
FEATURES = ["duration", "src_bytes", "dst_bytes"]


class Outcome(NamedTuple):
    alerts: int
    incidents: int
    intrusions_held: int
    intrusions: int


def replay(history: pa.Table, events: pa.Table, seed: int) -> Outcome:
    config = Config()
    scorer = streamscore.Scorer(streamscore.train(history, features=FEATURES, seed=seed))
    (run,) = backtest(events, [scorer], config.files, None, RATE, lambda rows: None)
    incidents = incidents_in(run.alerts, config.incidents)
    labels = events["label"].to_numpy()
    held = sum(
        any(
            each.likeness == likeness_of(alert) and each.first_time <= alert.time <= each.last_time
            for each in incidents
        )
        for alert in run.alerts
        if labels[alert.source.offset]
    )
    return Outcome(len(run.alerts), len(incidents), held, int(labels.sum()))


def second_half(http: pa.Table, seed: int) -> Outcome:
    half = len(http) // 2
    return replay(http[:half], http[half:], seed)


def shuffled_day(http: pa.Table, seed: int) -> Outcome:
    """Trained on half of the normal rows. The day is drawn from the other half, with repeats."""
    random = np.random.default_rng(seed)
    normal = random.permutation(np.flatnonzero(http["label"].to_numpy() == 0))
    history, unseen = np.array_split(normal, 2)
    return replay(http.take(history), http.take(random.choice(unseen, RATE * 86_400)), seed)


if __name__ == "__main__":
    table = pyarrow.csv.read_csv(public_data("kdd99_http.csv.gz"))
    print_table(
        "Incidents on kdd99_http",
        ["Events", "Seed", "Alerts", "Incidents", "Intrusions held", "Intrusions"],
        (
            (title, seed, *scenario(table, seed))
            for title, scenario in {
                "second half": second_half,
                "a normal day": shuffled_day,
            }.items()
            for seed in range(3)
        ),
    )
