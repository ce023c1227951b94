"""Vectors of 64 bytes for kernels: 8 doubles or 16 singles, with `+ - * /` and `abs`, or integers
with `+`.

The compiler vectorises long loops by itself. But it keeps no tile of sums in registers, and the
rows here are often too short for its loops. LLVM maps these vectors to whatever the processor has.

Memory is addressed by the offset into a contiguous array, and nothing checks the bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, codegen, config, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

DOUBLES, SINGLES = 8, 16
# Whether eight vectors of sums fit the registers. Elsewhere a loop takes four, and runs twice.
HOLDS_EIGHT = "+avx512f" in (config.CPU_FEATURES or codegen.get_host_cpu_features())
_FLAGS = ("contract", "nsz")
_INT = ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.count = dtype, 512 // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.count))


def _spread(builder: Any, value: Any, count: int) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, count), ir.Undefined)
    first = builder.insert_element(empty, value, _INT(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INT, count), None))


def _vectors(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments, with each number copied into all lanes."""
    kind = _kind(*signature.args)
    return [
        value
        if given == kind
        else _spread(builder, context.cast(builder, value, given, kind.dtype), kind.count)
        for given, value in zip(signature.args, values, strict=True)
    ]


def _kind(*arguments: Any) -> Any:
    return next((each for each in arguments if isinstance(each, _Lanes)), None)


def _held_in(array: Any) -> _Lanes:
    if array.layout != "C":
        raise TypeError("Lanes need a contiguous array.")
    return _Lanes(array.dtype)


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> Any:
    start = context.make_array(kind)(context, builder, array).data
    vector = context.get_value_type(_held_in(kind))
    return builder.bitcast(builder.gep(start, [offset]), vector.as_pointer())


def _call(builder: Any, name: str, returned: Any, *values: Any) -> Any:
    kind = ir.FunctionType(returned, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _is_less(builder: Any, left: Any, right: Any) -> Any:
    return (builder.icmp_signed if _is_whole(left) else builder.fcmp_ordered)("<", left, right)


def _is_whole(vector: Any) -> bool:
    return isinstance(vector.type.element, ir.IntType)


def _suffix(vector: Any) -> str:
    return f"v{vector.count}f{512 // vector.count}"


def _arithmetic(instruction: str, *operators: Any) -> None:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = _vectors(context, builder, signature, values)
        if _is_whole(operands[0]):
            return getattr(builder, instruction.removeprefix("f"))(*operands)
        return getattr(builder, instruction)(*operands, flags=_FLAGS)

    for each in operators:
        type_callable(each)(lambda _: lambda first, second: _kind(first, second))
        for pair in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
            lower_builtin(each, *pair)(build)


_arithmetic("fadd", operator.add, operator.iadd)
_arithmetic("fsub", operator.sub, operator.isub)
_arithmetic("fmul", operator.mul, operator.imul)
_arithmetic("fdiv", operator.truediv)
type_callable(abs)(lambda _: lambda value: _kind(value))


@lower_builtin(abs, _Lanes)  # type: ignore[untyped-decorator]
def _absolute(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _call(builder, f"llvm.fabs.{_suffix(values[0].type)}", values[0].type, values[0])


def _instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    defined: Callable[..., Any] = intrinsic(definition)
    return defined


@_instruction
def zeros(_: Any, array: Any) -> Any:
    """Of the array's precision."""
    kind = _held_in(array)
    return kind(array), lambda context, *_: ir.Constant(context.get_value_type(kind), None)


@_instruction
def positions(_: Any) -> Any:
    """0, 1, … 7."""
    vector = ir.Constant(ir.VectorType(ir.DoubleType(), DOUBLES), list(map(float, range(DOUBLES))))
    return _Lanes(types.float64)(), lambda *_: vector


@_instruction
def load(_: Any, array: Any, offset: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return _held_in(array)(array, types.intp), build


@_instruction
def load_shorts(_: Any, array: Any, offset: Any) -> Any:
    """Sixteen 16-bit integers, as singles."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = context.make_array(array)(context, builder, values[0]).data
        shorts = ir.VectorType(ir.IntType(16), SINGLES).as_pointer()
        loaded = builder.load(builder.bitcast(builder.gep(start, [values[1]]), shorts), align=2)
        return builder.sitofp(loaded, context.get_value_type(signature.return_type))

    return _Lanes(types.float32)(array, types.intp), build


@_instruction
def load_first(_: Any, array: Any, offset: Any, count: Any) -> Any:
    """Reads at most `count` values, and gives zeros for the rest."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        places = ir.Constant(ir.VectorType(_INT, vector.count), list(range(vector.count)))
        limits = _spread(builder, builder.trunc(values[2], _INT), vector.count)
        wanted = builder.icmp_signed("<", places, limits)
        address = _address(context, builder, array, *values[:2])
        name = f"llvm.masked.load.{_suffix(vector)}.p0"
        return _call(builder, name, vector, address, _INT(4), wanted, ir.Constant(vector, None))

    return _held_in(array)(array, types.intp, types.intp), build


@_instruction
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.none(array, types.intp, _held_in(array)), build


@_instruction
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring these lanes into the cache."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, *values)
        address = builder.bitcast(address, cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))

    return types.none(array, types.intp), build


@_instruction
def if_less(_: Any, first: Any, second: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if first < second else otherwise`."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right, *choices = _vectors(context, builder, signature, values)
        return builder.select(_is_less(builder, left, right), *choices)

    return _kind(first, second, then, otherwise)(first, second, then, otherwise), build


@_instruction
def where_less(_: Any, first: Any, second: Any) -> Any:
    """A bit for each lane, the lowest for the first."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = _is_less(builder, *_vectors(context, builder, signature, values))
        return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), ir.IntType(64))

    return types.int64(first, second), build


@_instruction
def pair_products(_: Any, first: Any, second: Any) -> Any:
    """Reads both as 32 integers of 16 bits, and gives the dot product of each pair of lanes."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        shorts, wide = (ir.VectorType(ir.IntType(bits), 2 * SINGLES) for bits in (16, 32))
        operands = _vectors(context, builder, signature, values)
        products = builder.mul(*(builder.sext(builder.bitcast(v, shorts), wide) for v in operands))
        halves = (list(range(start, 2 * SINGLES, 2)) for start in (0, 1))
        masks = [ir.Constant(ir.VectorType(_INT, SINGLES), each) for each in halves]
        return builder.add(*(builder.shuffle_vector(products, products, m) for m in masks))

    return _Lanes(types.int32)(first, second), build


@_instruction
def lane(_: Any, lanes: Any, place: Any) -> Any:
    return lanes.dtype(lanes, types.intp), lambda _, builder, __, v: builder.extract_element(*v)


@_instruction
def transposed(_: Any, rows: Any) -> Any:
    """From a tuple of 8 vectors of doubles, the rows of a square, to its columns."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = cgutils.unpack_tuple(builder, values[0])
        masks = [
            ir.Constant(ir.VectorType(_INT, 8), [half + at // 2 + at % 2 * 8 for at in range(8)])
            for half in (0, 4)
        ]
        # Interleaving the first four with the last four, three times over, transposes.
        for _ in range(3):
            pairs = zip(vectors[:4], vectors[4:], strict=True)
            vectors = [builder.shuffle_vector(*pair, mask) for pair in pairs for mask in masks]
        return context.make_tuple(builder, rows, vectors)

    return rows(rows), build


def _reduction(combine: Callable[[Any, Any, Any], Any]) -> Callable[..., Any]:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (vector,) = values
        while half := vector.type.count // 2:
            picks = (list(range(start, start + half)) for start in (0, half))
            masks = [ir.Constant(ir.VectorType(_INT, half), each) for each in picks]
            vector = combine(builder, *(builder.shuffle_vector(vector, vector, m) for m in masks))
        return builder.extract_element(vector, _INT(0))

    def reduce(_: Any, lanes: Any) -> Any:
        return lanes.dtype(lanes), build

    return _instruction(reduce)


total = _reduction(lambda builder, a, b: (builder.add if _is_whole(a) else builder.fadd)(a, b))
least = _reduction(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
most = _reduction(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
