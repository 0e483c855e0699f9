"""The paper's optimiser: full-batch gradient descent with an adaptive rate."""

import numpy as np

from streamscore.model.compiled import compiled
from streamscore.model.gradient import BATCH, Examples, backward, bench_at, bench_memory, compare
from streamscore.model.matrix import copy
from streamscore.model.network import Design, forward
from streamscore.model.recipe import Descent
from streamscore.model.simd import address
from streamscore.model.weights import Floats, Network, zeros


def descend(network: Network, examples: Examples, plan: Descent, sharpness: float) -> None:
    """Train `network` in place."""
    weights, rate = network.weights, plan.initial_rate
    error, gradient = error_and_gradient(network, examples, sharpness)
    for _ in range(plan.iterations):
        before = weights.copy()
        weights -= rate * gradient
        new_error, new_gradient = error_and_gradient(network, examples, sharpness)
        if not new_error <= error * (1 + plan.tolerated_rise):
            weights[:] = before
            rate *= plan.rate_decrease
            continue
        if new_error < error and rate < plan.max_rate:
            rate *= plan.rate_increase
        error, gradient = new_error, new_gradient


def error_and_gradient(
    network: Network, examples: Examples, sharpness: float
) -> tuple[float, Floats]:
    """The mean squared error over all rows and features, and its exact gradient."""
    design, gradient = network.design, zeros(len(network.weights))
    memory = bench_memory(design.widths)
    error = _sum_over_rows(design, network.weights, gradient, examples, sharpness, memory)
    cells = len(examples.values) * design.widths[0]
    return error / cells, gradient * np.float32(2 / cells)


@compiled
def _sum_over_rows(
    design: Design,
    weights: Floats,
    gradient: Floats,
    examples: Examples,
    sharpness: float,
    memory: Floats,
) -> float:
    bench = bench_at(design.widths, weights, gradient, memory)
    count, width = examples.values.shape
    error = 0.0
    for first in range(0, count, BATCH):
        rows = min(BATCH, count - first)
        copy(address(examples.values) + first * width, bench.signals.inputs.start, rows * width)
        forward(design, bench.layers, bench.signals, rows, sharpness)
        for row in range(rows):
            error += compare(bench, row, examples, first + row)
        backward(design, bench, rows, sharpness)
    return error
