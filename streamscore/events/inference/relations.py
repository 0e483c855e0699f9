"""Choices that compare fields: the time, the key, and what counts up or repeats."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from streamscore.events.columns import Floats
from streamscore.events.inference.profile import Leaf
from streamscore.events.loops import factorize

_EVENT_TIMES = {"ts", "time", "timestamp", "datetime", "date", "eventtime", "createdat", "created"}
_KINDS = {"service", "type", "kind", "category", "action", "operation", "endpoint", "route"}
_KINDS |= {"key", "series", "metric", "sensor", "device", "host", "hostname", "app", "tenant"}
_NAME_BONUS = 0.15
_COST_OF_DOUBLING = 0.015
"""Twice the keys leaves each model half the history."""
_WORTH_A_KEY = 0.08
_ROWS_TO_JUDGE = 30


def event_time(times: Sequence[Leaf], events: int) -> Leaf | None:
    """The time that is best named, among those that most events have."""
    usual = [leaf for leaf in times if len(leaf.texts) * 2 > events]
    return max(usual, key=lambda leaf: "".join(leaf.words) in _EVENT_TIMES, default=None)


def is_named_as_key(leaf: Leaf) -> bool:
    words = [word for word in leaf.words if word not in ("id", "name")]
    return bool(words) and (words[-1] in _KINDS or words[-1].endswith("type"))


def best_key(candidates: Sequence[Leaf], numbers: Sequence[Leaf], events: int) -> Leaf | None:
    """The field across whose values the numbers differ most, with a bonus for a telling name."""
    ranked = [(leaf.rows, _ranks(leaf.as_numbers[0])) for leaf in numbers]

    def merit(key: Leaf) -> float:
        groups = groups_of(key, events)
        explained = [_explained(groups[rows], ranks) for rows, ranks in ranked]
        thinning = _COST_OF_DOUBLING * np.log2(len(key.counts))
        return float(np.mean(explained or [0]) - thinning + _NAME_BONUS * is_named_as_key(key))

    merits = [(merit(leaf), leaf) for leaf in candidates if _parts_events(leaf, events)]
    best, key = max(merits, key=lambda pair: pair[0], default=(0.0, None))
    return key if best >= _WORTH_A_KEY else None


def _parts_events(leaf: Leaf, events: int) -> bool:
    sizes = leaf.counts.values()
    is_flag = set(leaf.counts) <= {"true", "false"}
    is_list = any("," in text for text in leaf.counts)
    is_filled = len(leaf.texts) >= 0.9 * events and len(sizes) * 10 <= events
    return is_filled and not is_flag and not is_list and max(sizes) <= 0.95 * events


def groups_of(key: Leaf | None, events: int) -> NDArray[np.int32]:
    return factorize([key and key.texts.get(row) for row in range(events)]).codes


def _ranks(numbers: Floats) -> Floats:
    _, places, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    ranks: Floats = (counts.cumsum() - counts / 2)[places]
    return ranks - float(ranks.mean())


def _explained(groups: NDArray[np.int32], centred: Floats) -> float:
    """The share of the variance that lies between groups, less what chance would put there."""
    sizes = np.bincount(groups)
    between = (np.bincount(groups, centred) ** 2 / np.maximum(sizes, 1)).sum()
    chance = (np.count_nonzero(sizes) - 1) / len(groups)
    return float(between / (np.square(centred).sum() or 1.0) - chance)


def counters(
    numbers: Sequence[Leaf], owners: Sequence[Leaf | None], time: Leaf | None, events: int
) -> list[Leaf]:
    """The numbers that count upwards for each value of one of the `owners`."""
    clock = np.full(events, np.nan)  # rows without a time stay in input order
    if time:
        clock[time.rows] = time.as_times
    groupings = [groups_of(owner, events) for owner in owners]
    return [leaf for leaf in numbers if any(_is_counter(leaf, g, clock) for g in groupings)]


def _is_counter(leaf: Leaf, groups: NDArray[np.int32], clock: Floats) -> bool:
    """Whether it rises with time within each group, but for an occasional reset."""
    numbers = leaf.as_numbers[0]
    rows, numbers = leaf.rows[np.isfinite(numbers)], numbers[np.isfinite(numbers)]
    order = np.lexsort((clock[rows], groups[rows]))
    steps = np.diff(numbers[order])[np.diff(groups[rows][order]) == 0]
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    # A flag that is raised once, late in its group, has risen too.
    has_left_zero = np.count_nonzero(numbers) * 2 > len(numbers)
    return bool(len(steps) >= _ROWS_TO_JUDGE and rises > 20 * falls and has_left_zero)


def repeats(categories: Sequence[Leaf], events: int) -> Iterator[Leaf]:
    """The fields that say what another one does, as a code beside its name."""
    seen = set()
    names = {leaf.name for leaf in categories}
    for leaf in categories:
        partition = groups_of(leaf, events).tobytes()
        # Two rare flags can agree by chance.
        is_varied = events - max(leaf.counts.values()) >= _ROWS_TO_JUDGE
        if f"{leaf.name}_name" in names or (is_varied and partition in seen):
            yield leaf
        seen.add(partition)
