"""Backpropagation of the squared reconstruction error, a batch of rows at a time."""

from typing import NamedTuple

from streamscore.model.compiled import routine
from streamscore.model.curves import staircase_slope
from streamscore.model.matrix import Matrix, dot, fill, multiply, row_of
from streamscore.model.network import (
    Design,
    Layers,
    Signals,
    Widths,
    layers_at,
    signal_floats,
    signals_at,
)
from streamscore.model.simd import LANES, Pointer, address, aligned, load, padded, store
from streamscore.model.weights import Floats, zeros

BATCH = 96


class Examples(NamedTuple):
    """Training rows, widened."""

    values: Floats
    """Training overwrites each absent value with its reconstruction."""
    present: Floats
    """1 where the value is real, 0 where it is absent or padding."""
    complete: bool


class Bench(NamedTuple):
    """Where a batch is worked on."""

    layers: Layers
    gradients: Layers
    signals: Signals
    blame: Signals
    """The error's derivative by each signal."""
    spare: Pointer


def bench_memory(widths: Widths) -> Floats:
    transposed_layer = (max(widths) + 1) * padded(max(widths[1:4]))
    return zeros(2 * BATCH * signal_floats(widths) + transposed_layer + LANES)


@routine
def bench_at(widths: Widths, weights: Floats, gradient: Floats, memory: Floats) -> Bench:
    start, floats = aligned(address(memory)), BATCH * signal_floats(widths)
    return Bench(
        layers_at(address(weights), widths, LANES),
        layers_at(address(gradient), widths, LANES),
        signals_at(start, widths, BATCH),
        signals_at(start + floats, widths, BATCH),
        start + 2 * floats,
    )


@routine
def compare(bench: Bench, row: int, examples: Examples, example: int) -> float:
    """Blame one row's outputs for missing the example. Returns the sum of squared errors."""
    width = examples.values.shape[1]
    values = address(examples.values) + example * width
    present = address(examples.present) + example * width
    outputs, blame = row_of(bench.signals.outputs, row), row_of(bench.blame.outputs, row)
    for at in range(0, width, LANES):
        miss = load(outputs + at) - load(values + at)
        store(blame + at, miss * load(present + at))
    if not examples.complete:
        for feature in range(width):
            if not present[feature]:
                values[feature] = outputs[feature]
    return dot(blame, blame, width)


@routine
def backward(design: Design, bench: Bench, rows: int, sharpness: float) -> None:
    """Add the gradient of half the summed squared error to `bench.gradients`."""
    signals, blame = bench.signals, bench.blame
    if design.sigmoid_output:
        for at in range(0, rows * blame.outputs.stride, LANES):
            output = load(signals.outputs.start + at)
            store(blame.outputs.start + at, load(blame.outputs.start + at) * output * (1 - output))
    sources = (signals.inputs, signals.encoded, signals.code, signals.decoded)
    blames = (blame.inputs, blame.encoded, blame.code, blame.decoded, blame.outputs)
    for layer in range(3, -1, -1):
        shape = (rows, design.widths[layer], design.widths[layer + 1])
        _add_gradient(sources[layer], blames[layer + 1], bench.gradients[layer], shape)
        if layer > 0:
            _pass_back(blames[layer + 1], bench.layers[layer], blames[layer], bench.spare, shape)
        if layer == 2:
            _through_staircase(design, signals.drive, blame.code, rows, sharpness)
        elif layer > 0:
            _through_tanh(sources[layer], blames[layer], rows)


@routine
def _add_gradient(
    source: Matrix, blame: Matrix, gradient: Matrix, shape: tuple[int, int, int]
) -> None:
    rows, fan_in, units = shape
    transposed = Matrix(source.start, 1)
    multiply(transposed, source.stride, blame, gradient, gradient, (fan_in, rows, units))
    for column in range(0, units, LANES):
        biases = load(row_of(gradient, fan_in) + column)
        for row in range(rows):
            biases += load(row_of(blame, row) + column)
        store(row_of(gradient, fan_in) + column, biases)


@routine
def _pass_back(
    blame: Matrix, layer: Matrix, earlier: Matrix, spare: Pointer, shape: tuple[int, int, int]
) -> None:
    rows, fan_in, units = shape
    transposed = Matrix(spare, earlier.stride)
    fill(spare, (units + 1) * transposed.stride, 0.0)
    for source in range(fan_in):
        weights, column = row_of(layer, source), spare + source
        for unit in range(units):
            column[unit * transposed.stride] = weights[unit]
    nothing = Matrix(row_of(transposed, units), 0)
    multiply(blame, 1, transposed, nothing, earlier, (rows, units, fan_in))


@routine
def _through_tanh(signal: Matrix, blame: Matrix, rows: int) -> None:
    for at in range(0, rows * signal.stride, LANES):
        height = load(signal.start + at)
        store(blame.start + at, load(blame.start + at) * (1.0 - height * height))


@routine
def _through_staircase(
    design: Design, drive: Matrix, blame: Matrix, rows: int, sharpness: float
) -> None:
    for at in range(0, rows * drive.stride, LANES):
        slope = staircase_slope(load(drive.start + at), design.levels, sharpness)
        store(blame.start + at, load(blame.start + at) * slope * design.code_gain)
