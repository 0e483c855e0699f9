"""From the `alerts` settings to the rank above which each route's events alert."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from streamscore.bundle.names import find_key
from streamscore.config.alerts import AlertsConfig, Threshold
from streamscore.errors import UserError

DEFAULT_RANK = 0.999


def thresholds_for(
    alerts: AlertsConfig, names: Sequence[str], rows: NDArray[np.int64], days: float | None
) -> NDArray[np.float64]:
    """One rank for each name. Keys without a threshold of their own share the general budget."""
    thresholds = np.full(len(names), np.nan)
    for name, own in alerts.keys.items():
        named = find_key(name, names, "alerts.keys")
        setting = own if isinstance(own, Threshold) else Threshold(rank=own)
        if setting.is_set:
            thresholds[named] = _rank(setting, int(rows[named].sum()), days)
    rest = np.isnan(thresholds)
    thresholds[rest] = _rank(alerts, int(rows[rest].sum()), days)
    return thresholds


def _rank(setting: Threshold, rows: int, days: float | None) -> float:
    if setting.per_day is None:
        return DEFAULT_RANK if setting.rank is None else setting.rank
    if days is None:
        raise UserError(
            "`alerts.per_day` needs to know how many events come in a day. Train with "
            "`events.time` set, on events from more than one moment, or give `alerts.rank`."
        )
    if rows == 0:
        return DEFAULT_RANK
    if setting.per_day >= rows / days:
        raise UserError(
            f"`alerts.per_day` is {setting.per_day:,g}, but only {rows / days:,.1f} events came "
            "in a day, so every one would alert. Lower it."
        )
    return 1 - setting.per_day * days / rows
