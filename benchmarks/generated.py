"""Seeded events of any size and width, for the speed benchmarks."""

import numpy as np
import pyarrow as pa


def feature_names(features: int) -> list[str]:
    return ["duration", "src_bytes", "dst_bytes", *(f"f{n}" for n in range(3, features))]


def generate(rows: int, features: int = 3, keys: int = 5, outliers: float = 0, seed: int = 0):
    """Correlated log-normal counts whose level depends on the key. Keys are equally likely."""
    random = np.random.default_rng(seed)
    key = random.integers(keys, size=rows)
    levels = np.random.default_rng(keys).uniform(4, 8, (features, keys))
    size = random.standard_normal(rows)
    columns = {
        "id": np.arange(rows),
        "ts": 1_800_000_000_000 + np.arange(rows),
        "service": pa.array([f"service-{n}" for n in range(keys)]).take(key),
    }
    for name, level in zip(feature_names(features), levels, strict=True):
        logged = level[key] + 0.4 * size + 0.2 * random.standard_normal(rows)
        columns[name] = np.exp(logged).astype(np.int64)
    columns["src_bytes"][random.random(rows) < outliers] *= 1000
    return pa.table(columns)
