"""The labelled data sets of the typicality paper."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

import streamscore
from benchmarks.data import public_data

FILES = {
    "BUPA": ("bupa", "selector"),
    "Credit": ("credit_crx", "class"),
    "Housing": ("boston_housing", "MEDV"),
    "Iris": ("iris", "class"),
    "Pima": ("pima", "label"),
    "Wine": ("wine", "class"),
    "House votes": ("house_votes_84", "class"),
    "Wisconsin": ("breast_cancer_wisconsin", "label"),
}


class LabelledSet(NamedTuple):
    name: str
    features: pd.DataFrame
    labels: pd.Series


def labelled_sets() -> Iterator[LabelledSet]:
    for name, (file, label) in FILES.items():
        frame = pd.read_csv(public_data(f"{file}.csv.gz")).drop(columns="id", errors="ignore")
        labels = frame.pop(label)
        if name == "Housing":
            labels = labels > labels.quantile(0.8)
        codes, _ = pd.factorize(labels, sort=True)
        yield LabelledSet(name, frame, pd.Series(codes))


def curate(features: pd.DataFrame, labels, **settings):
    numeric = list(features.select_dtypes("number"))
    return streamscore.curate(
        features.assign(label=list(labels)),
        label="label",
        features=numeric,
        categorical=[name for name in features if name not in numeric],
        **settings,
    )
