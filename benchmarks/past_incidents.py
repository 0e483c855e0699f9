"""Whether an incident in the history hides its repeat."""

import numpy as np
import pandas as pd

import streamscore
from benchmarks.data import public_data
from benchmarks.tables import print_table

KDD_FEATURES = ["duration", "src_bytes", "dst_bytes"]
SEEDS = range(3)


def trained(history, features, timed=False, **settings):
    history = history.assign(time=1_700_000_000 + 60 * np.arange(len(history)))
    return streamscore.train(history, features=features, time="time" if timed else None, **settings)


def as_a_burst(history):
    """The attacks in the middle of the history, where they are a quarter of the traffic."""
    attacks = history["label"].to_numpy() == 1
    random, start = np.random.default_rng(0), 0.5 - 2 * attacks.mean()
    times = random.random(len(history))
    return history.iloc[np.argsort(np.where(attacks, start + 4 * attacks.mean() * times, times))]


def outcome(history, later, features):
    """For each way of training, the alert rates of the later attacks and normal rows."""
    attacks = later["label"].to_numpy() == 1
    for bundle in (
        trained(history[history["label"] == 0], features),
        trained(history, features, training={"set_aside": False}),
        trained(history, features),
        trained(as_a_burst(history), features, timed=True),
    ):
        alert = streamscore.Scorer(bundle).score(later).alert
        yield alert[attacks].mean(), alert[~attacks].mean()


def summary(name, outcomes):
    caught, false = 100 * np.array([list(each) for each in outcomes]).T
    spans = (f"{each.min():.1f} to {each.max():.1f}" for each in caught[2:])
    return name, *(f"{each.mean():.1f}" for each in caught[:2]), *spans, f"{false[2:].max():.2f}"


def shuffled_halves(events, seed, features):
    events = events.sample(frac=1, random_state=seed)
    return outcome(events[: len(events) // 2], events[len(events) // 2 :], features)


def real_attacks():
    http = pd.read_csv(public_data("kdd99_http.csv.gz"))
    yield summary("KDD http", [shuffled_halves(http, seed, KDD_FEATURES) for seed in SEEDS])
    mixed = pd.read_csv(public_data("kdd99_10pct.csv.gz"))
    features = list(mixed.select_dtypes("number").columns.drop("label"))
    normal = mixed[mixed["label"] == 0].sample(40_000, random_state=0)
    for attack in ("neptune", "teardrop", "satan", "portsweep", "pod", "back", "smurf", "ipsweep"):
        events = pd.concat([normal, mixed[mixed["attack"] == attack].sample(200, random_state=0)])
        outcomes = [shuffled_halves(events, seed, features) for seed in SEEDS]
        yield summary(f"KDD {attack}, {len(features)} features", outcomes)
    with np.load(public_data("adbench/32_shuttle.npz")) as arrays:
        shuttle = pd.DataFrame(arrays["X"]).add_prefix("x").assign(label=arrays["y"])
    events = pd.concat([shuttle.query("label == 0")[:40_000], shuttle.query("label == 1")[:200]])
    features = list(events.columns.drop("label"))
    yield summary("Shuttle", [shuffled_halves(events, seed, features) for seed in SEEDS])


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
        ways = (normal, True), (normal, False), (normal.sample(frac=1, random_state=0), False)
        yield name, *(false_groups(history, features, key, timed) for history, timed in ways)


def false_groups(history, features, key, timed):
    bundles = [trained(history, features, timed, key=key, seed=seed) for seed in SEEDS]
    found = [bundle.manifest.groups for bundle in bundles]
    largest = max((group.share for groups in found for group in groups), default=0)
    alerts = max(streamscore.Scorer(bundle).score(history).alert.mean() for bundle in bundles)
    return f"{max(map(len, found))} ({largest:.1%}), {alerts:.2%}"


def planted(seed, features=3, share=0.005, shift=10, spread=0.1, moved=1, shape=np.asarray):
    random, names = np.random.default_rng(seed), [f"x{number}" for number in range(features)]

    def events(rows=20_000):
        numbers, attacks = random.normal(size=(rows, features)), random.random(rows) < share
        numbers[attacks, :moved] = shift + spread * numbers[attacks, :moved]
        return pd.DataFrame(shape(numbers), columns=names).assign(label=attacks)

    return outcome(events(), events(), names)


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
        "Never seen",
        "Not set aside",
        "Shuffled, no time",
        "A burst in time",
        "Most false alerts",
    ]
    print_table("Real attacks: % of the repeat caught", headings, real_attacks())
    print_table(
        "Planted groups",
        headings,
        (summary(name, [planted(seed, **how) for seed in SEEDS]) for name, how in PLANTED.items()),
    )
    print_table(
        "Normal rows only: most false groups (the largest one's share of its key), most alerts",
        ["History", "With a time", "In order, no time", "Shuffled, no time"],
        harmless_lumps(),
    )


if __name__ == "__main__":
    main()
