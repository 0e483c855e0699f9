"""The typicality paper's table: a classifier trained on a fifth of the rows, by ten folds."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedKFold

from benchmarks.curation_sets import LabelledSet, curate, labelled_sets
from benchmarks.tables import print_table
from streamscore.curation.networks import count_weights, judging_network

FULL_SIZE = "All rows, full-size network"
PUBLISHED = {
    "BUPA": ["67.1 (27.3 KB)", "67.43 (50 rows, 4.6 KB)", "38.53 (115 rows, 8.9 KB)"],
    "Credit": ["86.83 (104 KB)", "85.14 (105 rows, 18.6 KB)", "34.41 (105 rows, 21.4 KB)"],
    "Housing": ["91.53 (64.6 KB)", "90.49 (90 rows, 10 KB)", "78.59 (90 rows, 11 KB)"],
}


class Result(NamedTuple):
    accuracy: float
    rows: float
    kilobytes: float

    def __str__(self) -> str:
        return f"{self.accuracy:.1f} ({self.rows:.0f} rows, {self.kilobytes:.2f} KB)"


def random_like(selected, labels, random):
    """As many rows of each class as `selected` has."""
    drawn = np.zeros_like(selected)
    for label in np.unique(labels):
        drawn[labels == label] = random.permutation(selected[labels == label])
    return drawn


def cross_validate(data: LabelledSet, seed: int = 0) -> dict[str, Result]:
    random, labels = np.random.default_rng(seed), data.labels.to_numpy()
    full_size = judging_network(len(set(labels)), per_class=False, decay=6.0, seed=seed)
    results = defaultdict(list)
    for train, test in StratifiedKFold(10, shuffle=True, random_state=seed).split(labels, labels):
        curation = curate(data.features.iloc[train], labels[train], seed=seed)
        everything = np.ones(len(train), dtype=bool)
        for name, (rows, classifier) in {
            FULL_SIZE: (everything, full_size),
            "All rows": (everything, None),
            "Typical, by bands": (curation.selected, None),
            "Most typical": (curation.select("most"), None),
            "Least typical": (curation.select("least"), None),
            "Random": (random_like(curation.selected, labels[train], random), None),
        }.items():
            compact = curation.compact_classifier(classifier, rows=rows)
            right = compact.predict(data.features.iloc[test]).astype(int) == labels[test]
            results[name].append(
                (100 * right.mean(), rows.sum(), count_weights(compact.model) / 128)
            )
    return {name: Result(*np.mean(folds, axis=0)) for name, folds in results.items()}


def main() -> None:
    results = {data.name: cross_validate(data) for data in labelled_sets()}
    columns = list(results["BUPA"])
    means = [np.mean([row[column].accuracy for row in results.values()]) for column in columns]
    print_table(
        "Accuracy in % (rows trained on, size at 8 bytes a weight)",
        ["Data", *columns],
        [
            *([name, *row.values()] for name, row in results.items()),
            ["**Mean**", *(f"**{mean:.1f}**" for mean in means)],
        ],
    )
    print_table(
        "As published",
        ["Data", "All rows", "Most typical", "Least typical"],
        [[name, *cells] for name, cells in PUBLISHED.items()],
    )


if __name__ == "__main__":
    main()
