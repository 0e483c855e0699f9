"""The one matrix product that scoring and training are built on."""

from typing import NamedTuple

from streamscore.model.compiled import routine
from streamscore.model.simd import (
    LANES,
    WIDE_REGISTERS,
    Pointer,
    Vector,
    load,
    multiply_add,
    spread,
    store,
    total,
)

_Four = tuple[Vector, Vector, Vector, Vector]


class Matrix(NamedTuple):
    start: Pointer
    stride: int
    """Floats from one row to the next. With 0, every row is the same."""


@routine
def row_of(matrix: Matrix, row: int) -> Pointer:
    return matrix.start + row * matrix.stride


@routine
def multiply(
    left: Matrix, step: int, right: Matrix, base: Matrix, out: Matrix, shape: tuple[int, int, int]
) -> None:
    """Set `out` to `base + left @ right`, where `shape` is (rows, inner, columns).

    The entries of a row of `left` lie `step` apart, so it can be a transpose. Columns are read and
    written in whole vectors. Four rows share each load from `right`, and a row left over is summed
    in the same order, so that no result depends on its row's position.
    """
    rows, inner, columns = shape
    for column in range(0, columns, LANES):
        strip = Matrix(right.start + column, right.stride)
        row = 0
        while row + 4 <= rows:
            sums = _four_rows(Matrix(row_of(left, row), left.stride), step, strip, inner)
            for product in sums:
                store(row_of(out, row) + column, load(row_of(base, row) + column) + product)
                row += 1
        while row < rows:
            product = _one_row(row_of(left, row), step, strip, inner)
            store(row_of(out, row) + column, load(row_of(base, row) + column) + product)
            row += 1


@routine
def _one_row(left: Pointer, step: int, right: Matrix, inner: int) -> Vector:
    # Two running sums, since each addition must wait for the one before it.
    even = odd = spread(0.0)
    for pair in range(inner >> 1):
        even = multiply_add(left[2 * pair * step], load(row_of(right, 2 * pair)), even)
        odd = multiply_add(left[(2 * pair + 1) * step], load(row_of(right, 2 * pair + 1)), odd)
    if inner & 1:
        even = multiply_add(left[(inner - 1) * step], load(row_of(right, inner - 1)), even)
    return even + odd


@routine
def _four_rows(left: Matrix, step: int, right: Matrix, inner: int) -> _Four:
    zero = spread(0.0)
    even = odd = (zero, zero, zero, zero)
    if WIDE_REGISTERS:
        for pair in range(inner >> 1):
            even = _add_terms(even, left, step, right, 2 * pair)
            odd = _add_terms(odd, left, step, right, 2 * pair + 1)
        if inner & 1:
            even = _add_terms(even, left, step, right, inner - 1)
    else:  # The same sums, four at a time.
        for term in range(0, inner, 2):
            even = _add_terms(even, left, step, right, term)
        for term in range(1, inner, 2):
            odd = _add_terms(odd, left, step, right, term)
    return even[0] + odd[0], even[1] + odd[1], even[2] + odd[2], even[3] + odd[3]


@routine
def _add_terms(sums: _Four, left: Matrix, step: int, right: Matrix, term: int) -> _Four:
    factors, weights = left.start + term * step, load(row_of(right, term))
    return (
        multiply_add(factors[0], weights, sums[0]),
        multiply_add(factors[left.stride], weights, sums[1]),
        multiply_add(factors[2 * left.stride], weights, sums[2]),
        multiply_add(factors[3 * left.stride], weights, sums[3]),
    )


@routine
def dot(left: Pointer, right: Pointer, length: int) -> float:
    sums = spread(0.0)
    for at in range(0, length, LANES):
        sums = multiply_add(load(left + at), load(right + at), sums)
    return float(total(sums))


@routine
def copy(source: Pointer, target: Pointer, length: int) -> None:
    for at in range(0, length, LANES):
        store(target + at, load(source + at))


@routine
def fill(target: Pointer, length: int, value: float) -> None:
    for at in range(0, length, LANES):
        store(target + at, value)
