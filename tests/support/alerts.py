"""Alerts as the scorer would publish them for simulated traffic."""

from datetime import UTC, datetime
from itertools import count

import msgspec
import numpy as np

from streamscore.alerts.record import Alert, Reason, Source, Traffic

START = 1_800_000_000.0
_ids = count()


def alert(time, key="web", feature="bytes", observed=9.0, rank=0.9995, events=1, seconds=0.01):
    return Alert(
        id=f"alert-{next(_ids)}",
        time=datetime.fromtimestamp(round(time, 3), UTC),
        key={"service": key},
        rank=rank,
        threshold=0.999,
        outlier_factor=observed,
        cluster=0,
        code=(0, 0, 0),
        model=key,
        fallback=False,
        bundle="test",
        missing=(),
        known_group=None,
        reasons=(Reason(feature, observed, 5.0, 0.9),),
        source=Source("events", 0, 0),
        event=msgspec.Raw(b"{}"),
        traffic=Traffic(events, seconds),
    )


def chance_alerts(start, seconds, rate, seed=0, **fields):
    """Those of `rate` normal events a second, with a calibrated rank."""
    random = np.random.default_rng(seed)
    time = start
    while (time := time + (gap := int(random.geometric(0.001))) / rate) < start + seconds:
        rank = 1 - 0.001 * random.random()
        yield alert(time, rank=rank, events=gap, seconds=gap / rate, **fields)


def attack(start, alerts, spacing=0.01, **fields):
    return [alert(start + i * spacing, seconds=spacing, **fields) for i in range(alerts)]
