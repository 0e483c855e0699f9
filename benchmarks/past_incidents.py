"""Whether an incident in the history hides its repeat."""

import numpy as np
import pandas as pd

import streamscore
from benchmarks.data import public_data
from benchmarks.tables import print_table

KDD_FEATURES = ["duration", "src_bytes", "dst_bytes"]
SEEDS = range(3)


def outcome(history, later, attacks, features):
    """Groups set aside, and the alert rates of attacks and of normal rows, with and without."""
    figures = []
    for set_aside in (True, False):
        bundle = streamscore.train(history, features=features, training={"set_aside": set_aside})
        alert = streamscore.Scorer(bundle).score(later).alert
        figures += [len(bundle.manifest.groups), alert[attacks].mean(), alert[~attacks].mean()]
    return figures


def summary(name, outcomes):
    groups, caught, false, _, caught_without, _ = np.array(outcomes).T
    return (
        name,
        f"{groups.min():.0f} to {groups.max():.0f}",
        f"{caught.min():.1%} to {caught.max():.1%}",
        f"{false.min():.2%} to {false.max():.2%}",
        f"{caught_without.mean():.1%}",
    )


def shuffled_halves(events, seed, features):
    events = events.sample(frac=1, random_state=seed)
    history, later = events[: len(events) // 2], events[len(events) // 2 :]
    return outcome(history, later, later["label"].to_numpy() == 1, features)


def real_attacks():
    http = pd.read_csv(public_data("kdd99_http.csv.gz"))
    yield summary("KDD http", [shuffled_halves(http, seed, KDD_FEATURES) for seed in SEEDS])
    mixed = pd.read_csv(public_data("kdd99_10pct.csv.gz"))
    features = list(mixed.select_dtypes("number").columns.drop("label"))
    normal = mixed[mixed["label"] == 0].sample(40_000, random_state=0)
    for attack in ("back", "neptune", "smurf", "teardrop", "satan", "ipsweep"):
        events = pd.concat([normal, mixed[mixed["attack"] == attack].sample(200, random_state=0)])
        outcomes = [shuffled_halves(events, seed, features) for seed in SEEDS]
        yield summary(f"KDD {attack}, 0.5%, {len(features)} features", outcomes)


def harmless_lumps():
    """Real normal traffic, in which any group is a false one."""
    smtp = pd.read_csv(public_data("kdd99_smtp.csv.gz"))
    calls = pd.read_csv(public_data("bank_marketing.csv.gz"))
    mixed = pd.read_csv(public_data("kdd99_10pct.csv.gz"))
    call_features = list(calls.select_dtypes("number").columns.drop("label"))
    busiest = mixed.loc[mixed["label"] == 0, "service"].value_counts().index[:9]
    for name, events, features, key in (
        ("KDD smtp, first half", smtp[: len(smtp) // 2], KDD_FEATURES, None),
        ("KDD, 9 services", mixed[mixed["service"].isin(busiest)], KDD_FEATURES, "service"),
        ("Bank marketing", calls, call_features, None),
        ("Bank marketing, by outcome", calls, call_features, "poutcome"),
    ):
        normal = events[events["label"] == 0]
        orders = normal, normal.sample(frac=1, random_state=0)
        yield name, *(false_groups(history, features, key) for history in orders)


def false_groups(history, features, key):
    bundles = (streamscore.train(history, features=features, key=key, seed=s) for s in SEEDS)
    found = [bundle.manifest.groups for bundle in bundles]
    largest = max((group.share for groups in found for group in groups), default=0)
    return f"{max(map(len, found))} ({largest:.1%})"


def planted(seed, features=3, share=0.005, shift=10, spread=0.1, moved=1, shape=np.asarray):
    random, names = np.random.default_rng(seed), [f"x{number}" for number in range(features)]

    def events(rows=20_000):
        numbers, attacks = random.normal(size=(rows, features)), random.random(rows) < share
        numbers[attacks, :moved] = shift + spread * numbers[attacks, :moved]
        return dict(zip(names, shape(numbers).T, strict=True)), attacks

    return outcome(events()[0], *events(), names)


def correlated(numbers):
    """The last feature follows the first, but for the planted rows, where it opposes it."""
    first, planted_rows = numbers[:, 0].copy(), numbers[:, 0] > 8
    first[planted_rows] -= 8
    last = np.where(planted_rows, -first, first) + 0.2 * numbers[:, -1]
    return np.column_stack([first, numbers[:, 1:-1], last])


PLANTED = {
    "Tight, 10 deviations out": {},
    "Tight, 6 deviations out": {"shift": 6},
    "As wide as normal rows, 10 deviations out": {"spread": 1},
    "As wide as normal rows, 8 deviations out": {"spread": 1, "shift": 8},
    "Wide, 6 deviations out in all 3 features": {"spread": 1, "shift": 6, "moved": 3},
    "2 of 30 features": {"features": 30, "moved": 2, "spread": 0.5},
    "Ordinary values against a correlation": {"shape": correlated},
    "2% of the rows": {"share": 0.02},
    "0.15% of the rows": {"share": 0.0015},
    "Lognormal, 6 deviations out": {"shift": 6, "shape": np.exp},
}


def main():
    headings = [
        "Incident",
        "Groups",
        "Repeat caught",
        "False alerts",
        "Caught without setting aside",
    ]
    print_table("Real attacks, trained on a shuffled half", headings, real_attacks())
    print_table(
        "Planted groups",
        headings,
        (summary(name, [planted(seed, **how) for seed in SEEDS]) for name, how in PLANTED.items()),
    )
    print_table(
        "Normal rows only: most false groups (the largest one's share of its key)",
        ["History", "In order", "Shuffled"],
        harmless_lumps(),
    )


if __name__ == "__main__":
    main()
