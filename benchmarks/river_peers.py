"""River's own detectors, and the streams that they and ours are compared on."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from river import anomaly, datasets, preprocessing

from benchmarks.data import public_data
from streamscore.river import ReplicatorDetector

Stream = list[tuple[dict, int]]

DETECTORS = {
    "streamscore": ReplicatorDetector,
    "HalfSpaceTrees": lambda: preprocessing.MinMaxScaler() | anomaly.HalfSpaceTrees(seed=0),
    "LODA": lambda: preprocessing.StandardScaler() | anomaly.LODA(seed=0),
    # Not centred: it separates the data from the origin.
    "OneClassSVM": lambda: anomaly.OneClassSVM(nu=0.2),
    "LocalOutlierFactor": lambda: preprocessing.StandardScaler() | anomaly.LocalOutlierFactor(),
}
ADBENCH_ROWS = 5000


def shuttle() -> Stream:
    return list(datasets.Shuttle())


def kdd(name: str) -> Stream:
    """The numeric columns, which are all that the peers can take, in the file's order."""
    frame = pd.read_csv(public_data(f"{name}.csv.gz"))
    labels = frame.pop("label").tolist()
    return list(zip(frame.select_dtypes("number").to_dict("records"), labels, strict=True))


def adbench() -> Iterator[tuple[str, Stream]]:
    """Shuffled, since some sets are sorted by their label."""
    for path in sorted(public_data("adbench").glob("*.npz")):
        with np.load(path) as arrays:
            rows, labels = arrays["X"].astype(float), arrays["y"].astype(int)
        order = np.random.default_rng(0).permutation(len(labels))[:ADBENCH_ROWS]
        events = pd.DataFrame(rows[order]).add_prefix("x").to_dict("records")
        name = path.stem.partition("_")[2].lower()
        yield name, list(zip(events, labels[order].tolist(), strict=True))
