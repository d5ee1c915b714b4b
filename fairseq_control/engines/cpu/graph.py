"""Building an ONNX graph in memory.

The onnx package takes longer to import than a sentence may take in all, so the few messages that a graph
needs are written here. The field numbers are those of onnx.proto.
"""

import struct
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
import onnxruntime

ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7}
FLOAT, INTEGER, INTEGERS = 1, 2, 7  # kinds of attribute
IR_VERSION, OPSETS = 9, {"": 18, "com.microsoft": 1}
MICROSOFT = {"FusedMatMul", "Gelu", "MatMulIntegerToFloat", "MultiHeadAttention"}

Value = str  # the name of a tensor in the graph


class Graph:
    def __init__(self) -> None:
        self._fields: list[bytes] = [_field(2, "graph")]
        self._names = map("t{}".format, count())

    def input(self, name: str, dtype: str = "float32") -> Value:
        self._fields.append(
            _field(11, _field(1, name), _field(2, _field(1, _field(1, ELEMENT_TYPES[dtype]))))
        )
        return name

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> Value:
        """An input is a value, a constant, or "" for an optional one that is left out."""
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(self, outputs: int, operator: str, *inputs: Any, **attributes: Any) -> list[Value]:
        names = [next(self._names) for _ in range(outputs)]
        node = [_field(1, x if isinstance(x, str) else self._constant(np.asarray(x))) for x in inputs]
        node += [*(_field(2, name) for name in names), _field(4, operator)]
        node += [_field(5, _field(1, name), _attribute(value)) for name, value in attributes.items()]
        self._fields.append(_field(1, *node, _field(7, "com.microsoft" if operator in MICROSOFT else "")))
        return names

    def session(self, outputs: Sequence[Value], keeps_memory: bool = True) -> onnxruntime.InferenceSession:
        """A run stays on the thread that calls it, and several threads may run at once."""
        graph = _field(7, *self._fields, *(_field(12, _field(1, name)) for name in outputs))
        opsets = [_field(8, _field(1, domain), _field(2, version)) for domain, version in OPSETS.items()]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_mem_pattern, options.log_severity_level = 1, False, 3
        options.enable_cpu_mem_arena = keeps_memory
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        model = b"".join([_field(1, IR_VERSION), *opsets, graph])
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        # It keeps a copy of the weights only to fall back on another provider.
        session.disable_fallback()
        session._model_bytes = None
        return session

    def _constant(self, array: np.ndarray) -> Value:
        name, shape = next(self._names), [_field(1, size) for size in array.shape]
        kind = _field(2, ELEMENT_TYPES[array.dtype.name])
        self._fields.append(_field(5, *shape, kind, _field(8, name), _field(9, array.tobytes())))
        return name


def _attribute(value: float | list[int]) -> bytes:
    if isinstance(value, list):
        return b"".join(_field(8, x) for x in value) + _field(20, INTEGERS)
    if isinstance(value, int):
        return _field(3, value) + _field(20, INTEGER)
    return _varint(2 << 3 | 5) + struct.pack("<f", value) + _field(20, FLOAT)


def _field(number: int, *content: Any) -> bytes:
    """A protobuf field: an integer, text, or bytes such as the fields of a message."""
    if isinstance(content[0], int):
        return _varint(number << 3) + _varint(content[0] % 2**64)
    parts = [x.encode() if isinstance(x, str) else x for x in content]
    return b"".join([_varint(number << 3 | 2), _varint(sum(map(len, parts))), *parts])


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
