"""`train` beside one PyOD AutoEncoder and one IsolationForest per key, all with their defaults."""

from functools import partial

from pyod.models.auto_encoder import AutoEncoder
from sklearn.ensemble import IsolationForest

import streamscore
from benchmarks.generated import feature_names, generate
from benchmarks.tables import print_table
from benchmarks.timing import seconds_of

KEYS_TIMED = 2
SHAPES = [(5, 6_000, 3), (5, 6_000, 34), (5, 20_000, 3), (1_000, 1_000, 3), (1_000, 6_000, 3)]
PEERS = [partial(AutoEncoder, verbose=0), partial(IsolationForest, n_jobs=-1)]


def measure():
    for keys, rows, width in SHAPES:
        features, history = feature_names(width), generate(keys * rows, width, keys)
        ours = seconds_of(partial(streamscore.train, history, key="service", features=features))
        groups = history.to_pandas().groupby("service")
        sample = [groups.get_group(f"service-{n}")[features].to_numpy() for n in range(KEYS_TIMED)]
        encoder, forest = (
            keys / KEYS_TIMED * sum(seconds_of(partial(peer().fit, each), 0) for each in sample)
            for peer in PEERS
        )
        figures = f"{ours:.2f}", f"{encoder:,.1f}", f"{encoder / ours:.0f}x", f"{forest:.2f}"
        yield f"{keys:,}", f"{rows:,}", width, *figures


def warm_up() -> None:
    features, history = feature_names(3), generate(1_000)
    streamscore.train(history, key="service", features=features)
    for peer in PEERS:
        peer().fit(history.to_pandas()[features].to_numpy())


if __name__ == "__main__":
    warm_up()
    headings = ["Keys", "Rows a key", "Features", "streamscore, s", "AutoEncoder, s", "Ratio"]
    print_table("`train`", [*headings, "IsolationForest, s"], measure())
