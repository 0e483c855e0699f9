"""Lumps of alike, high-scoring rows that stand apart from the rest: past incidents, as a rule.

A lump is a box around which a shell is nearly empty. A natural tail is no lump, since it always
has more rows on its inner side than it holds. Boxes are sought in a compressed space: the asinh
of each feature's distance from its median, in spreads.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from streamscore.model.boxes import Box, Find, Floats, Mask, least_rows
from streamscore.model.spread import centre_and_spread, grain

LARGEST_LUMP = 0.025
_SHELL_OF_BOX, _SHELL_OF_ALL = 0.1, 0.0004
"""The most that a shell holds. So a large lump, which would be a costly mistake, is lonelier."""
_LEAST_HALF_WIDTH, _SHELL = 0.15, 0.35
"""In a tail, a step of 0.35 is a factor of 1.4."""
_DEVIATIONS = 3.5
_TIGHT, _WIDE = 1.1, 1.5
"""Ranges over a factor of 3 and of 4.5."""
_FAR = 1.9
"""A distance of 3.3 spreads."""
_MOST_AS_FAR = 0.002
"""A lump near a tail is not remote: more than this share of the other rows go half as far."""
_LARGEST = np.finfo(np.float64).max
_SEEDS, _SEED_CANDIDATES, _GROWTH_STEPS = 24, 256, 12


class _Sizes(NamedTuple):
    """In rows."""

    least: int
    most: int
    most_in_shell: float

    def isolate(self, inside: int, with_shell: int) -> bool:
        allowed = min(inside * _SHELL_OF_BOX, self.most_in_shell)
        return self.least <= inside <= self.most and with_shell - inside <= allowed


def find_lumps(numbers: Floats, factors: Floats) -> list[Find]:
    """The isolated boxes among the rows with the highest outlier factors."""
    least, most = least_rows(len(numbers)), int(LARGEST_LUMP * len(numbers))
    if most < least or not numbers.size:
        return []
    sizes = _Sizes(least, most, max(1, _SHELL_OF_ALL * len(numbers)))
    # On this scale, one step of a discrete feature stays within a shell.
    centre, spread = centre_and_spread(numbers, 2 * grain(numbers))
    with np.errstate(over="ignore"):
        points = np.arcsinh(np.clip((numbers - centre) / spread, -_LARGEST, _LARGEST))
    mostly_tied = (points == 0).mean(axis=0) > 0.5
    top = np.argsort(-factors, kind="stable")[: 2 * most]
    suspects, suspect_numbers = np.nan_to_num(points[top]), numbers[top]
    boxes = []
    for stages in _growths(suspects, sizes):
        for stage in stages:
            box = stage.freed(_tails(stage, suspect_numbers[stage.holds(suspects)], mostly_tied))
            if _stands_apart(box, suspects, sizes) and _stands_apart(box, points, sizes):
                boxes.append(_simplified(box, points, sizes))
                points = points[~boxes[-1].holds(points)]
                break
    return [Find(_in_units(box, centre, spread), _is_remote(box, points)) for box in boxes]


def _growths(suspects: Floats, sizes: _Sizes) -> Iterator[list[Box]]:
    """The boxes that grow from each crowded suspect, largest first."""
    least = sizes.least
    # The highest scores are tried most finely.
    picks = np.geomspace(least, len(suspects) + least - 1, _SEED_CANDIDATES).astype(int)
    seeds = suspects[np.unique(picks) - least]
    crowding = np.sort(_distances(seeds, seeds), axis=1)[:, min(5, len(seeds) - 1)]
    seeds = seeds[np.argsort(crowding, kind="stable")]
    for _ in range(_SEEDS):
        if not len(seeds):
            return
        (distances,) = _distances(seeds[:1], suspects)
        stages = list(_grown(suspects[np.argpartition(distances, least)[:least]], suspects, sizes))
        seeds = seeds[1:][~stages[0].holds(seeds[1:])]
        yield stages[::-1]


def _distances(seeds: Floats, points: Floats) -> Floats:
    """Squared, and mostly in what makes each seed unusual: elsewhere a lump may be wide."""
    weights = seeds**4 + 1e-9
    weights /= weights.sum(axis=1, keepdims=True)
    own = (weights * seeds**2).sum(axis=1, keepdims=True)
    return np.asarray(own - 2 * (weights * seeds) @ points.T + weights @ (points**2).T)


def _grown(members: Floats, suspects: Floats, sizes: _Sizes) -> Iterator[Box]:
    """Each box at which growth rests. It then goes on with the rows of that box's shell."""
    for _ in range(_GROWTH_STEPS):
        middle = members.mean(axis=0)
        half_width = np.maximum(_DEVIATIONS * members.std(axis=0), _LEAST_HALF_WIDTH)
        box = Box(middle - half_width, middle + half_width)
        near = suspects[_with_shell(box).holds(suspects)]
        inside = near[box.holds(near)]
        if len(near) <= len(members) or len(inside) > sizes.most:
            break
        if len(inside) <= len(members):
            yield box
        members = inside if len(inside) > len(members) else near
    yield box


def _with_shell(box: Box) -> Box:
    return Box(box.low - _SHELL, box.high + _SHELL)


def _tails(box: Box, members: Floats, mostly_tied: Mask) -> Mask:
    """The ranges that show nothing: a narrow feature stands apart whenever it leaves its place.

    Seen from a stand-in such as 999 for "never", all the real values look alike, so their own span
    counts too.
    """
    widths, bent = box.high - box.low, np.arcsinh(members)
    spans = np.fmax.reduce(bent, initial=np.nan) - np.fmin.reduce(bent, initial=np.nan)
    wide = np.fmax(widths, spans) > _WIDE
    return np.asarray(wide & (mostly_tied | (widths > 2 * _gaps_from_centre(box))))


def _stands_apart(box: Box, points: Floats, sizes: _Sizes) -> bool:
    near = points[_with_shell(box).holds(points)]
    return sizes.isolate(int(box.holds(near).sum()), len(near))


def _simplified(box: Box, points: Floats, sizes: _Sizes) -> Box:
    """Free the features that the isolation doesn't need, the most ordinary first."""
    misses = np.array([box.misses(points).T, _with_shell(box).misses(points).T])
    totals, needless = misses.sum(axis=1), ~box.bounded
    for feature in np.argsort(_gaps_from_centre(box))[:-1]:
        without = totals - misses[:, feature]
        inside, with_shell = (without == 0).sum(axis=1).tolist()
        if sizes.isolate(inside, with_shell):
            totals, needless[feature] = without, True
    return box.freed(needless)


def _gaps_from_centre(box: Box) -> Floats:
    """Negative where the range holds the centre."""
    return np.maximum(box.low, -box.high)


def _is_remote(box: Box, others: Floats) -> bool:
    half_as_far = _gaps_from_centre(box) - np.log(2)
    as_far = (np.where(box.low > 0, others, -others) >= half_as_far).mean(axis=0)
    far_and_tight = (_gaps_from_centre(box) > _FAR) & (box.high - box.low < _TIGHT)
    return bool((far_and_tight & (as_far <= _MOST_AS_FAR)).any())


def _in_units(box: Box, centre: Floats, spread: Floats) -> Box:
    with np.errstate(over="ignore"):
        ends = centre + spread * np.sinh([box.low, box.high])
    return Box(*np.where(box.bounded, np.clip(ends, -_LARGEST, _LARGEST), ends))
