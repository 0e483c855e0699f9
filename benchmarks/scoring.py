"""`Scorer.score` and `streamscore score`, beside IsolationForest, and the commands' start-up."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pyarrow.csv
import pyarrow.parquet
from sklearn.ensemble import IsolationForest

import streamscore
from benchmarks.generated import feature_names, generate
from benchmarks.tables import print_table
from benchmarks.timing import STREAMSCORE, command_seconds, seconds_of
from streamscore.events.sources import read_batches

FILE_ROWS = 10_000_000
WRITERS = {"csv": pyarrow.csv.write_csv, "parquet": pyarrow.parquet.write_table}


def in_memory():
    """Each side gets its own plainest input: a dict of columns, and a matrix."""
    for width in (3, 30, 100):
        features = feature_names(width)
        history = generate(30_000, width, keys=1, seed=1).to_pandas()[features]
        scorer = streamscore.Scorer(streamscore.train(history, features=features))
        forest = IsolationForest(random_state=0).fit(history.to_numpy())
        scorer.score(history)
        for rows in (1, 100, 10_000, 1_000_000):
            events = generate(rows, width, keys=1)
            columns = {name: events[name].to_numpy() for name in features}
            ours = seconds_of(partial(scorer.score, columns), 0.5)
            matrix = np.column_stack(list(columns.values()))
            peers = seconds_of(partial(forest.score_samples, matrix), 0.5)
            yield (
                width,
                f"{rows:,}",
                f"{ours * 1e3:,.3f}",
                f"{peers * 1e3:,.2f}",
                f"{peers / ours:.1f}x",
            )


def ensemble_sizes():
    for width in (3, 34):
        features, history, events = (
            feature_names(width),
            generate(200_000, width),
            generate(50_000, width, seed=1),
        )
        for networks in (1, 4, 16):
            settings = {"key": "service", "features": features, "model": {"networks": networks}}
            train = partial(streamscore.train, history, **settings)
            scorer = streamscore.Scorer(train())
            batch = next(iter(read_batches(events, scorer.bundle.events))).batch
            scoring = seconds_of(partial(scorer.score_batch, batch), 0.3) / len(batch)
            yield width, networks, f"{scoring * 1e6:.2f}", f"{seconds_of(train, 0):.2f}"


def prepare(folder: Path) -> None:
    features, history = feature_names(3), generate(200_000, seed=1).to_pandas()
    streamscore.train(history, key="service", features=features).save(folder / "models")
    forests = {
        key: (features, IsolationForest(random_state=0).fit(rows[features].to_numpy()))
        for key, rows in history.groupby("service")
    }
    joblib.dump(forests, folder / "forests")


def start_up(folder: Path):
    pyarrow.csv.write_csv(generate(100), folder / "small.csv")
    score = ("score", folder / "small.csv", "-m", folder / "models")
    for title, arguments in {"`--help`": ("--help",), "`score`, 100 rows": score}.items():
        command_seconds(*STREAMSCORE, *arguments)  # fills the compiler's cache
        yield title, f"{command_seconds(*STREAMSCORE, *arguments, budget=3):.2f}"


def files(folder: Path):
    peer = Path(__file__).with_name("peers") / "pandas_forest.py"
    for kind, write in WRITERS.items():
        data, out = folder / f"events.{kind}", folder / f"scored.{kind}"
        write(generate(FILE_ROWS), data)
        ours = command_seconds(*STREAMSCORE, "score", data, "-m", folder / "models", "-o", out)
        peers = command_seconds(sys.executable, peer, data, folder / "forests", out)
        yield kind, f"{ours:.1f}", f"{peers:.1f}", f"{peers / ours:.1f}x"


if __name__ == "__main__":
    headings = ["Features", "Rows", "streamscore, ms", "IsolationForest, ms", "Ratio"]
    print_table("`Scorer.score`", headings, in_memory())
    headings = ["Features", "Networks", "Scoring on one core, µs/event", "Training 5 keys, s"]
    print_table("The number of networks", headings, ensemble_sizes())
    with tempfile.TemporaryDirectory() as scratch:
        prepare(Path(scratch))
        print_table("Start-up", ["Command", "Seconds"], start_up(Path(scratch)))
        headings = ["Format", "streamscore, s", "pandas + IsolationForest, s", "Ratio"]
        print_table(f"`score`, {FILE_ROWS:,} rows", headings, files(Path(scratch)))
