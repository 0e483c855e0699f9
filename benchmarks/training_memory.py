"""Peak memory of `streamscore train` as the rows and the keys grow."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from benchmarks.tables import print_table

SIZES = [(5_000_000, 5), (50_000_000, 5), (50_000_000, 10_000)]
PIECE = 250_000


def write_history(path, rows, keys):
    random = np.random.default_rng(0)
    schema = pa.schema([("key", pa.int64()), *((name, pa.float32()) for name in "abc")])
    with parquet.ParquetWriter(path, schema, compression="none", use_dictionary=False) as writer:
        for _ in range(rows // PIECE):
            numbers = random.standard_normal((3, PIECE), np.float32)
            writer.write_table(pa.table([random.integers(0, keys, PIECE), *numbers], schema=schema))


def peak_megabytes(rows, keys):
    with TemporaryDirectory() as folder:
        history, config = Path(folder, "history.parquet"), Path(folder, "config.yaml")
        write_history(history, rows, keys)
        config.write_text("events: {key: key, features: [a, b, c]}")
        command = [sys.executable, "-m", "streamscore", "train", history, "-c", config]
        trainer = subprocess.Popen([*command, "-o", folder], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(trainer.pid, 0)
        if status:
            sys.exit("Training failed.")
        return usage.ru_maxrss // 1024


if __name__ == "__main__":
    print_table(
        "Peak resident memory of train, 3 features, Parquet",
        ["Rows", "Keys", "MB"],
        ([f"{rows:,}", f"{keys:,}", peak_megabytes(rows, keys)] for rows, keys in SIZES),
    )
