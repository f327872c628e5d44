"""Short vectors for kernels: a fixed number of lanes that stay in registers and are worked on all at once.

Left to itself, the compiler keeps running sums in memory and gives up on a width such as nine. These are LLVM's own
vectors, so they run on any processor. They have `+`, `-`, `*`, `/`, `&`, `<<` and `vector[lane]`, and a number on the
right of an operator stands for that number in every lane. All of this is for kernels only, and checks no bound.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Vector = Any

_Typing = tuple[Any, Callable[..., Any]]  # a primitive's result type, and what emits its instructions
_INT32 = ir.IntType(32)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes, self.is_float = dtype, lanes, isinstance(dtype, types.Float)
        self.width = 1 << (lanes - 1).bit_length()  # LLVM takes any other width apart at each branch
        super().__init__(f"vector({dtype}, {lanes})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.width))


def _primitive(typing: Callable[..., _Typing]) -> Callable[..., Any]:
    """`typing` is given the arguments' types. Its emitter is given Numba's context, a builder and their values."""

    def define(_: Any, *kinds: Any) -> Any:
        result, emit = typing(*kinds)
        return result(*kinds), lambda context, builder, _, values: emit(context, builder, *values)

    # Numba reads the number of arguments from the signature.
    by_arity = {
        1: lambda context, a: define(context, a),
        2: lambda context, a, b: define(context, a, b),
        3: lambda context, a, b, c: define(context, a, b, c),
    }
    primitive: Callable[..., Any] = intrinsic(prefer_literal=True)(by_arity[typing.__code__.co_argcount])
    return primitive


@_primitive
def load(array: Any, index: Any, lanes: Any) -> _Typing:
    """The items from `array[index]` on, where missing axes are zero. `lanes` is a constant, or a vector as wide."""
    kind = _VectorType(array.dtype, lanes.lanes if isinstance(lanes, _VectorType) else lanes.literal_value)

    def emit(context: Any, builder: Any, items: Any, place: Any, _: Any) -> Any:
        pointer = _address(context, builder, array, items, index, place)
        exact = ir.VectorType(context.get_value_type(kind.dtype), kind.lanes)
        return _resized(builder, builder.load(builder.bitcast(pointer, exact.as_pointer()), align=1), kind.width)

    return kind, emit


@_primitive
def store(array: Any, index: Any, vector: Any) -> _Typing:
    """Writes the lanes from `array[index]` on, converted to the array's type."""

    def emit(context: Any, builder: Any, items: Any, place: Any, lanes: Any) -> None:
        lanes = _resized(builder, _converted(context, builder, lanes, vector, array.dtype), vector.lanes)
        pointer = _address(context, builder, array, items, index, place)
        builder.store(lanes, builder.bitcast(pointer, lanes.type.as_pointer()), align=1)

    return types.none, emit


@_primitive
def prefetch(array: Any, index: Any) -> _Typing:
    """Starts to bring `array[index]` into the processor's cache."""

    def emit(context: Any, builder: Any, items: Any, place: Any) -> None:
        pointer = builder.bitcast(_address(context, builder, array, items, index, place), cgutils.voidptr_t)
        for_reading, into_nearest, as_data = _INT32(0), _INT32(3), _INT32(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, for_reading, into_nearest, as_data)

    return types.none, emit


@_primitive
def fill(number: Any, lanes: Any) -> _Typing:
    kind = _VectorType(types.unliteral(number), lanes.literal_value)
    return kind, lambda context, builder, value, _: _as_vector(context, builder, value, number, kind)


@_primitive
def head(vector: Any, lanes: Any) -> _Typing:
    kind = _VectorType(vector.dtype, lanes.literal_value)
    return kind, lambda _, builder, value, __: _resized(builder, value, kind.width)


@_primitive
def convert(vector: Any, dtype: Any) -> _Typing:
    """A float is rounded to the nearest integer, and must be within its range."""
    kind = _VectorType(dtype.dtype, vector.lanes)
    return kind, lambda context, builder, value, _: _converted(context, builder, value, vector, kind.dtype)


@_primitive
def reinterpret(vector: Any, dtype: Any) -> _Typing:
    """The same bits as another type of the same size."""
    kind = _VectorType(dtype.dtype, vector.lanes)
    return kind, lambda context, builder, value, _: builder.bitcast(value, context.get_value_type(kind))


@_primitive
def total(vector: Any) -> _Typing:
    """The sum of the lanes, in an order that is fixed when the kernel is compiled."""

    def emit(_: Any, builder: Any, value: Any) -> Any:
        item, value = value.type.element, _resized(builder, value, vector.lanes)
        if vector.is_float:
            return _call(
                builder, f"llvm.vector.reduce.fadd.{_name(value)}", item, item(-0.0), value, fastmath="reassoc"
            )
        return _call(builder, f"llvm.vector.reduce.add.{_name(value)}", item, value)

    return vector.dtype, emit


def _compared(symbol: str, keeps_lanes: bool) -> Callable[..., Any]:
    def typing(left: Any, right: Any) -> _Typing:
        def emit(context: Any, builder: Any, one: Any, other: Any) -> Any:
            other = _as_vector(context, builder, other, right, left)
            holds = (builder.fcmp_ordered if left.is_float else builder.icmp_signed)(symbol, one, other)
            if keeps_lanes:
                return builder.select(holds, one, other)
            return builder.zext(
                builder.bitcast(_resized(builder, holds, left.lanes), ir.IntType(left.lanes)), ir.IntType(64)
            )

        return left if keeps_lanes else types.int64, emit

    return _primitive(typing)


maximum, minimum = _compared(">", True), _compared("<", True)
# These give an integer with one bit for each lane, the first lowest.
greater, equal, unequal = _compared(">", False), _compared("==", False), _compared("!=", False)


@_primitive
def next_lane(bits: Any) -> _Typing:
    """The lowest lane in a comparison's result, which is 64 if there is none, and the result without that lane."""
    pair = types.UniTuple(types.int64, 2)

    def emit(context: Any, builder: Any, value: Any) -> Any:
        rest = builder.and_(value, builder.sub(value, value.type(1)))
        return context.make_tuple(builder, pair, [builder.cttz(value, cgutils.false_bit), rest])

    return pair, emit


def _define_operator(operations: tuple[Any, ...], instruction: str) -> None:
    def typer(left: Any, right: Any) -> Any:
        return left if isinstance(left, _VectorType) and (right == left or isinstance(right, types.Number)) else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = signature.args
        other = _as_vector(context, builder, values[1], right, left)
        if left.is_float:  # a product and a sum may become one instruction
            return getattr(builder, f"f{instruction}")(values[0], other, flags=("contract",))
        return getattr(builder, instruction)(values[0], other)

    for operation in operations:
        type_callable(operation)(lambda _: typer)
        lower_builtin(operation, _VectorType, types.Any)(emit)


_define_operator((operator.add, operator.iadd), "add")
_define_operator((operator.sub, operator.isub), "sub")
_define_operator((operator.mul, operator.imul), "mul")
_define_operator((operator.truediv,), "div")
_define_operator((operator.and_,), "and_")
_define_operator((operator.lshift,), "shl")
type_callable(operator.getitem)(
    lambda _: lambda vector, lane: vector.dtype if isinstance(vector, _VectorType) else None
)
lower_builtin(operator.getitem, _VectorType, types.Integer)(lambda _, builder, __, pair: builder.extract_element(*pair))


def _address(context: Any, builder: Any, array: Any, items: Any, index: Any, place: Any) -> Any:
    if array.layout != "C":
        raise TypeError(f"vectors need a contiguous array, not {array}")
    is_tuple = isinstance(index, types.BaseTuple)
    axes = zip(cgutils.unpack_tuple(builder, place), index, strict=True) if is_tuple else [(place, index)]
    indices = [context.cast(builder, value, kind, types.intp) for value, kind in axes]
    indices += [context.get_constant(types.intp, 0)] * (array.ndim - len(indices))
    return cgutils.get_item_pointer(
        context, builder, array, context.make_array(array)(context, builder, items), indices
    )


def _as_vector(context: Any, builder: Any, value: Any, given: Any, kind: _VectorType) -> Any:
    if isinstance(given, _VectorType):
        return value
    blank = context.get_value_type(kind)(ir.Undefined)
    first = builder.insert_element(blank, context.cast(builder, value, given, kind.dtype), _INT32(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(_INT32, kind.width)(None))


def _resized(builder: Any, value: Any, width: int) -> Any:
    """The first lanes of `value`, and undefined ones after them."""
    lanes = [min(lane, value.type.count) for lane in range(width)]
    mask = ir.VectorType(_INT32, width)(lanes)
    return value if width == value.type.count else builder.shuffle_vector(value, value.type(ir.Undefined), mask)


def _converted(context: Any, builder: Any, value: Any, given: _VectorType, dtype: Any) -> Any:
    wanted = _VectorType(dtype, given.lanes)
    target, widens = context.get_value_type(wanted), dtype.bitwidth > given.dtype.bitwidth
    if dtype == given.dtype:
        return value
    if given.is_float and wanted.is_float:
        return (builder.fpext if widens else builder.fptrunc)(value, target)
    if given.is_float:
        return builder.fptosi(_call(builder, f"llvm.rint.{_name(value)}", value.type, value), target)
    if wanted.is_float:
        return builder.sitofp(value, target)
    return (builder.sext if widens else builder.trunc)(value, target)


def _name(vector: Any) -> str:
    return f"v{vector.type.count}{vector.type.element.intrinsic_name}"


def _call(builder: Any, name: str, result: Any, *values: Any, fastmath: str | tuple[()] = ()) -> Any:
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, [v.type for v in values]), name)
    return builder.call(function, values, fastmath=fastmath)
