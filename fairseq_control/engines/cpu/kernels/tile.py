"""The innermost loop of a matrix multiplication: a few rows times a few panels, summed in registers.

No compiler finds the instructions that multiply bytes, so this one loop is written with LLVM's builder. All
instruction sets give the same whole-number sums.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import product
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fairseq_control.engines.cpu.kernels.layout import PANEL, chosen_instructions

I8, I16, I32, I64, FLOAT = *map(ir.IntType, (8, 16, 32, 64)), ir.FloatType()
FUSED = ("contract",)
STEPS = 2  # cache lines of a panel in each round of the loop

# Adds to a vector of sums the products of each step's inputs and weights. A 32-bit lane holds four bytes.
Accumulate = Callable[[ir.IRBuilder, ir.Value, Sequence[tuple[ir.Value, ir.Value]]], ir.Value]


def _call(builder: ir.IRBuilder, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
    kind = ir.FunctionType(result, [x.type for x in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _bytes(builder: ir.IRBuilder, lanes: ir.Value) -> ir.Value:
    return builder.bitcast(lanes, ir.VectorType(I8, 4 * lanes.type.count))


def _shuffled(builder: ir.IRBuilder, vector: ir.Value, places: Sequence[int]) -> ir.Value:
    return builder.shuffle_vector(vector, vector, ir.VectorType(I32, len(places))(list(places)))


def _repeated(builder: ir.IRBuilder, scalar: ir.Value, lanes: int) -> ir.Value:
    vector = builder.insert_element(ir.VectorType(scalar.type, lanes)(ir.Undefined), scalar, I32(0))
    return _shuffled(builder, vector, [0] * lanes)


def _avx2(builder: ir.IRBuilder, sums: ir.Value, steps: Sequence[tuple[ir.Value, ir.Value]]) -> ir.Value:
    """Both steps are added in 16 bits, which saves a quarter of the multiplications. The weights are
    rounded so that this cannot overflow: see `linear.quantised`."""
    halves = ir.VectorType(I16, 16)
    pairs = [
        _call(builder, "llvm.x86.avx2.pmadd.ub.sw", halves, _bytes(builder, x), _bytes(builder, weights))
        for x, weights in steps
    ]
    fours = reduce(builder.add, pairs)
    return builder.add(sums, _call(builder, "llvm.x86.avx2.pmadd.wd", sums.type, fours, halves([1] * 16)))


def _vnni(builder: ir.IRBuilder, sums: ir.Value, steps: Sequence[tuple[ir.Value, ir.Value]]) -> ir.Value:
    for x, weights in steps:
        sums = _call(builder, "llvm.x86.avx512.vpdpbusd.512", sums.type, sums, x, weights)
    return sums


def _neon(builder: ir.IRBuilder, sums: ir.Value, steps: Sequence[tuple[ir.Value, ir.Value]]) -> ir.Value:
    for step in steps:
        operands = (_bytes(builder, x) for x in step)
        sums = _call(builder, "llvm.aarch64.neon.sdot.v4i32.v16i8", sums.type, sums, *operands)
    return sums


def _portable(builder: ir.IRBuilder, sums: ir.Value, steps: Sequence[tuple[ir.Value, ir.Value]]) -> ir.Value:
    wide = ir.VectorType(I16, 4 * sums.type.count)
    products = [
        builder.mul(builder.zext(_bytes(builder, x), wide), builder.sext(_bytes(builder, y), wide))
        for x, y in steps
    ]
    both = reduce(builder.add, products)
    for byte in range(4):
        sums = builder.add(
            sums, builder.sext(_shuffled(builder, both, range(byte, wide.count, 4)), sums.type)
        )
    return sums


def _floats(builder: ir.IRBuilder, sums: ir.Value, steps: Sequence[tuple[ir.Value, ir.Value]]) -> ir.Value:
    for x, weights in steps:
        sums = builder.fadd(sums, builder.fmul(x, weights, flags=FUSED), flags=FUSED)
    return sums


class Shape(NamedTuple):
    """The tile that fills a CPU's registers."""

    accumulate: Accumulate
    lanes: int  # of a vector
    rows: int
    float_rows: int
    panels: int
    lowest_input: int = 0  # x86 takes unsigned inputs, and Arm signed ones


SHAPES = {
    "avx512_vnni": Shape(_vnni, 16, 8, 8, 2),
    "avx2": Shape(_avx2, 8, 3, 5, 1),
    "neon_dot": Shape(_neon, 4, 4, 4, 1, -128),
    "portable": Shape(_portable, 4, 2, 2, 1),
}
SHAPE = SHAPES[chosen_instructions()]


@intrinsic
def tile(
    typing_context: Any, x: Any, scales: Any, matrix: Any, terms: Any, out: Any, row: Any, panel: Any
) -> Any:
    """Fills `out` from this row and panel on. `products.multiply` describes the arrays."""
    return types.void(x, scales, matrix, terms, out, types.int64, types.int64), _generate


def _generate(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Sequence[ir.Value]) -> None:
    x, scales, matrix, terms, out = (
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args[:5], arguments, strict=False)
    )
    is_float = signature.args[0].dtype == types.float32
    scalar, accumulate = (FLOAT, _floats) if is_float else (I32, SHAPE.accumulate)
    vector, floats = ir.VectorType(scalar, SHAPE.lanes), ir.VectorType(FLOAT, SHAPE.lanes)
    address = partial(_address, builder)

    # Past the last row, a tile computes that row again.
    last = builder.sub(builder.extract_value(x.shape, 0), I64(1))
    rows = [builder.add(arguments[5], I64(i)) for i in range(SHAPE.float_rows if is_float else SHAPE.rows)]
    rows = [builder.select(builder.icmp_signed("<", row, last), row, last) for row in rows]
    panels = [builder.add(arguments[6], I64(i)) for i in range(SHAPE.panels)]
    columns = [(panel, lane) for panel in panels for lane in range(0, PANEL, SHAPE.lanes)]
    sums = [[cgutils.alloca_once_value(builder, vector(None)) for _ in columns] for _ in rows]

    with cgutils.for_range(builder, builder.udiv(builder.extract_value(matrix.shape, 1), I64(STEPS))) as loop:
        steps = [builder.add(builder.mul(loop.index, I64(STEPS)), I64(i)) for i in range(STEPS)]
        lines = [builder.mul(step, I64(PANEL)) for step in steps]
        weights = [
            [builder.load(address(matrix, panel, line, lane, vector), align=4) for line in lines]
            for panel, lane in columns
        ]
        for panel, line in product(panels, lines):  # the next tile's weights come from memory meanwhile
            ahead = address(matrix, builder.add(panel, I64(SHAPE.panels)), line, 0, I8)
            _call(builder, "llvm.prefetch.p0", ir.VoidType(), ahead, I32(0), I32(2), I32(1))
        for row, own in zip(rows, sums, strict=True):
            inputs = [
                _repeated(builder, builder.load(address(x, row, step, 0, scalar)), SHAPE.lanes)
                for step in steps
            ]
            for total, column in zip(own, weights, strict=True):
                builder.store(
                    accumulate(builder, builder.load(total), list(zip(inputs, column, strict=True))), total
                )

    for row, own in zip(rows, sums, strict=True):
        scale, offset = (
            _repeated(builder, builder.load(address(scales, row, I64(i), 0, FLOAT)), SHAPE.lanes)
            for i in range(2)
        )
        for total, (panel, lane) in zip(own, columns, strict=True):
            unit, weight_sum, bias = (
                builder.load(address(terms, panel, I64(i * PANEL), lane, floats), align=4) for i in range(3)
            )
            y = builder.load(total) if is_float else builder.sitofp(builder.load(total), floats)
            y = _floats(builder, bias, [(builder.fmul(y, scale), unit), (offset, weight_sum)])
            builder.store(y, address(out, row, builder.mul(panel, I64(PANEL)), lane, floats), align=4)


def _address(
    builder: ir.IRBuilder, array: Any, row: ir.Value, word: ir.Value, lane: int, kind: ir.Type
) -> ir.Value:
    """Of `array[row]`, moved on by `word + lane` words of four bytes."""
    start = builder.mul(row, builder.extract_value(array.strides, 0))
    offset = builder.add(start, builder.mul(builder.add(word, I64(lane)), I64(4)))
    return builder.bitcast(
        builder.gep(builder.bitcast(array.data, I8.as_pointer()), [offset]), kind.as_pointer()
    )
