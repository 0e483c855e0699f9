"""The network's non-linear functions, on vectors."""

import math

from streamscore.model.compiled import routine
from streamscore.model.simd import (
    Vector,
    clamp,
    exponent,
    keep_rolled,
    mantissa,
    multiply_add,
    spread,
    sqrt,
    with_sign,
)

_SATURATION = 6.297
"""Where the approximation of tanh reaches 1."""
KNEE, KNEE_SLOPE = 3.0, 0.6
"""Where `squash` turns from asinh into a straight line, so that a wild value stays wild."""


@routine
def tanh(drive: Vector) -> Vector:
    """The [9/8] Padé approximant, which is within 0.00001 everywhere."""
    drive = clamp(drive, -_SATURATION, _SATURATION)
    square = drive * drive
    above = multiply_add(square + 990.0, square, 135135.0)
    above = multiply_add(multiply_add(above, square, 4729725.0), square, 34459425.0)
    below = multiply_add(multiply_add(square, 45.0, 13860.0), square, 945945.0)
    below = multiply_add(multiply_add(below, square, 16216200.0), square, 34459425.0)
    return drive * above / below


@routine
def sigmoid(drive: Vector) -> Vector:
    return multiply_add(tanh(drive * 0.5), 0.5, 0.5)


@routine
def staircase(drive: Vector, levels: int, sharpness: float) -> Vector:
    """Rises from 0 to 1 in `levels` flat treads, with a riser at each multiple of 1 / levels."""
    risers, ahead = spread(0.0), drive * sharpness
    for _ in range(1, levels):
        keep_rolled()
        ahead -= sharpness / levels
        risers += tanh(ahead)
    return multiply_add(risers, 0.5 / (levels - 1), 0.5)


@routine
def staircase_slope(drive: Vector, levels: int, sharpness: float) -> Vector:
    slopes, ahead = spread(0.0), drive * sharpness
    for _ in range(1, levels):
        keep_rolled()
        ahead -= sharpness / levels
        height = tanh(ahead)
        slopes += 1.0 - height * height
    return slopes * (0.5 * sharpness / (levels - 1))


@routine
def squash(value: Vector) -> Vector:
    near = clamp(value, -KNEE, KNEE)
    size = with_sign(near, 1.0)
    asinh = with_sign(log(size + sqrt(multiply_add(size, size, 1.0))), value)
    return multiply_add(value - near, KNEE_SLOPE, asinh)


@routine
def unsquash(height: float) -> float:
    near = min(max(height, -math.asinh(KNEE)), math.asinh(KNEE))
    return math.sinh(near) + (height - near) / KNEE_SLOPE


@routine
def log(positive: Vector) -> Vector:
    """By the series for log(m) = 2 atanh((m - 1) / (m + 1)), on the mantissa."""
    ratio = (mantissa(positive) - 1.0) / (mantissa(positive) + 1.0)
    square = ratio * ratio
    series = multiply_add(multiply_add(square, 2 / 9, 2 / 7), square, 2 / 5)
    series = multiply_add(multiply_add(series, square, 2 / 3), square, 2.0)
    return multiply_add(exponent(positive), math.log(2.0), ratio * series)
