"""The experiments of Hawkins, He, Williams and Baxter (2002), with both presets.

As in the paper, the rows that are ranked are those from which the training sample is drawn.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

import streamscore
from benchmarks.paper_sets import KDD_CONFIG, WISCONSIN_CONFIG, kdd, wisconsin
from benchmarks.tables import print_table
from streamscore.config import Config, load_config

SEEDS = range(5)
SERVICES = ("http", "smtp", "ftp_data", "other", "ftp")
INSPECTED = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
WISCONSIN_TOPS = (4, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 100, 112)
WISCONSIN_PUBLISHED = (3, 6, 11, 18, 25, 30, 35, 36, 36, 38, 38, 38, 39)
CLUSTERS_PER_FIRST_DIGIT = 16

Runs = dict[str, list[pd.DataFrame]]
"""For each preset and seed, the rows in falling order of outlier factor."""


def ranked(rows: pd.DataFrame, config: Config, seed: int) -> pd.DataFrame:
    scores = streamscore.Scorer(streamscore.train(rows, config, seed=seed)).score(rows)
    scored = rows[["label"]].assign(
        service=pd.Categorical.from_codes(scores.model.codes, scores.model.values),
        factor=scores.outlier_factor,
        cluster=scores.cluster,
    )
    # Shuffled, so that the order of the file doesn't break ties.
    shuffled = scored.sample(frac=1, random_state=seed)
    return shuffled.sort_values("factor", ascending=False, kind="stable")


def run(rows: pd.DataFrame, example: Path) -> Runs:
    paper = load_config(example)
    configs = {"paper": paper, "robust": Config(events=paper.events)}
    return {name: [ranked(rows, each, seed) for seed in SEEDS] for name, each in configs.items()}


def only(service: str, runs: Runs) -> Runs:
    return {name: [rows[rows.service == service] for rows in each] for name, each in runs.items()}


def found(rows: pd.DataFrame, share: float) -> int:
    """The anomalies in the top share of each service, since their factors don't compare."""
    services = rows.label.groupby(rows.service, observed=True)
    return sum(int(labels.head(round(share * len(labels))).sum()) for _, labels in services)


def median_and_range(counts: Iterable[int]) -> str:
    low, median, high = np.percentile(list(counts), [0, 50, 100])
    return f"{median:,.0f}" + (f" ({low:,.0f} to {high:,.0f})" if low < high else "")


def service_row(service: str, runs: Runs) -> list[str]:
    rows = runs["paper"][0]
    ours = [median_and_range(found(rows, 0.01) for rows in each) for each in runs.values()]
    published = "2,211" if service == "http" else ""
    return [service, f"{len(rows):,}", f"{rows.label.sum():,}", published, *ours]


def coverage_rows(service: str, runs: Runs) -> Iterable[list[str]]:
    for preset, each in runs.items():
        shares = [[found(rows, share) / rows.label.sum() for share in INSPECTED] for rows in each]
        yield [service, preset, *(f"{share:.1%}" for share in np.median(shares, axis=0))]


def cluster_rows(runs: Runs, merged: int = 1) -> Iterable[list[object]]:
    """For each run, the cluster that holds most anomalies, when `merged` in a row count as one."""
    for preset, each in runs.items():
        for seed, rows in zip(SEEDS, each, strict=True):
            clusters = rows.label.groupby(rows.cluster // merged).agg(["sum", "size"])
            anomalies, size = clusters.loc[clusters["sum"].idxmax()]
            yield [
                f"{preset}, seed {seed}",
                len(clusters),
                f"{anomalies:,}",
                f"{size - anomalies:,}",
            ]


def report_kdd(runs: Runs) -> None:
    services = {service: only(service, runs) for service in SERVICES}
    print_table(
        "KDD Cup 99: intrusions in each service's top 1%, median (range) of 5 seeds",
        ["Service", "Rows", "Intrusions", "Published", *runs],
        [service_row(service, own) for service, own in services.items()],
    )
    print_table(
        "KDD Cup 99 coverage: intrusions found by share of rows inspected, median of 5 seeds",
        ["Service", "Preset", *(f"{share:.1%}" for share in INSPECTED)],
        [
            row
            for service, own in (services | {"all": runs}).items()
            for row in coverage_rows(service, own)
        ],
    )
    print_table(
        "KDD Cup 99 http: the cluster that holds most intrusions",
        ["", "Clusters in use", "Intrusions in it", "Normal rows in it"],
        [["Published", 10, "2,202", 31], *cluster_rows(services["http"])],
    )


def report_wisconsin(runs: Runs) -> None:
    def ours(top: int) -> list[str]:
        counts = [[rows.label.head(top).sum() for rows in each] for each in runs.values()]
        return list(map(median_and_range, counts))

    published = zip(WISCONSIN_TOPS, WISCONSIN_PUBLISHED, strict=True)
    print_table(
        "Wisconsin: malignant rows found, of 39, median (range) of 5 seeds",
        ["Top rows", "Published", *runs],
        [[top, count, *ours(top)] for top, count in published],
    )
    print_table(
        "Wisconsin: the super cluster (same first digit) that holds most malignant rows",
        ["", "Super clusters in use", "Malignant rows in it", "Benign rows in it"],
        [["Published", "", 36, 17], *cluster_rows(runs, CLUSTERS_PER_FIRST_DIGIT)],
    )


if __name__ == "__main__":
    report_wisconsin(run(wisconsin(), WISCONSIN_CONFIG))
    report_kdd(run(kdd(), KDD_CONFIG))
