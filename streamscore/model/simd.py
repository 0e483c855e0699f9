"""Vectors of 16 floats and raw pointers, for compiled code.

The layers here are 3 to 64 units wide: too narrow for BLAS, and for the loops that the compiler
vectorises by itself. LLVM splits a vector into whatever registers the processor has.

A number given in place of a vector fills every lane. Adding to a pointer moves it by floats.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model

from streamscore.model.compiled import routine

LANES = 16

_CHOSEN_FEATURES: str | None = vars(config)["CPU_FEATURES"]
WIDE_REGISTERS = "+avx512f" in (
    codegen.get_host_cpu_features() if _CHOSEN_FEATURES is None else _CHOSEN_FEATURES
)
"""Whether a vector fits one register. If not, eight running sums would spill."""

Vector: TypeAlias = Any
Pointer: TypeAlias = Any
Instruction: TypeAlias = Callable[..., Any]

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


class _VectorType(types.Type):
    pass


_vector = _VectorType("Vector")
_pointer = types.CPointer(types.float32)
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _fill_lanes(context: Any, builder: Any, source: Any, _: Any, number: Any) -> Any:
    single = context.cast(builder, number, source, types.float32)
    first = builder.insert_element(_FLOATS(ir.Undefined), single, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


lower_cast(types.Number, _VectorType)(_fill_lanes)


def _instruction(signature: Any, *operators: Any) -> Callable[[Instruction], Instruction]:
    """Make a function that emits LLVM code callable, by its name or through `operators`."""

    def define(emit: Instruction) -> Instruction:
        def generic(_: Any, arguments: Any, __: Any) -> Any:
            return signature if not operators or signature.args[0] in arguments else None

        for name in operators or [emit]:
            typing = type("Typing", (AbstractTemplate,), {"key": name, "generic": generic})
            infer_global(name, types.Function(typing))
            lower_builtin(name, *signature.args)(lambda _, builder, __, args: emit(builder, *args))
        return emit

    return define


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS] * len(vectors))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, vectors)


def _forbid_unrolling(builder: Any) -> None:
    """Loops here turn a few times, so unrolling only adds set-up and spills.

    LLVM leaves a loop alone if it holds a convergent call. This one makes no machine code.
    """
    kind = ir.FunctionType(ir.VoidType(), [])
    nothing = cgutils.get_or_insert_function(builder.module, kind, "llvm.sideeffect")
    builder.call(nothing, [], attrs=["convergent"])


keep_rolled = _instruction(types.none())(_forbid_unrolling)
_unary, _binary = _vector(_vector), _vector(_vector, _vector)
_instruction(_binary, operator.add, operator.iadd)(ir.IRBuilder.fadd)
_instruction(_binary, operator.sub, operator.isub)(ir.IRBuilder.fsub)
_instruction(_binary, operator.mul)(ir.IRBuilder.fmul)
_instruction(_binary, operator.truediv)(ir.IRBuilder.fdiv)

spread = _instruction(_unary)(lambda _, number: number)
sqrt = _instruction(_unary)(lambda builder, vector: _call(builder, "sqrt", vector))
with_sign = _instruction(_binary)(lambda builder, *vectors: _call(builder, "copysign", *vectors))


@_instruction(_vector(_vector, _vector, _vector))
def multiply_add(builder: Any, left: Any, right: Any, addend: Any) -> Any:
    return _call(builder, "fmuladd", left, right, addend)


@_instruction(_vector(_vector, _vector, _vector))
def clamp(builder: Any, vector: Any, low: Any, high: Any) -> Any:
    raised = builder.select(builder.fcmp_ordered(">", vector, low), vector, low)
    return builder.select(builder.fcmp_ordered("<", raised, high), raised, high)


@_instruction(_binary)
def is_less(builder: Any, left: Any, right: Any) -> Any:
    """1 or 0 in each lane."""
    return builder.uitofp(builder.fcmp_ordered("<", left, right), _FLOATS)


@_instruction(_pointer(_pointer, types.intp), operator.add, operator.iadd)
def _advance(builder: Any, pointer: Any, floats: Any) -> Any:
    _forbid_unrolling(builder)
    return builder.gep(pointer, [floats])


@_instruction(_pointer(_pointer))
def aligned(builder: Any, pointer: Any) -> Any:
    """The next start of a cache line, fewer than `LANES` floats on."""
    ahead = builder.add(builder.ptrtoint(pointer, cgutils.intp_t), cgutils.intp_t(4 * LANES - 1))
    return builder.inttoptr(builder.and_(ahead, cgutils.intp_t(-4 * LANES)), pointer.type)


@_instruction(_vector(_pointer))
def load(builder: Any, source: Any) -> Any:
    return builder.load(builder.bitcast(source, _FLOATS.as_pointer()), align=4)


@_instruction(_vector(_pointer, _vector))
def store(builder: Any, target: Any, vector: Any) -> Any:
    builder.store(vector, builder.bitcast(target, _FLOATS.as_pointer()), align=4)
    return vector


@_instruction(types.float32(_vector))
def total(builder: Any, vector: Any) -> Any:
    """The sum of the lanes, always added in the same order."""
    for distance in (8, 4, 2, 1):
        partners = _INTEGERS([lane ^ distance for lane in range(LANES)])
        vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, partners))
    return builder.extract_element(vector, cgutils.int32_t(0))


@_instruction(_unary)
def exponent(builder: Any, positive: Any) -> Any:
    """The whole part of the binary logarithm."""
    biased = builder.lshr(builder.bitcast(positive, _INTEGERS), _INTEGERS([23] * LANES))
    return builder.sitofp(builder.sub(biased, _INTEGERS([127] * LANES)), _FLOATS)


@_instruction(_unary)
def mantissa(builder: Any, positive: Any) -> Any:
    """What is left, from 1 to 2, after dividing by two to the power of `exponent`."""
    fraction = builder.and_(builder.bitcast(positive, _INTEGERS), _INTEGERS([0x7FFFFF] * LANES))
    return builder.bitcast(builder.or_(fraction, _INTEGERS([127 << 23] * LANES)), _FLOATS)


def _address(_: Any, array: Any) -> Any:
    """Where an array starts. Take it only of an argument, which the caller keeps alive."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        start = context.make_array(array)(context, builder, arguments[0]).data
        return builder.bitcast(start, context.get_value_type(_pointer))

    return _pointer(array), emit


def _record_at(_: Any, pointer: Any, dtype: Any) -> Any:
    """The memory at `pointer`, seen as one record of a structured dtype."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(dtype.dtype))

    return dtype.dtype(pointer, dtype), emit


def _local(_: Any, number: Any) -> Any:
    """A pointer to a copy of `number` on the stack, where it costs no allocation."""
    kind = types.unliteral(number)

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return cgutils.alloca_once_value(builder, arguments[0])

    return types.CPointer(kind)(kind), emit


local: Instruction = intrinsic(_local)
address: Instruction = intrinsic(_address)
record_at: Instruction = intrinsic(_record_at)


@routine
def padded(width: int) -> int:
    """The width in whole vectors.

    >>> padded(3), padded(16), padded(40)
    (16, 16, 48)
    """
    return (width + LANES - 1) & -LANES
