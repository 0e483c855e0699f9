"""Finding a tenth of the labels, flipped at random, beside cleanlab and imbalanced-learn."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from imblearn.under_sampling import InstanceHardnessThreshold
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from benchmarks.curation_sets import LabelledSet, curate, labelled_sets
from benchmarks.tables import print_table
from streamscore.curation.networks import judging_network

SEEDS = range(5)
FLIPPED_SHARE = 0.1


class Suspicion(NamedTuple):
    scores: np.ndarray
    flagged: np.ndarray


def flip(labels, random):
    rows = random.choice(len(labels), round(FLIPPED_SHARE * len(labels)), replace=False)
    class_count = labels.max() + 1
    noisy = labels.copy()
    noisy[rows] = (labels[rows] + random.integers(1, class_count, len(rows))) % class_count
    return noisy


def out_of_fold(classifier, inputs, labels, seed):
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    return cross_val_predict(classifier, inputs, labels, cv=folds, method="predict_proba")


def cleanlab(classifier, inputs, labels, seed) -> Suspicion:
    outputs = out_of_fold(classifier, inputs, labels, seed)
    quality = get_label_quality_scores(labels, outputs)
    return Suspicion(-quality, find_label_issues(labels, outputs, n_jobs=1))


def instance_hardness(inputs, labels, seed) -> Suspicion:
    """It has no rule of its own for how many rows are wrong, so it is told the true share."""
    sampler = InstanceHardnessThreshold(
        sampling_strategy={
            label: round((1 - FLIPPED_SHARE) * rows)
            for label, rows in enumerate(np.bincount(labels))
        },
        random_state=seed,
    )
    sampler.fit_resample(inputs, labels)
    outputs = out_of_fold(sampler.estimator_, inputs, labels, seed)
    rows = np.arange(len(labels))
    return Suspicion(-outputs[rows, labels], ~np.isin(rows, sampler.sample_indices_))


def suspicions(features: pd.DataFrame, labels, seed) -> dict[str, Suspicion]:
    curation = curate(features, labels, seed=seed)
    # The peers get the very inputs that our network gets.
    encoding = curation.compact_classifier(LogisticRegression()).encoding
    inputs = encoding.encode(curation.table.features, np.arange(len(labels)))
    network = judging_network(labels.max() + 1, per_class=False, decay=6.0, seed=seed)
    return {
        "streamscore": Suspicion(-curation.typicality, curation.outlier),
        "cleanlab, its default classifier": cleanlab(
            LogisticRegression(max_iter=1000), inputs, labels, seed
        ),
        "cleanlab, our network": cleanlab(network, inputs, labels, seed),
        "Instance hardness": instance_hardness(inputs, labels, seed),
    }


def measure(data: LabelledSet) -> pd.DataFrame:
    labels, results = data.labels.to_numpy(), []
    for seed in SEEDS:
        noisy = flip(labels, np.random.default_rng(seed))
        for tool, found in suspicions(data.features, noisy, seed).items():
            ranking = average_precision_score(noisy != labels, found.scores)
            results.append((tool, 100 * ranking, 100 * f1_score(noisy != labels, found.flagged)))
    return pd.DataFrame(results).groupby(0, sort=False).mean()


def report(title: str, sets) -> None:
    results = {data.name: measure(data) for data in sets}
    results["**Mean**"] = sum(results.values()) / len(results)
    print_table(
        f"{title}: average precision of the ranking / F1 of the rows flagged, x 100",
        ["Data", *results["**Mean**"].index],
        [
            [name, *(f"{ranking:.1f} / {flags:.1f}" for ranking, flags in result.to_numpy())]
            for name, result in results.items()
        ],
    )


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    report("The paper's sets", labelled_sets())
    further = {"Digits": load_digits, "WDBC": load_breast_cancer}
    report(
        "Two further sets",
        [
            LabelledSet(name, *load(return_X_y=True, as_frame=True))
            for name, load in further.items()
        ],
    )


if __name__ == "__main__":
    main()
