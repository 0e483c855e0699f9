"""Scores events, each with the model in its slot."""

import math

import numpy as np
from numba.np.numpy_support import carray
from numpy.typing import NDArray

from streamscore.model.compiled import compiled, routine
from streamscore.model.errors import BLOCK, judge, verdict_of
from streamscore.model.layout import CATEGORICAL, MODEL, NETWORK, STACK, START, START_WORDS, Words
from streamscore.model.simd import LANES, Pointer, address, aligned, local, record_at
from streamscore.model.surprise import error_for, examine, find_levels

Reals = NDArray[np.float64]
Codes = NDArray[np.int32]
Positions = NDArray[np.int64]


@compiled
def score_rows(
    words: Words, numbers: Reals, categories: Codes, slots: Codes
) -> tuple[Reals, Codes]:
    """The outlier factor and cluster of every row."""
    order = order_by_slot(words, numbers, categories, slots)
    factors, clusters = np.empty(len(slots), np.float64), np.empty(len(slots), np.int32)
    scratch = np.empty(scratch_floats(words, len(slots)), np.float32)
    first = 0
    while first < len(order):
        events = order[first : block_end(order, slots, first)]
        model = model_at(words, slots[events[0]])
        _score_block(model, numbers, categories, events, scratch, factors, clusters)
        first += len(events)
    return factors, clusters


@compiled
def score_event(words: Words, numbers: Reals, categories: Codes, slot: int) -> tuple[float, int]:
    """The outlier factor and cluster of one event, whose arrays have one dimension."""
    row, codes = numbers.reshape(1, len(numbers)), categories.reshape(1, len(categories))
    _check(words, row, codes, carray(local(np.int32(slot)), 1))
    events, factors = carray(local(0), 1), carray(local(0.0), 1)
    clusters = carray(local(np.int32(0)), 1)
    scratch = np.empty(scratch_floats(words, 1), np.float32)
    _score_block(model_at(words, slot), row, codes, events, scratch, factors, clusters)
    return factors[0], clusters[0]


@compiled
def order_by_slot(words: Words, numbers: Reals, categories: Codes, slots: Codes) -> Positions:
    """The rows, with those of one model together, so that its weights are fetched once."""
    _check(words, numbers, categories, slots)
    order = np.empty(len(slots), np.int64)
    if len(slots) == 1:
        order[0] = 0
        return order
    starts = np.zeros(record_at(address(words), STACK).model_count + 1, np.int64)
    for row in range(len(slots)):
        starts[slots[row] + 1] += 1
    for slot in range(1, len(starts)):
        starts[slot] += starts[slot - 1]
    for row in range(len(slots)):
        order[starts[slots[row]]] = row
        starts[slots[row]] += 1
    return order


@routine
def _check(words: Words, numbers: Reals, categories: Codes, slots: Codes) -> None:
    """Past this point nothing checks its bounds."""
    stack = record_at(address(words), STACK)
    if numbers.shape[1] != stack.numeric_count or categories.shape[1] != stack.categorical_count:
        raise ValueError("The rows don't have the features that the models were fitted on.")
    if len(numbers) != len(slots) or len(categories) != len(slots):
        raise ValueError("There must be one slot for each row.")
    for row in range(len(slots)):
        if not 0 <= slots[row] < stack.model_count:
            raise ValueError("A slot holds no model.")


@routine
def scratch_floats(words: Words, rows: int) -> int:
    stack = record_at(address(words), STACK)
    return int(min(rows, BLOCK) * stack.scratch + stack.categorical_count + LANES)


@routine
def block_end(order: Positions, slots: Codes, first: int) -> int:
    """Where the rows from `first` on stop sharing a model, or fill a block."""
    end, limit = first + 1, min(first + BLOCK, len(order))
    while end < limit and slots[order[end]] == slots[order[first]]:
        end += 1
    return end


@routine
def model_at(words: Words, slot: int) -> Pointer:
    start = address(words)
    stack = record_at(start, STACK)
    return start + stack.models + record_at(start + stack.starts + slot * START_WORDS, START).model


@routine
def _score_block(
    model: Pointer,
    numbers: Reals,
    categories: Codes,
    events: Positions,
    scratch: NDArray[np.float32],
    factors: Reals,
    clusters: Codes,
) -> None:
    header, memory = record_at(model, MODEL), aligned(address(scratch))
    for row in range(len(events)):
        factors[events[row]], clusters[events[row]] = 0.0, 0
    network = model + header.networks
    for index in range(header.network_count):
        desk = judge(network, numbers, events, memory)
        for row in range(len(events)):
            verdict = verdict_of(desk, row)
            factors[events[row]] += record_at(network, NETWORK).weight * math.log(verdict.error)
            if index == 0:
                clusters[events[row]] = verdict.cluster
        network += record_at(network, NETWORK).size
    for row in range(len(events)):
        event = events[row]
        factors[event] = math.exp(factors[event])
        if categories.shape[1]:
            factors[event] += _categorical_error(model, numbers[event], categories[event], memory)


@routine
def _categorical_error(model: Pointer, numbers: Reals, codes: Codes, levels: Pointer) -> float:
    find_levels(model, codes, levels)
    categorical, error = model + record_at(model, MODEL).categoricals, 0.0
    for feature in range(len(codes)):
        finding = examine(categorical, int(levels[feature]), numbers, levels)
        error += error_for(model, finding.surprise)
        categorical += record_at(categorical, CATEGORICAL).size
    return error
