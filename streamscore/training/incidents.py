"""Deciding which groups in a key's history are past incidents.

Left in the history, an incident lifts the threshold above its own repeat.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from streamscore.bundle.names import find_key
from streamscore.config.root import Config
from streamscore.config.training import NormalRange
from streamscore.errors import UserError
from streamscore.model.boxes import Box, Floats, Mask, least_rows
from streamscore.model.bursts import find_bursts
from streamscore.model.lumps import LARGEST_LUMP, find_lumps
from streamscore.training.recurrence import goes_on, recurs_in_order

_HIGH = 0.997
"""Below the default threshold, which the stragglers of an incident may still hold up."""
_LEAST_EXCESS, _LUMP_EXCESS, _BURST_EXCESS = 1.2, 1.7, 3.5
"""The least is for a remote group, or a lump that is over. Any wandering series has bursts."""
_CHEAP_SHARE = 0.007
"""A harmless group costs its whole share in false alerts, so more than this needs more proof."""
_REMOTE_RISK, _ENDED_RISK = 0.5, 0.25
"""How much of its share a group risks if it is remote, or if its times show that it is over."""
_RECURRING_DOUBT = 20
"""For a group that recurs, to judge by the order of the rows alone."""


@dataclass(frozen=True, slots=True)
class Incident:
    box: Box
    members: Mask
    own: Mask
    """The members that no earlier box holds. It is judged by these."""
    times: Floats
    """Of those that have one."""
    least_excess: float
    """How many times the other rows' high quantile it must score, once a model forgets it."""
    risk: float
    """The share of events that may alert in vain for its sake."""


def confirmed(
    suspects: Sequence[Incident], normal_share: float, factors: Floats, held_out: Floats
) -> list[Incident]:
    """The suspects that stand out to a model that was fitted without any of them.

    They need not outscore the remote groups that were found to be normal.
    """
    bar = np.quantile(held_out, _HIGH - min(normal_share, LARGEST_LUMP))
    excesses = [np.median(factors[each.own]) / bar for each in suspects]

    def margin(place: int, other_risks: float = 0.0) -> float:
        doubt = max(1, ((suspects[place].risk + other_risks) / _CHEAP_SHARE) ** 3)
        return float(excesses[place] / (suspects[place].least_excess * doubt))

    kept: list[int] = []
    for place in sorted(range(len(suspects)), key=margin, reverse=True):
        if margin(place, sum(suspects[other].risk for other in kept)) > 1:
            kept.append(place)
    return [suspects[place] for place in sorted(kept)]


class IncidentFinder:
    def __init__(self, config: Config, names: Sequence[str]) -> None:
        self._enabled = config.training.set_aside
        features = config.require_events().features
        self._normal = [
            (_box(each, features), _keys(each, names)) for each in config.training.normal
        ]

    def find(
        self, key: int, numbers: Floats, times: Floats, factors: Floats
    ) -> tuple[list[Incident], float]:
        """The suspects among a key's rows as they came, and the share of remote, normal ones."""
        if not self._enabled:
            return [], 0.0
        dated = ~np.isnan(times)
        timed = dated.mean() > 0.5 and np.nanmin(times) < np.nanmax(times)
        lump_excess = _LEAST_EXCESS if timed else _LUMP_EXCESS
        finds = [(find, lump_excess) for find in find_lumps(numbers, factors)]
        if timed:
            finds += [(find, _BURST_EXCESS) for find in find_bursts(numbers[dated], times[dated])]
        suspects, normal_share, least = [], 0.0, least_rows(len(numbers))
        seen, normal = np.zeros((2, len(numbers)), np.bool_)
        for (box, remote), least_excess in finds:
            members = box.holds(numbers)
            own = members & ~seen
            if own.sum() < least or (members & normal).sum() >= least:
                continue
            seen |= own
            is_lasting = timed and goes_on(own[dated], times[dated])
            if is_lasting or self._is_declared(key, numbers[own]):
                normal |= own
                normal_share += float(own.mean()) * remote
                continue
            excess = _LEAST_EXCESS if remote else least_excess
            if not timed and recurs_in_order(own, factors):
                excess *= _RECURRING_DOUBT
            risk = members.mean() * (_ENDED_RISK if timed else _REMOTE_RISK if remote else 1)
            suspects.append(Incident(box, members, own, times[own & dated], excess, float(risk)))
        return suspects, normal_share

    def _is_declared(self, key: int, members: Floats) -> bool:
        normal = np.zeros(len(members), np.bool_)
        for box, keys in self._normal:
            if keys is None or key in keys:
                normal |= box.holds(members)
        return bool(normal.mean() > 0.5)


def _keys(normal: NormalRange, names: Sequence[str]) -> list[int] | None:
    return None if normal.key is None else find_key(normal.key, names, "training.normal")


def _box(normal: NormalRange, features: Sequence[str]) -> Box:
    if unknown := [name for name in normal.features if name not in features]:
        raise UserError(
            f"`training.normal` names `{unknown[0]}`, which is not in `events.features`."
        )
    ranges = np.array([normal.features.get(name, (-np.inf, np.inf)) for name in features])
    return Box(*ranges.T.astype(np.float64, order="C"))
