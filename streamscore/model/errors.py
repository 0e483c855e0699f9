"""One network's reconstruction error for a block of events."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamscore.model.absent import DONORS, GUESSES, borrow
from streamscore.model.compiled import routine
from streamscore.model.curves import asinh
from streamscore.model.inputs import scaled
from streamscore.model.layout import COLUMN, COLUMN_WORDS, NETWORK, Header
from streamscore.model.matrix import Matrix, copy, dot, fill, row_of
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
from streamscore.model.simd import LANES, Pointer, load, multiply_add, padded, record_at, store

BLOCK = 16
"""The most events that go through a network together."""

VERDICT = np.dtype([("error", "f8"), ("cluster", "i8")])
_VERDICT_WORDS = VERDICT.itemsize // 4


class Desk(NamedTuple):
    """Where a block is worked on, with a row for each event."""

    signals: Signals
    present: Matrix
    misses: Matrix
    """Input less output, times the feature's emphasis. 0 where it is absent."""
    best_outputs: Matrix
    best_misses: Matrix
    verdicts: Matrix


def desk_floats(widths: Widths) -> int:
    """The memory that a desk takes for each row."""
    return signal_floats(widths) + 4 * padded(widths[0]) + _VERDICT_WORDS + DONORS


@routine
def judge(
    network: Pointer, numbers: NDArray[np.float64], events: NDArray[np.int64], scratch: Pointer
) -> Desk:
    """Run the rows `events` of `numbers` through a network. `verdict_of` reads the results."""
    header, rows = record_at(network, NETWORK), len(events)
    widths = (header.features, header.encoder, header.middle, header.decoder, header.features)
    design = Design(
        widths, header.levels, header.sigmoid_output != 0, header.code_centre, header.code_gain
    )
    layers = layers_at(network + header.layers, widths, 1)
    desk = _desk_at(scratch, widths, rows)
    complete = _read_inputs(network, numbers, events, desk)
    # A complete row among incomplete ones only repeats its result.
    for _ in range(1 if complete else GUESSES):
        forward(design, layers, desk.signals, rows, header.sharpness)
        _measure_misses(network, desk, rows)
        _keep_improvements(network, design, desk, rows)
        if not complete:
            _guess_again(desk, header.features, rows)
    return desk


@routine
def verdict_of(desk: Desk, row: int) -> Header:
    return record_at(row_of(desk.verdicts, row), VERDICT)


@routine
def column_of(network: Pointer, feature: int) -> Header:
    return record_at(network + record_at(network, NETWORK).columns + feature * COLUMN_WORDS, COLUMN)


@routine
def _desk_at(start: Pointer, widths: Widths, rows: int) -> Desk:
    rest, width = start + rows * signal_floats(widths), padded(widths[0])
    return Desk(
        signals_at(start, widths, rows),
        Matrix(rest, width),
        Matrix(rest + rows * width, width),
        Matrix(rest + 2 * rows * width, width),
        Matrix(rest + 3 * rows * width, width),
        Matrix(rest + 4 * rows * width, _VERDICT_WORDS),
    )


@routine
def _read_inputs(
    network: Pointer, numbers: NDArray[np.float64], events: NDArray[np.int64], desk: Desk
) -> bool:
    """Scale the events' numbers and guess the absent ones. Returns whether none was absent."""
    header, rows, inputs = record_at(network, NETWORK), len(events), desk.signals.inputs
    fill(inputs.start, rows * inputs.stride, 0.0)
    fill(desk.present.start, rows * inputs.stride, 0.0)
    complete = True
    for row in range(rows):
        verdict_of(desk, row).error = math.inf
        values = numbers[events[row]]
        for feature in range(header.features):
            column = column_of(network, feature)
            value = values[np.uint32(column.source)]
            if math.isnan(value):
                complete = False
            else:
                row_of(inputs, row)[feature] = scaled(value, column)
                row_of(desk.present, row)[feature] = 1.0
    if header.squashed:
        for row in range(rows):
            _squash(row_of(inputs, row), network + header.shifts, header)
    if not complete:
        donors, gaps = Matrix(network + header.donors, DONORS), row_of(desk.verdicts, rows)
        for row in range(rows):
            borrow(row_of(inputs, row), row_of(desk.present, row), header.features, donors, gaps)
    return complete


@routine
def _squash(inputs: Pointer, shifts: Pointer, header: Header) -> None:
    for at in range(0, header.features, LANES):
        bent = asinh(load(inputs + at))
        store(inputs + at, multiply_add(bent, header.squash_gain, load(shifts + at)))


@routine
def _measure_misses(network: Pointer, desk: Desk, rows: int) -> None:
    emphases = network + record_at(network, NETWORK).emphases
    for row in range(rows):
        inputs, outputs = row_of(desk.signals.inputs, row), row_of(desk.signals.outputs, row)
        for at in range(0, desk.present.stride, LANES):
            miss = (load(inputs + at) - load(outputs + at)) * load(row_of(desk.present, row) + at)
            store(row_of(desk.misses, row) + at, miss * load(emphases + at))


@routine
def _keep_improvements(network: Pointer, design: Design, desk: Desk, rows: int) -> None:
    header, width = record_at(network, NETWORK), desk.present.stride
    for row in range(rows):
        misses, verdict = row_of(desk.misses, row), verdict_of(desk, row)
        error = dot(misses, misses, width) / header.features + header.floor
        cluster = cluster_of(design, row_of(desk.signals.code, row)) if header.clustered else 0
        if error < verdict.error:
            verdict.error, verdict.cluster = error, cluster
            copy(misses, row_of(desk.best_misses, row), width)
            copy(row_of(desk.signals.outputs, row), row_of(desk.best_outputs, row), width)


@routine
def _guess_again(desk: Desk, features: int, rows: int) -> None:
    for row in range(rows):
        inputs, outputs = row_of(desk.signals.inputs, row), row_of(desk.signals.outputs, row)
        for feature in range(features):
            if not row_of(desk.present, row)[feature]:
                inputs[feature] = outputs[feature]
