"""Time and peak memory of `train` and `score` as a file grows.

python -m benchmarks.memory [--keys KEYS] [ROWS...]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.tables import print_table
from benchmarks.timing import STREAMSCORE

SIZES = (500_000, 5_000_000, 50_000_000)
PART_ROWS = 1_000_000
CONFIG = "events: {key: service, time: ts, features: [duration, src_bytes, dst_bytes]}"


def write_events(path: Path, rows: int, keys: int) -> None:
    from pyarrow.csv import CSVWriter
    from pyarrow.parquet import ParquetWriter

    from benchmarks.generated import generate

    writer = CSVWriter if path.suffix == ".csv" else ParquetWriter
    with writer(path, generate(1).schema) as file:
        for start in range(0, rows, PART_ROWS):
            file.write_table(generate(min(PART_ROWS, rows - start), keys=keys, seed=start))


def measure(*arguments: object) -> tuple[float, float]:
    """A command's seconds, and its peak resident megabytes."""
    started = time.perf_counter()
    command = [*STREAMSCORE, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        messages = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(messages.decode())
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - started, peak_bytes / 1e6


def run(folder: Path, kind: str, rows: int, keys: int):
    data, config, models = folder / f"events.{kind}", folder / "config.yaml", folder / "models"
    config.write_text(CONFIG)
    # A child's peak starts at its parent's size, so the parent holds no data.
    with ProcessPoolExecutor(1) as elsewhere:
        elsewhere.submit(write_events, data, rows, keys).result()
    yield "train", *measure("train", data, "-c", config, "-o", models)
    yield "score", *measure("score", data, "-m", models, "-o", folder / f"scored.{kind}")


def results(sizes, keys):
    with tempfile.TemporaryDirectory() as scratch:
        list(run(Path(scratch), "csv", 10_000, 5))  # fills the compiler's cache
    for kind in ("csv", "parquet"):
        for rows in sizes:
            with tempfile.TemporaryDirectory() as scratch:
                for command, seconds, peak in run(Path(scratch), kind, rows, keys):
                    yield f"`{command}`", kind, f"{rows:,}", f"{seconds:.1f}", f"{peak:,.0f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=SIZES)
    parser.add_argument("--keys", type=int, default=5)
    asked = parser.parse_args()
    headings = ["Command", "Format", "Rows", "Seconds", "Peak memory, MB"]
    print_table("Growth with the file", headings, results(asked.rows, asked.keys))
