"""The replicator network's forward pass, shared by training and scoring.

Hawkins, He, Williams and Baxter, "Outlier Detection Using Replicator Neural Networks" (2002).
"""

from typing import NamedTuple

from streamscore.model.compiled import routine
from streamscore.model.curves import sigmoid, staircase, tanh
from streamscore.model.matrix import Matrix, multiply, row_of
from streamscore.model.simd import LANES, Pointer, keep_rolled, load, padded, store

Widths = tuple[int, int, int, int, int]
"""The units in each layer: inputs, encoder, middle, decoder, outputs."""


class Design(NamedTuple):
    """All that defines a network but its weights."""

    widths: Widths
    levels: int
    sigmoid_output: bool
    code_centre: float
    code_gain: float
    """The decoder is given `(staircase - code_centre) * code_gain`."""


Layers = tuple[Matrix, Matrix, Matrix, Matrix]
"""Each has a row of weights for every unit that feeds it, then a row of biases."""


class Signals(NamedTuple):
    """What flows through the network, with a row for each event."""

    inputs: Matrix
    encoded: Matrix
    drive: Matrix
    """The middle layer before its staircase."""
    code: Matrix
    decoded: Matrix
    outputs: Matrix


@routine
def layers_at(start: Pointer, widths: Widths, alignment: int) -> Layers:
    """Four layers in a row, whose own rows are padded to `alignment`, a power of two."""
    first = Matrix(start, (widths[1] + alignment - 1) & -alignment)
    second = Matrix(row_of(first, widths[0] + 1), (widths[2] + alignment - 1) & -alignment)
    third = Matrix(row_of(second, widths[1] + 1), (widths[3] + alignment - 1) & -alignment)
    fourth = Matrix(row_of(third, widths[2] + 1), (widths[4] + alignment - 1) & -alignment)
    return first, second, third, fourth


@routine
def signal_floats(widths: Widths) -> int:
    """The memory that `signals_at` takes for each row."""
    return 2 * padded(widths[0]) + padded(widths[1]) + 2 * padded(widths[2]) + padded(widths[3])


@routine
def signals_at(start: Pointer, widths: Widths, rows: int) -> Signals:
    inputs = Matrix(start, padded(widths[0]))
    encoded = Matrix(row_of(inputs, rows), padded(widths[1]))
    drive = Matrix(row_of(encoded, rows), padded(widths[2]))
    code = Matrix(row_of(drive, rows), padded(widths[2]))
    decoded = Matrix(row_of(code, rows), padded(widths[3]))
    outputs = Matrix(row_of(decoded, rows), padded(widths[4]))
    return Signals(inputs, encoded, drive, code, decoded, outputs)


@routine
def forward(design: Design, layers: Layers, signals: Signals, rows: int, sharpness: float) -> None:
    """Fill in every signal from `signals.inputs`."""
    sources = (signals.inputs, signals.encoded, signals.code, signals.decoded)
    targets = (signals.encoded, signals.drive, signals.decoded, signals.outputs)
    for layer in range(4):
        weights, target = layers[layer], targets[layer]
        shape = (rows, design.widths[layer], design.widths[layer + 1])
        multiply(sources[layer], 1, weights, Matrix(row_of(weights, shape[1]), 0), target, shape)
        size = rows * target.stride
        if layer == 1:
            for at in range(0, size, LANES):
                height = staircase(load(target.start + at), design.levels, sharpness)
                store(signals.code.start + at, (height - design.code_centre) * design.code_gain)
        elif layer < 3:
            for at in range(0, size, LANES):
                store(target.start + at, tanh(load(target.start + at)))
        elif design.sigmoid_output:
            for at in range(0, size, LANES):
                store(target.start + at, sigmoid(load(target.start + at)))


@routine
def cluster_of(design: Design, code: Pointer) -> int:
    """The middle units' levels as the digits of one number, first unit most significant."""
    top = design.levels - 1
    cluster = 0
    for unit in range(design.widths[2]):
        keep_rolled()
        level = (code[unit] * (1 / design.code_gain) + design.code_centre) * top
        cluster = cluster * design.levels + min(max(int(level + 0.5), 0), top)
    return cluster
