"""Deciding which groups in a key's history are past incidents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from streamscore.bundle.names import find_key
from streamscore.config.root import Config
from streamscore.config.training import NormalRange
from streamscore.errors import UserError
from streamscore.model.groups import Box, find_groups

Floats = NDArray[np.float64]

LARGEST_SHARE = 0.025
LARGEST_ENDED_SHARE = 0.1
"""A larger group is an incident only if it is over. One that goes on may be the new normal."""
_SHARE_AT_THRESHOLD = 0.01
"""A harmless group costs its whole share in false alerts, so a larger one must score higher."""
_RECURRING_DOUBT = 10
"""The least excess of a group that recurs, to judge by the order of the rows alone."""
_ORDERED = 0.1
"""Neighbouring rows of a shuffled history are less alike than this."""


@dataclass(frozen=True, slots=True)
class Incident:
    box: Box
    members: NDArray[np.bool_]
    times: Floats
    """Of those members that have one."""
    least_excess: float
    """How many times the other rows' 0.999 quantile it must score, once a model forgets it."""

    def stands_out(self, own_factors: Floats, held_out: Floats) -> bool:
        return bool(np.median(own_factors) > self.least_excess * np.quantile(held_out, 0.999))


class IncidentFinder:
    def __init__(self, config: Config, names: Sequence[str]) -> None:
        self._enabled = config.training.set_aside
        features = config.require_events().features
        self._normal = [
            (_box(each, features), _keys(each, names)) for each in config.training.normal
        ]

    def find(self, key: int, numbers: Floats, times: Floats, factors: Floats) -> list[Incident]:
        """The suspects among a key's rows, which are in the order in which they came."""
        if not self._enabled:
            return []
        known = times[~np.isnan(times)]
        timed = len(known) > len(times) / 2 and known.min() < known.max()
        incidents = []
        for box in find_groups(numbers, factors, LARGEST_ENDED_SHARE if timed else LARGEST_SHARE):
            members = box.holds(numbers)
            excess = _least_excess(members, factors, timed)
            group = Incident(box, members, times[members & ~np.isnan(times)], excess)
            if not (self._is_declared(key, numbers[members]) or (timed and _goes_on(group, known))):
                incidents.append(group)
        return incidents

    def _is_declared(self, key: int, members: Floats) -> bool:
        normal = np.zeros(len(members), np.bool_)
        for box, keys in self._normal:
            if keys is None or key in keys:
                normal |= box.holds(members)
        return bool(normal.mean() > 0.5)


def _least_excess(members: NDArray[np.bool_], factors: Floats, timed: bool) -> float:
    size = float(members.mean()) / _SHARE_AT_THRESHOLD
    if timed:
        return min(size, 1)  # The times have shown that it doesn't recur.
    return _RECURRING_DOUBT * max(size, 1) if _recurs_in_order(members, factors) else size


def _goes_on(group: Incident, history: Floats) -> bool:
    """Whether a group recurs in every third of the history, or is large and still there."""
    lately = np.quantile(history, 0.95)
    persists = group.members.mean() > LARGEST_SHARE and (group.times > lately).mean() > 0.02
    return bool(persists or _recurs(group.times, history))


def _recurs(times: Floats, history: Floats) -> bool:
    thirds = np.searchsorted(np.quantile(history, [1 / 3, 2 / 3]), times)
    return bool(np.bincount(thirds, minlength=3).min() >= max(len(times) / 10, 1))


def _recurs_in_order(members: NDArray[np.bool_], factors: Floats) -> bool:
    """Row numbers stand in for times, unless the rows were shuffled: then every group recurs."""
    high = factors > np.median(factors)
    likeness = (high[1:] == high[:-1]).mean() - high.mean() ** 2 - (~high).mean() ** 2
    ordered = 2 * likeness > max(_ORDERED, 3 / np.sqrt(len(high)))
    rows = np.arange(len(members), dtype=np.float64)
    return bool(ordered and _recurs(rows[members], rows))


def _keys(normal: NormalRange, names: Sequence[str]) -> list[int] | None:
    return None if normal.key is None else find_key(normal.key, names, "training.normal")


def _box(normal: NormalRange, features: Sequence[str]) -> Box:
    if unknown := [name for name in normal.features if name not in features]:
        raise UserError(
            f"`training.normal` names `{unknown[0]}`, which is not in `events.features`."
        )
    ranges = np.array([normal.features.get(name, (-np.inf, np.inf)) for name in features])
    return Box(ranges[:, 0], ranges[:, 1])
