"""One network's reconstruction error for a block of events."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamscore.model.absent import DONORS, GUESSES, borrow
from streamscore.model.compiled import routine
from streamscore.model.curves import squash
from streamscore.model.inputs import MEMO, MEMO_WORDS, scale_of, scaled
from streamscore.model.layout import COLUMN, COLUMN_WORDS, NETWORK, Header
from streamscore.model.matrix import Matrix, copy, fill, row_of
from streamscore.model.network import (
    Design,
    Signals,
    Widths,
    cluster_of,
    forward,
    layers_at,
    signal_floats,
    signals_at,
)
from streamscore.model.simd import (
    LANES,
    Pointer,
    load,
    multiply_add,
    padded,
    record_at,
    spread,
    store,
    total,
)

BLOCK = LANES
"""The most events that go through a network together. Their errors fill one vector."""

_CLUSTER = np.dtype([("number", "i4")])
FIXED_FLOATS = 2 * BLOCK + DONORS
"""The memory that a desk takes whatever its rows."""


class Desk(NamedTuple):
    """Where a block is worked on, with a row for each event."""

    signals: Signals
    present: Matrix
    best_outputs: Matrix
    errors: Pointer
    clusters: Pointer
    donor_gaps: Pointer
    memos: Pointer
    """One for each numeric feature of each row. They outlast a network."""


def desk_floats(widths: Widths) -> int:
    """The memory that a desk takes for each row, beside its memos."""
    return signal_floats(widths) + 2 * padded(widths[0])


@routine
def judge(
    network: Pointer,
    numbers: NDArray[np.float64],
    events: NDArray[np.int64],
    memory: Pointer,
    memos: Pointer,
) -> Desk:
    """Run the rows `events` of `numbers` through a network."""
    header, rows = record_at(network, NETWORK), len(events)
    widths = (header.features, header.encoder, header.middle, header.decoder, header.features)
    design = Design(
        widths, header.levels, header.sigmoid_output != 0, header.code_centre, header.code_gain
    )
    layers = layers_at(network + header.layers, widths, 1)
    desk = _desk_at(memory, memos, widths, rows)
    complete = _read_inputs(network, numbers, events, desk)
    if header.squashed:
        _squash(network, desk.signals.inputs, rows)
    if not complete:
        _guess_first(network, desk, rows)
    store(desk.errors, math.inf)
    # A complete row among incomplete ones only repeats its result.
    for _ in range(1 if complete else GUESSES):
        forward(design, layers, desk.signals, rows, header.sharpness)
        _keep_improvements(network, design, desk, rows)
        if not complete:
            _guess_again(desk, header.features, rows)
    return desk


@routine
def cluster_at(desk: Desk, row: int) -> Header:
    return record_at(desk.clusters + row, _CLUSTER)


@routine
def column_of(network: Pointer, feature: int) -> Header:
    return record_at(network + record_at(network, NETWORK).columns + feature * COLUMN_WORDS, COLUMN)


@routine
def _desk_at(start: Pointer, memos: Pointer, widths: Widths, rows: int) -> Desk:
    present = Matrix(start + FIXED_FLOATS, padded(widths[0]))
    best_outputs = Matrix(row_of(present, rows), present.stride)
    signals = signals_at(row_of(best_outputs, rows), widths, rows)
    return Desk(signals, present, best_outputs, start, start + BLOCK, start + 2 * BLOCK, memos)


@routine
def _read_inputs(
    network: Pointer, numbers: NDArray[np.float64], events: NDArray[np.int64], desk: Desk
) -> bool:
    """Scale the events' numbers. Returns whether none was absent."""
    rows, inputs = len(events), desk.signals.inputs
    fill(inputs.start, rows * inputs.stride, 0.0)
    fill(desk.present.start, rows * inputs.stride, 1.0)  # The padding has no emphasis.
    complete = True
    for feature in range(record_at(network, NETWORK).features):
        column = column_of(network, feature)
        source, scale = np.uint32(column.source), scale_of(column)
        memos = desk.memos + source * rows * MEMO_WORDS
        for row in range(rows):
            value = numbers[np.uint64(events[row]), source]
            if math.isnan(value):
                row_of(desk.present, row)[feature] = 0.0
                complete = False
            else:
                memo = record_at(memos + row * MEMO_WORDS, MEMO)
                row_of(inputs, row)[feature] = scaled(value, scale, memo)
    return complete


@routine
def _squash(network: Pointer, inputs: Matrix, rows: int) -> None:
    header = record_at(network, NETWORK)
    gain = spread(header.squash_gain)
    for at in range(0, header.features, LANES):
        shifts = load(network + header.shifts + at)
        for row in range(rows):
            bent = squash(load(row_of(inputs, row) + at))
            store(row_of(inputs, row) + at, multiply_add(bent, gain, shifts))


@routine
def _keep_improvements(network: Pointer, design: Design, desk: Desk, rows: int) -> None:
    header, width = record_at(network, NETWORK), desk.present.stride
    emphases, share, floor = network + header.emphases, 1 / header.features, header.floor
    for row in range(rows):
        inputs, outputs = row_of(desk.signals.inputs, row), row_of(desk.signals.outputs, row)
        squares = spread(0.0)
        for at in range(0, width, LANES):
            miss = (load(inputs + at) - load(outputs + at)) * load(row_of(desk.present, row) + at)
            miss = miss * load(emphases + at)
            squares = multiply_add(miss, miss, squares)
        error = np.float32(total(squares) * share + floor)
        if error < desk.errors[row]:
            desk.errors[row] = error
            copy(outputs, row_of(desk.best_outputs, row), width)
            if header.clustered:
                cluster_at(desk, row).number = cluster_of(design, row_of(desk.signals.code, row))


@routine
def _guess_first(network: Pointer, desk: Desk, rows: int) -> None:
    header = record_at(network, NETWORK)
    donors = Matrix(network + header.donors, DONORS)
    for row in range(rows):
        inputs, present = row_of(desk.signals.inputs, row), row_of(desk.present, row)
        borrow(inputs, present, header.features, donors, desk.donor_gaps)


@routine
def _guess_again(desk: Desk, features: int, rows: int) -> None:
    for row in range(rows):
        inputs, outputs = row_of(desk.signals.inputs, row), row_of(desk.signals.outputs, row)
        for feature in range(features):
            if not row_of(desk.present, row)[feature]:
                inputs[feature] = outputs[feature]
