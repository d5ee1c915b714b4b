"""Compiling the kernels to object code that runs without numba."""

import logging
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import cfunc, from_dtype, types
from numba.extending import intrinsic

from fairseq_control.engines.cpu.kernels import attention, pointwise, products, top_k
from fairseq_control.engines.cpu.kernels.calling import symbol, target_machine
from fairseq_control.engines.cpu.kernels.scalars import OPTIONS

# Each kernel with the kinds of its arguments: numpy's type code, and for an array its number of dimensions.
FORMS: list[tuple[Any, str]] = [
    (products.quantise, "f2 B2 f2"),
    (products.multiply, "B2 f2 b3 f3 f2"),
    (products.multiply, "f2 f2 f3 f3 f2"),
    (pointwise.normalise, "f2 f1 f1 d q f2"),
    (pointwise.activate, "f2 q f2"),
    (attention.remember, "f2 H2"),
    (attention.remember, "f2 f2"),
    (attention.attend, "f2 H4 i2 i1 i1 i1 f2 d f2 f3"),
    (attention.attend, "f2 f4 i2 i1 i1 i1 f2 d f2 f3"),
    (top_k.collect, "f2 q q d f2 i2 f1 i2 f1"),
]
WORD = ir.IntType(64)

logger = logging.getLogger(__name__)


def compile_kernels() -> dict[str, np.ndarray]:
    logger.info("compiling the CPU engine for this machine")
    objects = {}
    for kernel, kinds in FORMS:
        name = symbol((kernel.__name__, *kinds.split()))
        objects[name] = np.frombuffer(_object_code(_entry_point(kernel, kinds.split()), name), np.uint8)
    return objects


def _entry_point(kernel: Callable[..., None], kinds: Sequence[str]) -> Any:
    """A C function that reads the kernel's arguments from a block of 8-byte words, and calls it."""
    argument_types = [_numba_type(kind) for kind in kinds]

    @intrinsic
    def unpack(typing_context: Any, block: Any) -> Any:
        def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
            words = zip(argument_types, _words(builder, values[0], len(argument_types)), strict=True)
            arguments = [_read(context, builder, kind, word) for kind, word in words]
            return context.make_tuple(builder, signature.return_type, arguments)

        return types.Tuple(argument_types)(block), generate

    def call(block: Any) -> None:
        kernel(*unpack(block))

    return cfunc(types.void(types.int64), **OPTIONS)(call)


def _numba_type(kind: str) -> types.Type:
    scalar = from_dtype(np.dtype(kind[0]))
    return types.Array(scalar, int(kind[1]), "C") if kind[1:] else scalar


def _read(context: Any, builder: ir.IRBuilder, kind: types.Type, word: ir.Value) -> ir.Value:
    if not isinstance(kind, types.Array):
        return builder.bitcast(word, context.get_value_type(kind))
    # In numpy's stable ABI an array begins with the fields data, nd, dimensions and strides.
    data, _, dimensions, _ = _words(builder, builder.add(word, WORD(object.__basicsize__)), 4)
    array, size = context.make_array(kind)(context, builder), WORD(kind.dtype.bitwidth // 8)
    data, shape = builder.inttoptr(data, array.data.type), _words(builder, dimensions, kind.ndim)
    strides = list(accumulate(shape[:0:-1], builder.mul, initial=size))[::-1]
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None)
    return array._getvalue()


def _words(builder: ir.IRBuilder, address: ir.Value, count: int) -> list[ir.Value]:
    start = builder.inttoptr(address, WORD.as_pointer())
    return [builder.load(builder.gep(start, [WORD(i)])) for i in range(count)]


def _object_code(function: Any, name: str) -> bytes:
    """The code of the entry point alone, under this name. Only the rest refers to numba's runtime."""
    module, machine = binding.parse_assembly(function.inspect_llvm()), target_machine()
    for value in (*module.functions, *module.global_variables):
        if value.name == function.native_name:
            value.name = name
        elif not value.is_declaration:
            value.linkage = "internal"
    passes = binding.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, binding.create_pass_builder(machine, binding.create_pipeline_tuning_options()))
    return machine.emit_object(module)
