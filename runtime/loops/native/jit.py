"""Compiles LLVM text for this machine, and loads it."""

import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from ctypes import string_at
from functools import cache
from typing import NamedTuple

import llvmlite
import llvmlite.binding as llvm

from ....analysis.machine import host
from ....dialects.core.errors import Error
from ....dialects.core.forks import delaying_forks, hold_across_forks
from ... import cache as disk
from .threads import thread_count

_FORMAT = 2
"""Changes whenever the same text would compile to different code."""

hold_across_forks(llvm.ffi.lib._lock._lock)  # pyright: ignore[reportPrivateUsage]


class Object(NamedTuple):
    """The machine code of one function."""

    symbol: str
    code: bytes


def compile_object(text: str, machine: llvm.TargetMachine) -> bytes:
    """The text is already vectorised, unrolled and hoisted, so few passes are needed."""
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_dead_code_elimination_pass()
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        passes.run(module, llvm.create_pass_builder(machine, options))
        return _emit_object(module, machine)


def _emit_object(module: llvm.ModuleRef, machine: llvm.TargetMachine) -> bytes:
    """As `machine.emit_object`, but outside llvmlite's one lock.

    LLVM needs none while each thread has a context and a machine of its own.
    """
    lib = llvm.ffi.lib
    with llvm.ffi.OutputString() as complaint:
        if not (buffer := lib.LLVMPY_TargetMachineEmitToMemory._cfn(machine, module, 1, complaint)):  # pyright: ignore[reportPrivateUsage]
            raise RuntimeError(str(complaint))
    try:
        return string_at(lib.LLVMPY_GetBufferStart(buffer), lib.LLVMPY_GetBufferSize(buffer))
    finally:
        lib.LLVMPY_DisposeMemoryBuffer(buffer)


class _Host:
    def __init__(self) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        triple, self._cpu, self._features = llvm.get_process_triple(), llvm.get_host_cpu_name(), ""
        with suppress(RuntimeError):  # Not every host can list them.
            self._features = llvm.get_host_cpu_features().flatten()
        if host().vector_bits < 512:  # NumPy may have been told to do without.
            self._features = self._features.replace("+avx512", "-avx512")
        self.target, self._own = llvm.Target.from_triple(triple), threading.local()
        versions = _FORMAT, llvmlite.__version__, llvm.llvm_version_info
        self.identity = repr((versions, triple, self._cpu, self._features))

    def compile(self, text: str) -> Object:
        name = disk.name_for("kernel", self.identity + text)
        symbol = f"xhlo_{name}"
        if (code := disk.read(name)) is None:
            if not hasattr(self._own, "machine"):
                create = self.target.create_target_machine
                self._own.machine = create(self._cpu, self._features, opt=2, jit=True)
            code = compile_object(text.replace("@function(", f"@{symbol}("), self._own.machine)
            disk.write(name, code)
        return Object(symbol, bytes(code))


_host = cache(_Host)


def identity() -> str:
    """Objects may be loaded wherever this is the same."""
    return _host().identity


@delaying_forks()
def compile_all(texts: Sequence[str]) -> list[Object]:
    """Each text defines `@function`. Equal texts are compiled once."""
    compile, longest_first = _host().compile, sorted(dict.fromkeys(texts), key=len, reverse=True)
    objects: dict[str, Object] = {}
    if (threads := min(thread_count(), len(longest_first))) > 1:
        with (
            suppress(RuntimeError),
            ThreadPoolExecutor(threads, "xhlo") as pool,
        ):  # If it can start.
            objects.update(zip(longest_first, pool.map(compile, longest_first), strict=True))
    objects |= {text: compile(text) for text in longest_first if text not in objects}
    return [objects[text] for text in texts]


class Library:
    """Loaded functions. Their code is freed with it, so whoever calls them must hold on to it."""

    @delaying_forks()
    def __init__(self, objects: Iterable[Object], externals: Iterable[str]) -> None:
        """The objects call these functions of the C library."""
        # An engine takes its target machine with it, so it gets one of its own.
        machine = _host().target.create_target_machine(jit=True)
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        for name in externals:  # LLVM would abort the process.
            if not llvm.address_of_symbol(name):
                raise Error(f"the native engine cannot find '{name}' in the C library")
        codes = dict(objects)
        for code in codes.values():
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self.addresses = {symbol: self._engine.get_function_address(symbol) for symbol in codes}
