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


@dataclass(frozen=True, slots=True)
class Incident:
    box: Box
    members: NDArray[np.bool_]
    times: Floats
    """Of those members that have one."""


class IncidentFinder:
    def __init__(self, config: Config, names: Sequence[str]) -> None:
        self._enabled = config.training.set_aside
        features = config.require_events().features
        self._normal = [
            (_box(each, features), _keys(each, names)) for each in config.training.normal
        ]

    def find(self, key: int, numbers: Floats, times: Floats, factors: Floats) -> list[Incident]:
        if not self._enabled:
            return []
        known = times[~np.isnan(times)]
        timed = len(known) > len(times) / 2 and known.min() < known.max()
        incidents = []
        for box in find_groups(numbers, factors, LARGEST_ENDED_SHARE if timed else LARGEST_SHARE):
            members = box.holds(numbers)
            group = Incident(box, members, times[members & ~np.isnan(times)])
            if not (self._is_declared(key, numbers[members]) or (timed and _goes_on(group, known))):
                incidents.append(group)
        return incidents

    def _is_declared(self, key: int, members: Floats) -> bool:
        normal = np.zeros(len(members), np.bool_)
        for box, keys in self._normal:
            if keys is None or key in keys:
                normal |= box.holds(members)
        return bool(normal.mean() > 0.5)


def _goes_on(group: Incident, history: Floats) -> bool:
    """Whether a group recurs in every third of the history, or is large and still there."""
    *thirds, lately = np.quantile(history, [1 / 3, 2 / 3, 0.95])
    in_thirds = np.bincount(np.searchsorted(thirds, group.times), minlength=3)
    recurs = in_thirds.min() >= max(len(group.times) / 10, 1)
    persists = group.members.mean() > LARGEST_SHARE and (group.times > lately).mean() > 0.02
    return bool(recurs or persists)


def _keys(normal: NormalRange, names: Sequence[str]) -> list[int] | None:
    return None if normal.key is None else find_key(normal.key, names, "training.normal")


def _box(normal: NormalRange, features: Sequence[str]) -> Box:
    if unknown := [name for name in normal.features if name not in features]:
        raise UserError(
            f"`training.normal` names `{unknown[0]}`, which is not in `events.features`."
        )
    ranges = np.array([normal.features.get(name, (-np.inf, np.inf)) for name in features])
    return Box(ranges[:, 0], ranges[:, 1])
