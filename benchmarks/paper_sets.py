"""The paper's two data sets, and the example configs that reproduce its experiments on them."""

from pathlib import Path

import pandas as pd

from benchmarks.data import public_data

KDD_CONFIG = Path(__file__).parents[1] / "config" / "paper-kdd99.yaml"
WISCONSIN_CONFIG = KDD_CONFIG.with_name("paper-wisconsin.yaml")


def kdd() -> pd.DataFrame:
    """Logged-in connections: all of http and smtp, and the 10% sample of the other services."""
    whole = [pd.read_csv(public_data(f"kdd99_{name}.csv.gz")) for name in ("http", "smtp")]
    sample = pd.read_csv(public_data("kdd99_10pct_logged_in.csv.gz"), usecols=whole[0].columns)
    return pd.concat([*whole, sample[~sample.service.isin(["http", "smtp"])]], ignore_index=True)


def wisconsin() -> pd.DataFrame:
    """The complete rows: all 444 benign ones, and every sixth of the 239 malignant."""
    rows = pd.read_csv(public_data("breast_cancer_wisconsin.csv.gz")).dropna()
    return rows[(rows.label == 0) | (rows.label.cumsum() % 6 == 0)].reset_index(drop=True)
