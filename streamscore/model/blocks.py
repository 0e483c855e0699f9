"""Divides a batch into blocks of events that share a model, and sizes the memory for them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamscore.model.compiled import compiled, routine
from streamscore.model.errors import BLOCK, FIXED_FLOATS
from streamscore.model.inputs import MEMO_WORDS
from streamscore.model.layout import STACK, START, START_WORDS, Words
from streamscore.model.matrix import fill
from streamscore.model.rows import Codes, Reals
from streamscore.model.simd import (
    LANES,
    Pointer,
    address,
    aligned,
    padded,
    record_at,
)

Positions = NDArray[np.int64]


class Scratch(NamedTuple):
    memos: Pointer
    work: Pointer


@compiled
def order_by_slot(words: Words, numbers: Reals, categories: Codes, slots: Codes) -> Positions:
    """The rows, with those of one model together, so that its weights are fetched once.

    Its incomplete rows come last, since one of them triples the work for its whole block.
    """
    check_rows(words, numbers, categories, slots)
    order = np.empty(len(slots), np.int64)
    if len(slots) == 1:
        order[0] = 0
        return order
    starts = np.zeros(record_at(address(words), STACK).model_count + 1, np.int64)
    absences = np.zeros(len(slots), np.int64)
    for row in range(len(slots)):
        starts[slots[row] + 1] += 1
        absences[row] = _count_absent(numbers, row)
    for slot in range(1, len(starts)):
        starts[slot] += starts[slot - 1]
    for incomplete in (False, True):
        for row in range(len(slots)):
            if (absences[row] > 0) == incomplete:
                order[starts[slots[row]]] = row
                starts[slots[row]] += 1
    return order


@routine
def _count_absent(numbers: Reals, row: int) -> int:
    count = 0
    for feature in range(numbers.shape[1]):
        count += math.isnan(numbers[row, feature])
    return count


@routine
def check_rows(words: Words, numbers: Reals, categories: Codes, slots: Codes) -> None:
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
    desk = min(rows, BLOCK) * stack.scratch + FIXED_FLOATS
    return int(LANES + _memo_floats(words, rows) + desk + stack.categorical_count)


@routine
def scratch_in(memory: NDArray[np.float32], words: Words, rows: int) -> Scratch:
    """Divide memory that has the size `scratch_floats`. A memo of zeros is a true one."""
    start = aligned(address(memory))
    fill(start, _memo_floats(words, rows), 0.0)
    return Scratch(start, start + _memo_floats(words, rows))


@routine
def _memo_floats(words: Words, rows: int) -> int:
    return padded(min(rows, BLOCK) * record_at(address(words), STACK).numeric_count * MEMO_WORDS)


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
