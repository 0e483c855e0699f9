"""A network's weights while it is being trained."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from streamscore.model.compiled import compiled
from streamscore.model.matrix import copy, row_of
from streamscore.model.network import (
    Design,
    cluster_of,
    forward,
    layers_at,
    signal_floats,
    signals_at,
)
from streamscore.model.simd import LANES, address, aligned, padded

Floats = NDArray[np.float32]

_CHUNK = 32


def zeros(*shape: int) -> Floats:
    """An array that starts a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    memory = np.zeros(size + LANES, np.float32)
    start = -(memory.ctypes.data // 4) % LANES
    return memory[start : start + size].reshape(shape)


def widen(table: NDArray[np.floating] | NDArray[np.bool_]) -> Floats:
    """Pad each row with zeros to whole vectors."""
    wide = zeros(len(table), padded(table.shape[1]))
    wide[:, : table.shape[1]] = table
    return wide


@dataclass(frozen=True)
class Network:
    design: Design
    weights: Floats
    """The four layers end to end, their rows padded to whole vectors."""

    @classmethod
    def random(cls, design: Design, generator: np.random.Generator) -> "Network":
        size = sum((fan_in + 1) * padded(units) for fan_in, units in pairwise(design.widths))
        network = cls(design, zeros(size))
        layers = network.layers()
        for layer in layers:
            layer[:-1] = generator.normal(0, (len(layer) - 1) ** -0.5, layer[:-1].shape)
        # Start in the middle of the staircase: beyond its ends there is no slope to learn from.
        layers[1][:-1] *= 0.5
        layers[1][-1] = 0.5
        return network

    def layers(self) -> list[Floats]:
        """Writable views without the padding. The last row of each holds the biases."""
        layers, start = [], 0
        for fan_in, units in pairwise(self.design.widths):
            end = start + (fan_in + 1) * padded(units)
            layers.append(self.weights[start:end].reshape(fan_in + 1, -1)[:, :units])
            start = end
        return layers

    def reconstruct(self, inputs: Floats, sharpness: float) -> tuple[Floats, NDArray[np.int64]]:
        """The outputs and cluster codes for rows that have been widened."""
        outputs, clusters = np.empty_like(inputs), np.empty(len(inputs), np.int64)
        memory = zeros(_CHUNK * signal_floats(self.design.widths) + LANES)
        _reconstruct(self.design, self.weights, sharpness, inputs, outputs, clusters, memory)
        return outputs, clusters


@compiled
def _reconstruct(
    design: Design,
    weights: Floats,
    sharpness: float,
    inputs: Floats,
    outputs: Floats,
    clusters: NDArray[np.int64],
    memory: Floats,
) -> None:
    layers = layers_at(address(weights), design.widths, LANES)
    signals = signals_at(aligned(address(memory)), design.widths, _CHUNK)
    width = inputs.shape[1]
    for first in range(0, len(inputs), _CHUNK):
        rows = min(_CHUNK, len(inputs) - first)
        copy(address(inputs) + first * width, signals.inputs.start, rows * width)
        forward(design, layers, signals, rows, sharpness)
        copy(signals.outputs.start, address(outputs) + first * width, rows * width)
        for row in range(rows):
            clusters[first + row] = cluster_of(design, row_of(signals.code, row))
