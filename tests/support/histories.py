"""Small generated histories of service traffic."""

import numpy as np
import pandas as pd

import streamscore

START = 1_704_067_200
DAY = 86_400
EVENTS = {"key": "service", "features": ["size", "delay"], "time": "time"}
SIZES = {"web": 500, "mail": 5_000, "dns": 80, "ntp": 90_000}


def traffic(seed=0, days=4, first_day=0, **rows):
    """Each service has a size of its own. By default `dns` is small and `ntp` is rare."""
    random = np.random.default_rng(seed)
    rows = rows or {"web": 4_000, "mail": 2_000, "dns": 60, "ntp": 3}
    services = random.permutation(np.repeat(list(rows), list(rows.values())))
    count = len(services)
    return pd.DataFrame(
        {
            "service": services,
            "size": pd.Series(services).map(SIZES) * random.normal(1, 0.1, count),
            "delay": random.lognormal(0, 0.3, count),
            "method": random.choice(["get", "put"], count, p=[0.8, 0.2]),
            "time": START + DAY * np.linspace(first_day, first_day + days, count),
        }
    )


def trained(history, **settings):
    return streamscore.train(history, **(EVENTS | settings))
