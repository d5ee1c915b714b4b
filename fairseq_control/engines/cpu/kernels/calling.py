"""Loading the compiled kernels, and calling them with numpy arrays. A call releases the GIL."""

import ctypes
import struct
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

import llvmlite
import numpy as np
from llvmlite import binding

from fairseq_control.engines.cpu.kernels.layout import chosen_instructions, host_features
from fairseq_control.store.cache import cached

Argument = np.ndarray | int | float
Signature = tuple[str, ...]  # a kernel's name, then the kind of each argument: "f2" is a float32 matrix


def target_machine() -> binding.TargetMachine:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
        binding.get_host_cpu_name(), host_features(), opt=3, jit=True
    )


def symbol(signature: Signature) -> str:
    return ".".join(signature)


class Kernels:
    def __init__(self, objects: Mapping[str, np.ndarray]) -> None:
        """`objects` holds the object code of each kernel, under its symbol."""
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target_machine())
        for code in objects.values():
            self._engine.add_object_file(binding.ObjectFileRef.from_data(code.tobytes()))
        self._engine.finalize_object()
        prototype = ctypes.CFUNCTYPE(None, ctypes.c_char_p)
        self._functions: dict[Signature, tuple[Callable[[bytes], None], Callable[..., bytes]]] = {}
        for name in objects:
            signature = tuple(name.split("."))
            layout = struct.Struct("".join("d" if kind == "d" else "q" for kind in signature[1:]))
            self._functions[signature] = prototype(self._engine.get_function_address(name)), layout.pack

    def __call__(self, name: str, *arguments: Argument) -> None:
        """Runs the form of the kernel that was compiled for these types.

        An array is passed as the address of its object, because asking numpy for the address of its data
        would take longer than a small kernel does.
        """
        signature = [name]
        words: list[float] = []
        for x in arguments:
            if isinstance(x, np.ndarray):
                if not x.flags.c_contiguous:
                    raise TypeError(f"{name} takes contiguous arrays only")
                signature.append(x.dtype.char + str(x.ndim))
                words.append(id(x))
            else:
                signature.append("d" if isinstance(x, float) else "q")
                words.append(x)
        function, pack = self._functions[tuple(signature)]
        function(pack(*words))


@cache
def load_kernels() -> Kernels:
    def compile_all() -> dict[str, np.ndarray]:
        from fairseq_control.engines.cpu.kernels.compiler import compile_kernels

        return compile_kernels()

    machine = binding.get_process_triple(), binding.get_host_cpu_name(), host_features()
    key = *machine, chosen_instructions(), llvmlite.__version__
    return Kernels(cached("kernels", sorted(Path(__file__).parent.glob("*.py")), key, compile_all))
