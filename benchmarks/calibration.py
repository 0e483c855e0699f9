"""Whether a threshold means what it says, on generated normal events."""

import numpy as np
from sklearn.metrics import roc_auc_score

import streamscore
from benchmarks.tables import print_table
from streamscore.model.calibration import fit_curve
from tests.support.shapes import FEATURES, SHAPES, columns, keyed, placed

RANKS = (0.99, 0.999)
KEYS_BY_ROWS = {20: 200, 50: 200, 150: 50, 450: 20}
HELD_OUT_BY_ROWS = {600: 300, 2_000: 1_000, 8_000: 4_000, 26_000: 20_000}
UNSEEN_ROWS = 200_000


def trained(data, **settings):
    return streamscore.Scorer(streamscore.train(data, features=FEATURES, **settings))


def excess(ranks, rank):
    """The alert rate as a multiple of the one that was asked for."""
    return np.mean(ranks > rank) / (1 - rank)


def both_excesses(ranks):
    return " / ".join(f"{excess(ranks, rank):.2f}" for rank in RANKS)


def gross_outliers(shape, random, rows, times=10):
    """Typical rows with one feature so many times as far out as 1 normal value in 1,000 goes."""
    sample = SHAPES[shape](random, 100_000).astype(float)
    middle, high = np.quantile(sample, [0.5, 0.999], axis=0)
    outliers, features = sample[:rows], np.arange(rows) % len(FEATURES)
    outliers[np.arange(rows), features] = (middle + times * np.maximum(high - middle, 1))[features]
    return outliers


def large_keys(shape, keys=6):
    random = np.random.default_rng(1)
    scorer = trained(keyed(shape, random, [26_000] * keys), key="key")
    ranks = scorer.score(keyed(shape, random, [UNSEEN_ROWS] * keys)).rank.reshape(keys, -1)
    excesses = [np.array([excess(each, rank) for each in ranks]) for rank in RANKS]
    within = sum((each <= 1.5) & (each >= 1 / 1.5) for each in excesses) == len(RANKS)
    spans = (f"{each.min():.2f} to {each.max():.2f}" for each in excesses)
    return shape, *spans, f"{within.sum()} of {keys}", len(scorer.bundle.manifest.groups)


def recalibrated(shape, rows, held_out, keys=2, draws=200):
    """One key's rate is mostly chance, so each model is calibrated on many draws of rows."""
    random, excesses, chances = np.random.default_rng(5), [], 1 - np.array(RANKS)
    scorer = trained(keyed(shape, random, [rows] * keys), key="key")
    factors = scorer.score(keyed(shape, random, [UNSEEN_ROWS] * keys)).outlier_factor
    for unseen in np.sort(factors.reshape(keys, -1)):
        for _ in range(draws):
            knots, reaching = fit_curve(random.choice(unseen, held_out))
            quiet = unseen.searchsorted(np.interp(-chances, -reaching, knots), "right")
            excesses.append((1 - quiet / len(unseen)) / chances)
    within = np.all(np.abs(np.log(np.maximum(excesses, 1e-9))) <= np.log(1.5), axis=1)
    means = " / ".join(f"{mean:.2f}" for mean in np.mean(excesses, axis=0))
    return f"{means} ({within.mean():.0%})"


def smaller_keys(shape, rows, keys):
    random = np.random.default_rng(2)
    scorer = trained(keyed(shape, random, [rows] * keys), key="key")
    ranks = scorer.score(keyed(shape, random, [UNSEEN_ROWS // keys] * keys)).rank
    gross = placed(gross_outliers(shape, random, 3 * keys), np.arange(3 * keys) // 3)
    return f"{both_excesses(ranks)} ({scorer.score(gross).alert.mean():.0%})"


def in_steps_of_one(shape, rows, keys):
    """As `smaller_keys`, whose counts move in steps of 1, 10 or 100, with plain counts."""
    random = np.random.default_rng(2)

    def events(numbers):
        return columns(numbers, key=np.arange(len(numbers)) % keys)

    scorer = trained(events(SHAPES[shape](random, rows * keys)), key="key")
    ranks = scorer.score(events(SHAPES[shape](random, UNSEEN_ROWS))).rank
    gross = events(gross_outliers(shape, random, 3 * keys))
    return f"{both_excesses(ranks)} ({scorer.score(gross).alert.mean():.0%})"


def without_a_key(shape, rows, repeats=10):
    ranks, caught = [], []
    for seed in range(repeats):
        random = np.random.default_rng(seed)
        scorer = trained(columns(SHAPES[shape](random, rows)))
        ranks.append(scorer.score(columns(SHAPES[shape](random, UNSEEN_ROWS // repeats))).rank)
        caught.append(scorer.score(columns(gross_outliers(shape, random, 30))).alert)
    return f"{both_excesses(np.concatenate(ranks))} ({np.mean(caught):.0%})"


def far_tail(shape, rows):
    random = np.random.default_rng(3)
    scorer = trained(columns(SHAPES[shape](random, rows)))
    normal = 1 - scorer.score(columns(SHAPES[shape](random, 1_000_000))).rank
    gross = 1 - scorer.score(columns(gross_outliers(shape, random, 300, times=100))).rank
    return f"{normal.min():.0e} / {np.median(gross):.0e}"


def own_against_pooled(rows, alike, keys=20, features=6):
    """ROC-AUC with own models and with the fallback. An anomaly has two of another row's values."""
    random = np.random.default_rng(4)
    names = [f"x{feature}" for feature in range(features)]
    mixings = random.normal(size=(1 if alike else keys, 2, features)).repeat(keys, axis=0)
    mixings = mixings[:: len(mixings) // keys]

    def events(count, anomalous=False):
        numbers = random.normal(size=(keys, count, 2)) @ mixings
        numbers += 0.3 * random.normal(size=numbers.shape)
        if anomalous:
            numbers[:, :, :2] = np.roll(numbers[:, :, :2], 1, axis=1)
        data = dict(zip(names, numbers.reshape(-1, features).T, strict=True))
        return data | {"key": np.arange(keys).repeat(count)}

    history, tests, areas = events(rows), (events(200), events(200, anomalous=True)), []
    for least in (10, 10**6):
        settings = {"key": "key", "features": names, "training": {"own_model_rows": least}}
        scorer = streamscore.Scorer(streamscore.train(history, **settings))
        ranks = np.concatenate([scorer.score(data).rank for data in tests])
        areas.append(f"{100 * roc_auc_score(np.repeat([0, 1], len(ranks) // 2), ranks):.1f}")
    return " / ".join(areas)


def main():
    print_table(
        "Keys with 20,000 calibration rows: alert rate over target",
        ["Shape", "At 0.99", "At 0.999", "Keys within 1.5x at both", "Groups set aside"],
        map(large_keys, SHAPES),
    )
    print_table(
        "Recalibrated: mean alert rate over target at 0.99 / 0.999 (draws within 1.5x at both)",
        ["Shape", *(f"{rows:,} rows" for rows in HELD_OUT_BY_ROWS)],
        ([s, *(recalibrated(s, *size) for size in HELD_OUT_BY_ROWS.items())] for s in SHAPES),
    )
    print_table(
        "Smaller keys, pooled: alert rate over target at 0.99 / 0.999 (gross outliers caught)",
        ["Shape", *(f"{rows:,} rows" for rows in KEYS_BY_ROWS)],
        ([s, *(smaller_keys(s, *size) for size in KEYS_BY_ROWS.items())] for s in SHAPES),
    )
    print_table(
        "Smaller keys whose counts move in steps of 1: the same figures",
        ["Shape", *(f"{rows:,} rows" for rows in KEYS_BY_ROWS)],
        (
            [shape, *(in_steps_of_one(shape, *size) for size in KEYS_BY_ROWS.items())]
            for shape in ("Poisson", "flags")
        ),
    )
    sizes = (50, 150)
    print_table(
        "Small histories without a key, pooled over 10: the same figures",
        ["Shape", *(f"{rows} rows" for rows in sizes)],
        ([shape, *(without_a_key(shape, rows) for rows in sizes)] for shape in SHAPES),
    )
    sizes = (5_000,)
    print_table(
        "The far tail: least 1 - rank of a million normal rows / median of gross outliers",
        ["Shape", *(f"{rows:,} rows" for rows in sizes)],
        ([shape, *(far_tail(shape, rows) for rows in sizes)] for shape in SHAPES),
    )
    print_table(
        "ROC-AUC x 100 with own models / with the fallback",
        ["Rows a key", "Keys alike in shape", "Keys differ in shape"],
        (
            [rows, own_against_pooled(rows, alike=True), own_against_pooled(rows, alike=False)]
            for rows in (30, 120, 500)
        ),
    )


if __name__ == "__main__":
    main()
