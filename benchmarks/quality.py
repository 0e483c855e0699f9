"""Detection quality on the ADBench sets, beside the usual detectors.

Each class is split in half at random. A detector learns from the first half as it is ("dirty") or
without its anomalies ("clean"), and is judged on the second.
"""

import argparse
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.data import public_data
from benchmarks.quality_peers import PEERS, ours
from benchmarks.tables import print_table

SEEDS = range(3)
TRAINING_ROWS, NORMAL_TEST_ROWS, ANOMALOUS_TEST_ROWS = 6000, 8000, 2000
METRICS = {"ROC-AUC": roc_auc_score, "Average precision": average_precision_score}
COLUMNS = [f"{metric}, {history}" for metric, history in product(METRICS, ("dirty", "clean"))]


def split(labels: np.ndarray, seed: int) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The row numbers of both histories, and those of the test."""
    random = np.random.default_rng(seed)
    normal, anomalous = (
        np.array_split(random.permutation(np.flatnonzero(labels == label)), 2) for label in (0, 1)
    )
    dirty = random.permutation(np.concatenate([normal[0], anomalous[0]]))
    test = np.concatenate([normal[1][:NORMAL_TEST_ROWS], anomalous[1][:ANOMALOUS_TEST_ROWS]])
    return {"dirty": dirty[:TRAINING_ROWS], "clean": normal[0][:TRAINING_ROWS]}, test


def measure(detectors: dict) -> Iterator[tuple[str, str, str, float]]:
    for path in public_data("adbench").glob("*.npz"):
        with np.load(path) as arrays:
            rows, labels = arrays["X"].astype(np.float64), arrays["y"]
        name = path.stem.partition("_")[2].lower()
        for seed in SEEDS:
            histories, test = split(labels, seed)
            for (history, train), detector in product(histories.items(), detectors):
                scores = detectors[detector](rows[train], rows[test], seed)
                for metric, judge in METRICS.items():
                    yield f"{metric}, {history}", name, detector, 100 * judge(labels[test], scores)


def report(results: pd.DataFrame) -> None:
    """`results` has a row for each of `COLUMNS` and each set, and a column for each detector."""
    summaries = {
        "Mean over the sets, x 100": results,
        "Mean place among streamscore and its peers": results[["streamscore", *PEERS]].rank(
            axis=1, ascending=False
        ),
    }
    for title, table in summaries.items():
        _print(title, table.groupby(level=0).mean().loc[COLUMNS].T)
    for column in COLUMNS:
        _print(f"{column}, by set", results.loc[column])


def _print(title: str, table: pd.DataFrame) -> None:
    print_table(title, ["", *table.columns], table.round(1).itertuples())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--networks", type=int, nargs="+", default=[], help="other ensemble sizes")
    detectors = ours(parser.parse_args().networks) | PEERS
    results = pd.DataFrame(measure(detectors), columns=["column", "set", "detector", "value"])
    report(results.pivot_table("value", ["column", "set"], "detector")[list(detectors)])


if __name__ == "__main__":
    main()
