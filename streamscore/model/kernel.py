"""Scores events, each with the model in its slot."""

import math

import numpy as np
from numba.np.numpy_support import carray
from numpy.typing import NDArray

from streamscore.model.blocks import (
    Positions,
    Scratch,
    block_end,
    check_rows,
    model_at,
    order_by_slot,
    scratch_floats,
    scratch_in,
)
from streamscore.model.compiled import compiled, routine
from streamscore.model.curves import log
from streamscore.model.errors import cluster_at, judge
from streamscore.model.layout import CATEGORICAL, MODEL, NETWORK, Words
from streamscore.model.rows import Codes, Reals
from streamscore.model.simd import (
    Pointer,
    load,
    local,
    multiply_add,
    record_at,
    spread,
    store,
)
from streamscore.model.surprise import error_for, examine, find_levels


@compiled
def score_rows(
    words: Words, numbers: Reals, categories: Codes, slots: Codes
) -> tuple[Reals, Codes]:
    """The outlier factor and cluster of every row."""
    order = order_by_slot(words, numbers, categories, slots)
    factors, clusters = np.empty(len(slots), np.float64), np.empty(len(slots), np.int32)
    scratch = np.empty(scratch_floats(words, len(slots)), np.float32)
    _score_in_order(words, numbers, categories, slots, order, scratch, factors, clusters)
    return factors, clusters


@compiled
def score_event(words: Words, numbers: Reals, categories: Codes, slot: int) -> tuple[float, int]:
    """The outlier factor and cluster of one event, whose arrays have one dimension."""
    row, codes = numbers.reshape(1, len(numbers)), categories.reshape(1, len(categories))
    slots, order = carray(local(np.int32(slot)), 1), carray(local(0), 1)
    check_rows(words, row, codes, slots)
    factors, clusters = carray(local(0.0), 1), carray(local(np.int32(0)), 1)
    scratch = np.empty(scratch_floats(words, 1), np.float32)
    _score_in_order(words, row, codes, slots, order, scratch, factors, clusters)
    return factors[0], clusters[0]


@routine
def _score_in_order(
    words: Words,
    numbers: Reals,
    categories: Codes,
    slots: Codes,
    order: Positions,
    memory: NDArray[np.float32],
    factors: Reals,
    clusters: Codes,
) -> None:
    scratch, first = scratch_in(memory, words, len(order)), 0
    while first < len(order):
        events = order[first : block_end(order, slots, first)]
        model = model_at(words, slots[events[0]])
        _score_numbers(model, numbers, events, scratch, factors, clusters)
        if categories.shape[1]:
            for event in events:
                codes = categories[event]
                factors[event] += _categorical_error(model, numbers[event], codes, scratch.work)
        first += len(events)


@routine
def _score_numbers(
    model: Pointer,
    numbers: Reals,
    events: Positions,
    scratch: Scratch,
    factors: Reals,
    clusters: Codes,
) -> None:
    """The weighted geometric mean of the networks' errors, and the first network's cluster."""
    for event in events:
        clusters[event] = 0
    network, logarithms = model + record_at(model, MODEL).networks, spread(0.0)
    for _ in range(record_at(model, MODEL).network_count):
        header = record_at(network, NETWORK)
        desk = judge(network, numbers, events, scratch.work, scratch.memos)
        logarithms = multiply_add(log(load(desk.errors)), header.weight, logarithms)
        if header.clustered:
            for row in range(len(events)):
                clusters[events[row]] = cluster_at(desk, row).number
        network += header.size
    store(scratch.work, logarithms)
    for row in range(len(events)):
        factors[events[row]] = math.exp(np.float64(scratch.work[row]))


@routine
def _categorical_error(model: Pointer, numbers: Reals, codes: Codes, levels: Pointer) -> float:
    find_levels(model, codes, levels)
    categorical, error = model + record_at(model, MODEL).categoricals, 0.0
    for feature in range(len(codes)):
        finding = examine(categorical, int(levels[feature]), numbers, levels)
        error += error_for(model, finding.surprise)
        categorical += record_at(categorical, CATEGORICAL).size
    return error
