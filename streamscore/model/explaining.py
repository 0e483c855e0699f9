"""What a model expected of an event, and how much of the outlier factor each feature caused."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamscore.model.blocks import Positions, block_end, model_at, scratch_floats, scratch_in
from streamscore.model.compiled import compiled, routine
from streamscore.model.curves import unsquash
from streamscore.model.errors import Desk, column_of, judge
from streamscore.model.inputs import unscaled
from streamscore.model.layout import CATEGORICAL, MODEL, NETWORK, Words
from streamscore.model.matrix import row_of
from streamscore.model.rows import ABSENT, Codes, Reals, Rows
from streamscore.model.simd import Pointer, record_at
from streamscore.model.surprise import (
    NO_PARTNER,
    Finding,
    error_for,
    examine,
    find_levels,
    value_of,
)


class Explanation(NamedTuple):
    numbers: Reals
    """The networks' mean reconstruction, in the user's units. NaN for a feature never seen."""
    categories: Codes
    """The most usual value in the event's place. `ABSENT` for a feature never seen."""
    shares: Reals
    """Numeric features, then categorical ones. Each row sums to 1, and an absent feature has 0."""


class Tally(NamedTuple):
    """The sums over networks from which an explanation is made."""

    log_errors: Reals
    weights: Reals
    expected: Reals
    expected_codes: Codes
    blame: Reals


@compiled
def tally_rows(words: Words, rows: Rows, slots: Codes, order: Positions, tally: Tally) -> None:
    scratch = np.empty(scratch_floats(words, len(slots)), np.float32)
    _tally_blocks(words, rows, slots, order, scratch, tally)


@routine
def _tally_blocks(
    words: Words,
    rows: Rows,
    slots: Codes,
    order: Positions,
    memory: NDArray[np.float32],
    tally: Tally,
) -> None:
    scratch, first = scratch_in(memory, words, len(order)), 0
    while first < len(order):
        events = order[first : block_end(order, slots, first)]
        model = model_at(words, slots[events[0]])
        network = model + record_at(model, MODEL).networks
        for _ in range(record_at(model, MODEL).network_count):
            desk = judge(network, rows.numbers, events, scratch.work, scratch.memos)
            for row in range(len(events)):
                _tally_network(network, desk, row, tally, events[row])
            network += record_at(network, NETWORK).size
        for row in range(len(events)):
            _tally_categoricals(model, rows, scratch.work, tally, events[row])
        first += len(events)


@routine
def _tally_network(network: Pointer, desk: Desk, row: int, tally: Tally, event: int) -> None:
    header = record_at(network, NETWORK)
    outputs = row_of(desk.best_outputs, row)
    tally.log_errors[event] += header.weight * math.log(desk.errors[row])
    squares = 1e-300
    for feature in range(header.features):
        squares += _squared_miss(network, desk, row, feature)
    for feature in range(header.features):
        column, output = column_of(network, feature), outputs[feature] * 1.0
        if header.squashed:
            output = unsquash((output - network[header.shifts + feature]) / header.squash_gain)
        share = _squared_miss(network, desk, row, feature) / squares
        tally.blame[event, column.source] += header.weight * share
        tally.expected[event, column.source] += header.weight * unscaled(output, column)
        tally.weights[event, column.source] += header.weight


@routine
def _squared_miss(network: Pointer, desk: Desk, row: int, feature: int) -> float:
    miss = row_of(desk.signals.inputs, row)[feature] - row_of(desk.best_outputs, row)[feature]
    emphasis = network[record_at(network, NETWORK).emphases + feature]
    return float(np.float64(miss * emphasis * row_of(desk.present, row)[feature]) ** 2)


@routine
def _tally_categoricals(
    model: Pointer, rows: Rows, levels: Pointer, tally: Tally, event: int
) -> None:
    """Turn the numeric shares into errors, and add the categorical errors beside them."""
    numbers, codes, blame = rows.numbers[event], rows.categories[event], tally.blame[event]
    numeric_error = math.exp(tally.log_errors[event])
    for feature in range(len(numbers)):
        blame[feature] *= numeric_error
    find_levels(model, codes, levels)
    categorical = model + record_at(model, MODEL).categoricals
    for feature in range(len(codes)):
        finding = examine(categorical, int(levels[feature]), numbers, levels)
        error = error_for(model, finding.surprise)
        if finding.partner != NO_PARTNER:
            # It takes two to make an odd pair.
            partners_half = (error - error_for(model, finding.alone)) / 2
            blame[finding.partner] += partners_half
            error -= partners_half
        blame[len(numbers) + feature] += error
        tally.expected_codes[event, feature] = _most_usual(categorical, finding)
        categorical += record_at(categorical, CATEGORICAL).size


@routine
def _most_usual(categorical: Pointer, finding: Finding) -> int:
    level = 0
    for other in range(finding.alternative_count):
        if finding.alternatives[other] < finding.alternatives[level]:
            level = other
    for index in range(record_at(categorical, CATEGORICAL).value_count):
        if value_of(categorical, index).level == level:
            return int(value_of(categorical, index).code)
    return ABSENT
