"""Groups of alike, high-scoring rows that stand apart from the rest: past incidents, as a rule.

Left in the history, an incident lifts the threshold above its own repeat. A group is a box, a
range for each feature that matters, around which a shell is nearly empty. A natural tail is no
group, since it always has more rows on its inner side than it holds.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from streamscore.model.spread import centre_and_spread

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_LEAST_ROWS, _LEAST_SHARE = 12, 0.0005
_ISOLATION, _MOST_ISOLATION = 10, 40
"""A box holds this many times the rows of its shell: the larger, the more a mistake would cost."""
_LEAST_HALF_WIDTH, _SHELL = 0.15, 0.35
"""In the compressed space, where a step of 0.35 in a tail is a factor of 1.4."""
_DEVIATIONS = 3.5
_WIDE, _FAR = 1.5, 1.9
"""A range over a factor of 4.5; a distance of 3.3 spreads."""
_COMPANY, _OUTSCORING = 1.5, 3
"""A far range counts only if most of the rows in it belong to the group."""
_LARGEST = np.finfo(np.float64).max
_SEEDS, _SUSPECTS, _GROWTH_STEPS = 24, 256, 8


@dataclass(frozen=True, slots=True)
class Box:
    """A closed range for each numeric feature. An infinite one also admits an absent value."""

    low: Floats
    high: Floats

    def holds(self, numbers: Floats) -> Mask:
        return np.asarray(~self.misses(numbers).any(axis=1))

    def misses(self, numbers: Floats) -> Mask:
        return ~((numbers >= self.low) & (numbers <= self.high)) & self.bounded

    @property
    def bounded(self) -> Mask:
        return np.isfinite(self.low) | np.isfinite(self.high)

    @property
    def distances(self) -> Floats:
        """From 0 to each range. Negative where the range holds 0."""
        return np.maximum(self.low, -self.high)

    @property
    def with_shell(self) -> "Box":
        return Box(self.low - _SHELL, self.high + _SHELL)


@dataclass(frozen=True, slots=True)
class _Sizes:
    """What a group may hold of a key's rows."""

    rows: int
    least: int
    most: int

    def isolate(self, inside: int, with_shell: int) -> bool:
        shell = with_shell - inside
        for_its_size = min(inside / self.rows / _LEAST_SHARE, _MOST_ISOLATION)
        needed = max(self.least, (shell + 1) * _ISOLATION, shell * for_its_size)
        return bool(needed <= inside <= self.most)


def find_groups(numbers: Floats, factors: Floats, largest_share: float) -> list[Box]:
    """The isolated groups among the rows with the highest outlier factors."""
    least = max(_LEAST_ROWS, int(_LEAST_SHARE * len(numbers)))
    most = int(largest_share * len(numbers))
    if most < least or not numbers.size:
        return []
    sizes = _Sizes(len(numbers), least, most)
    centre, spread = centre_and_spread(numbers)
    with np.errstate(over="ignore"):
        points = np.arcsinh(np.clip((numbers - centre) / spread, -_LARGEST, _LARGEST))
    top = np.argsort(-factors, kind="stable")[: most * 3 // 2]
    suspects, rest, groups = np.nan_to_num(points[top]), numbers, []
    for box in _dense_boxes(suspects, least):
        if _stands_apart(box, suspects, sizes) and _stands_apart(box, points, sizes):
            box = _simplified(box, points, sizes)
            members = box.holds(points)
            if _is_remote(box, points, factors) and not _is_tail(box, points, rest):
                groups.append(_in_units(box, centre, spread))
                points, factors, rest = points[~members], factors[~members], rest[~members]
    return [group for group in groups if group.holds(numbers).sum() >= least]


def _in_units(box: Box, centre: Floats, spread: Floats) -> Box:
    with np.errstate(over="ignore"):
        ends = centre + spread * np.sinh([box.low, box.high])
    return Box(*np.where(box.bounded, np.clip(ends, -_LARGEST, _LARGEST), ends))


def _dense_boxes(suspects: Floats, least: int) -> Iterator[Box]:
    """Boxes grown from the most crowded suspects. The highest scores are tried most finely."""
    picks = np.unique(np.geomspace(least, len(suspects) + least - 1, _SUSPECTS).astype(int))
    seeds = suspects[picks - least]
    crowding = np.sort(_distances(seeds, seeds), axis=1)[:, min(5, len(seeds) - 1)]
    seeds = seeds[np.argsort(crowding, kind="stable")]
    for _ in range(_SEEDS):
        if not len(seeds):
            return
        box = _grown(seeds[0], suspects, least)
        seeds = seeds[1:][~box.holds(seeds[1:])]
        yield box


def _distances(seeds: Floats, points: Floats) -> Floats:
    """Squared, and mostly in what makes each seed unusual: elsewhere a group may be wide."""
    weights = seeds**4 + 1e-9
    weights /= weights.sum(axis=1, keepdims=True)
    own = (weights * seeds**2).sum(axis=1, keepdims=True)
    return np.asarray(own - 2 * (weights * seeds) @ points.T + weights @ (points**2).T)


def _grown(seed: Floats, suspects: Floats, least: int) -> Box:
    (distances,) = _distances(seed[None], suspects)
    members = suspects[np.argpartition(distances, least)[:least]]
    for _ in range(_GROWTH_STEPS):
        middle = members.mean(axis=0)
        half_width = np.maximum(_DEVIATIONS * members.std(axis=0), _LEAST_HALF_WIDTH)
        box = Box(middle - half_width, middle + half_width)
        held = suspects[box.holds(suspects)]
        if len(held) <= len(members):
            break
        members = held
    return box


def _stands_apart(box: Box, points: Floats, sizes: _Sizes) -> bool:
    near = points[box.with_shell.holds(points)]
    return sizes.isolate(int(box.holds(near).sum()), len(near))


def _is_remote(box: Box, points: Floats, factors: Floats) -> bool:
    """Lumpy data has many isolated lumps. An incident also lies far out, or outscores the rest."""
    members, in_range = box.holds(points), (~box.misses(points)).sum(axis=0)
    if ((box.distances > _FAR) & (in_range <= _COMPANY * members.sum())).any():
        return True
    tight = ((box.high - box.low)[box.bounded] < _WIDE).all()
    bar = np.quantile(factors[~members], 0.999) * (1 if tight else _OUTSCORING)
    return bool(np.median(factors[members]) > bar)


def _is_tail(box: Box, points: Floats, numbers: Floats) -> bool:
    """Whether all that sets a box apart is the whole tail of a narrow feature.

    One that is mostly a single value, such as 0, stands apart whenever it is any other.
    """
    # Seen from a stand-in such as 999 for "never", all the real values look alike.
    widths = np.fmax(box.high - box.low, np.ptp(np.arcsinh(numbers[box.holds(points)]), axis=0))
    mostly_tied = (points == 0).mean(axis=0) > 0.5
    tails = (widths > _WIDE) & (mostly_tied | (box.high - box.low > 2 * box.distances))
    telling = box.distances > (_FAR if box.distances.max() > _FAR else 0)
    return bool(tails[telling].all())


def _simplified(box: Box, points: Floats, sizes: _Sizes) -> Box:
    """Free the features that the isolation doesn't need, the most ordinary first."""
    low, high = box.low.copy(), box.high.copy()
    misses = np.array([box.misses(points).T, box.with_shell.misses(points).T])
    totals = misses.sum(axis=1)
    for feature in np.argsort(np.abs(low + high))[:-1]:
        without = totals - misses[:, feature]
        inside, with_shell = (without == 0).sum(axis=1)
        if sizes.isolate(inside, with_shell):
            totals, low[feature], high[feature] = without, -np.inf, np.inf
    return Box(low, high)
