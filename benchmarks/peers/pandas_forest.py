"""The peer for files: `python pandas_forest.py DATA FORESTS OUT` scores with a forest per key."""

import sys

import joblib
import numpy as np
import pandas as pd

data, forests, out = sys.argv[1:]
is_csv = data.endswith(".csv")
rows = pd.read_csv(data, engine="pyarrow") if is_csv else pd.read_parquet(data)
scores = np.empty(len(rows))
with joblib.parallel_config("threading", n_jobs=-1):
    for key, (features, forest) in joblib.load(forests).items():
        chosen = (rows["service"] == key).to_numpy()
        scores[chosen] = -forest.score_samples(rows.loc[chosen, features].to_numpy())
rows["score"], rows["alert"] = scores, scores > 0.7
if is_csv:
    rows.to_csv(out, index=False)
else:
    rows.to_parquet(out)
