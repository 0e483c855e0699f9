"""How the other commands' time grows from a tenth of the input to all of it."""

import tempfile
from functools import partial
from pathlib import Path

import pyarrow.csv

import streamscore
from benchmarks.generated import feature_names, generate
from benchmarks.tables import print_table
from benchmarks.timing import STREAMSCORE, command_seconds, seconds_of
from streamscore.alerts.incidents.backtest import incidents_in
from streamscore.config.incidents import IncidentsConfig
from tests.support.alerts import START, attack

ROWS = 1_000_000
CONFIG = "events: {key: service, features: [duration, src_bytes, dst_bytes], time: ts}"


def commands(folder: Path, rows: int) -> dict:
    data, config, out = folder / "events.csv", folder / "config.yaml", folder / "out.csv"
    config.write_text(CONFIG)
    events = generate(rows, outliers=0.002)
    labels = [events["src_bytes"].to_numpy() > 50_000]
    pyarrow.csv.write_csv(events.append_column("label", labels), data)
    evaluate = "evaluate", data, "-m", folder / "models", "-o", folder / "report.html"
    return {
        "init": ("init", data),
        "evaluate --label": (*evaluate, "--label", "label"),
        "curate": ("curate", data, "-c", config, "-o", out),
        "curate --label": ("curate", data, "-c", config, "-o", out, "--label", "label"),
    }


def seconds(folder: Path, rows: int) -> dict[str, float]:
    taken = {
        name: command_seconds(*STREAMSCORE, *words)
        for name, words in commands(folder, rows).items()
    }
    alerts = [each for key in range(rows // 1000) for each in attack(START, 1000, key=str(key))]
    return taken | {
        "incidents, without Kafka": seconds_of(partial(incidents_in, alerts, IncidentsConfig()))
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        history = generate(200_000, seed=1)
        streamscore.train(history, key="service", features=feature_names(3), time="ts").save(
            folder / "models"
        )
        seconds(folder, 5_000)  # fills the compiler's cache
        tenth, whole = seconds(folder, ROWS // 10), seconds(folder, ROWS)
    print_table(
        "Growth",
        ["Command", f"{ROWS // 10:,} rows, s", f"{ROWS:,} rows, s", "Growth"],
        (
            (name, f"{tenth[name]:.1f}", f"{whole[name]:.1f}", f"{whole[name] / tenth[name]:.1f}x")
            for name in whole
        ),
    )
