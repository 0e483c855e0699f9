import numpy as np
import yaml

import streamscore
from benchmarks.paper_sets import KDD_CONFIG, WISCONSIN_CONFIG, kdd, wisconsin
from streamscore.config import parse_config
from tests.support.requirements import public_data


def found_in_top(count, rows, scores):
    return rows.label.to_numpy()[np.argsort(-scores.outlier_factor)[:count]].sum()


def test_the_wisconsin_example_finds_30_of_39_malignant_rows_in_its_top_40():
    public_data("breast_cancer_wisconsin.csv.gz")
    rows = wisconsin()
    assert (len(rows), rows.label.sum()) == (483, 39)
    bundles = [streamscore.train(rows, WISCONSIN_CONFIG, seed=seed) for seed in range(5)]
    found = [found_in_top(40, rows, streamscore.Scorer(bundle).score(rows)) for bundle in bundles]
    assert np.median(found) >= 30


def test_the_kdd_example_puts_the_http_intrusions_in_its_top_hundredth():
    public_data("kdd99_http.csv.gz")
    settings = yaml.safe_load(KDD_CONFIG.read_text())
    for service in ("smtp", "ftp_data", "other", "ftp"):
        settings["model"]["keys"][service]["iterations"] = 5  # In full they take minutes.
    rows = kdd()
    scorer = streamscore.Scorer(streamscore.train(rows, parse_config(settings)))
    http = rows[rows.service == "http"]
    assert found_in_top(len(http) // 100, http, scorer.score(http)) >= 2205
    assert set(scorer.bundle.names) >= {"http", "smtp", "ftp_data", "other", "ftp"}
