"""The robust optimiser: Adam on noisy inputs, with the worst rows of each batch left out."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamscore.model.compiled import compiled, routine
from streamscore.model.gradient import (
    BATCH,
    Bench,
    Examples,
    backward,
    bench_at,
    bench_memory,
    compare,
)
from streamscore.model.matrix import Matrix, dot, row_of
from streamscore.model.network import Design, forward
from streamscore.model.recipe import Adam
from streamscore.model.simd import (
    LANES,
    address,
    is_less,
    load,
    multiply_add,
    spread,
    sqrt,
    store,
    total,
)
from streamscore.model.weights import Floats, Network, zeros

_NOISE_POOL = 4096
_MOMENTUM, _SQUARES_MOMENTUM = 0.9, 0.999


class _Draws(NamedTuple):
    """Every random choice of a run, made beforehand."""

    examples: NDArray[np.int32]
    """Steps by rows: the example that each row of each batch holds."""
    noise_starts: NDArray[np.int32]
    noise: Floats
    loudness: Floats
    """The noise's deviation in each row of a batch."""


class _State(NamedTuple):
    gradient: Floats
    means: Floats
    squares: Floats
    errors: Floats


def train_with_adam(
    network: Network,
    examples: Examples,
    plan: Adam,
    sharpness: float,
    generator: np.random.Generator,
) -> None:
    """Train `network` in place. The staircase starts soft and ends at `sharpness`."""
    count, width = examples.values.shape
    weakest_to_strongest = np.linspace(-1, 1, BATCH, dtype=np.float32)
    draws = _Draws(
        generator.integers(count, size=(plan.steps, BATCH), dtype=np.int32),
        generator.integers(_NOISE_POOL, size=(plan.steps, BATCH), dtype=np.int32),
        generator.standard_normal(_NOISE_POOL + width, np.float32),
        np.asarray(plan.noise * (1 + plan.noise_spread * weakest_to_strongest), np.float32),
    )
    size = len(network.weights)
    state = _State(zeros(size), zeros(size), zeros(size), zeros(BATCH))
    memory = bench_memory(network.design.widths)
    _train(network.design, network.weights, examples, plan, sharpness, draws, state, memory)


@compiled
def _train(
    design: Design,
    weights: Floats,
    examples: Examples,
    plan: Adam,
    sharpness: float,
    draws: _Draws,
    state: _State,
    memory: Floats,
) -> None:
    bench = bench_at(design.widths, weights, state.gradient, memory)
    for step in range(plan.steps):
        progress = step / plan.steps
        hardening = min(1.0, progress / plan.hardened_by)
        softened = plan.first_sharpness * (sharpness / plan.first_sharpness) ** hardening
        _draw_batch(bench, examples, draws, step)
        forward(design, bench.layers, bench.signals, BATCH, softened)
        _blame_rows(bench, examples, draws.examples[step], state.errors)
        if plan.trim:
            _excuse_worst_rows(bench.blame.outputs, state.errors, plan.trim)
        backward(design, bench, BATCH, plan.backward_sharpness)
        _update(weights, state, plan.rate * min(1.0, 2 * (1 - progress)), plan.decay, step + 1.0)


@routine
def _draw_batch(bench: Bench, examples: Examples, draws: _Draws, step: int) -> None:
    width = examples.values.shape[1]
    for row in range(BATCH):
        values = address(examples.values) + draws.examples[step, row] * width
        noise = address(draws.noise) + draws.noise_starts[step, row]
        for at in range(0, width, LANES):
            noisy = multiply_add(load(noise + at), draws.loudness[row], load(values + at))
            store(row_of(bench.signals.inputs, row) + at, noisy)


@routine
def _blame_rows(
    bench: Bench, examples: Examples, chosen: NDArray[np.int32], errors: Floats
) -> None:
    width = examples.values.shape[1]
    for row in range(BATCH):
        errors[row] = compare(bench, row, examples, chosen[row])
        if not examples.complete:
            present = address(examples.present) + chosen[row] * width
            errors[row] /= max(dot(present, present, width), 1.0)


@routine
def _excuse_worst_rows(blame: Matrix, errors: Floats, trim: float) -> None:
    """Leave the worst-reconstructed rows blameless, so that outliers are not learned."""
    fewest_better = math.ceil(BATCH * (1 - trim))
    for row in range(BATCH):
        better = spread(0.0)
        for others in range(0, BATCH, LANES):
            better += is_less(load(address(errors) + others), errors[row])
        kept = is_less(total(better), fewest_better)
        for at in range(0, blame.stride, LANES):
            store(row_of(blame, row) + at, load(row_of(blame, row) + at) * kept)


@routine
def _update(weights: Floats, state: _State, rate: float, decay: float, steps_taken: float) -> None:
    """Take one step, and clear the gradient for the next."""
    unbiased = rate * (1 - _SQUARES_MOMENTUM**steps_taken) ** 0.5 / (1 - _MOMENTUM**steps_taken)
    means, squares = address(state.means), address(state.squares)
    for at in range(0, len(weights), LANES):
        slope = load(address(state.gradient) + at)
        mean = multiply_add(load(means + at) - slope, _MOMENTUM, slope)
        square = multiply_add(load(squares + at) - slope * slope, _SQUARES_MOMENTUM, slope * slope)
        change = mean * unbiased / (sqrt(square) + 1e-6)
        store(address(weights) + at, load(address(weights) + at) * (1 - rate * decay) - change)
        store(means + at, mean)
        store(squares + at, square)
        store(address(state.gradient) + at, 0.0)
