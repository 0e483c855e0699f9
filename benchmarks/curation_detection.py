"""What `train --curate` does for detection, by the protocol of `benchmarks.quality`."""

from functools import partial

import pandas as pd

from benchmarks.quality import COLUMNS, measure
from benchmarks.tables import print_table
from streamscore.config.model import ModelSettings
from streamscore.curation.fitting import fit_typical
from streamscore.model.fitting import fit
from streamscore.model.rows import Rows
from streamscore.model.stack import ModelStack
from streamscore.training.learning import score

UNCURATED = "Uncurated"
FITS = {
    UNCURATED: fit,
    "`outlier_share` 0.05": partial(fit_typical, outlier_share=0.05),
    "`outlier_share` 0.2": partial(fit_typical, outlier_share=0.2),
}
NOTICEABLE = 1.0


def outlier_factors(fit, train, test, seed):
    model = fit(Rows.of_numbers(train), ModelSettings(), seed)
    return score(ModelStack.of([model]), Rows.of_numbers(test))[0]


def cell(by_set: pd.DataFrame, name: str) -> str:
    gains = by_set[name] - by_set[UNCURATED]
    changes = f" ({(gains > NOTICEABLE).sum()} up, {(gains < -NOTICEABLE).sum()} down)"
    return f"{by_set[name].mean():.1f}{'' if name == UNCURATED else changes}"


def main() -> None:
    detectors = {name: partial(outlier_factors, each) for name, each in FITS.items()}
    results = pd.DataFrame(measure(detectors), columns=["column", "set", "fit", "value"])
    means = results.pivot_table("value", ["column", "set"], "fit")
    print_table(
        "Mean over the sets, x 100 (sets that move by over a point)",
        ["", *COLUMNS],
        [[name, *(cell(means.loc[column], name) for column in COLUMNS)] for name in FITS],
    )


if __name__ == "__main__":
    main()
