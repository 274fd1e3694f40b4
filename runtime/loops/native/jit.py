"""Compiles LLVM text for this machine, and loads it. Equal texts share one function."""

import hashlib
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import llvmlite
import llvmlite.binding as llvm

from ....dialects.core.errors import Error
from ....dialects.core.forks import delaying_forks, hold_across_forks
from . import cache as disk

_FORMAT = 1
"""Changes whenever the same text would compile to different code."""

_lock = threading.Lock()
hold_across_forks(llvm.ffi.lib._lock._lock)  # pyright: ignore[reportPrivateUsage]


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
        return machine.emit_object(module)


class _Host:
    def __init__(self) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        triple, cpu, features = llvm.get_process_triple(), llvm.get_host_cpu_name(), ""
        with suppress(RuntimeError):  # Not every host can list them.
            features = llvm.get_host_cpu_features().flatten()
        self.target = llvm.Target.from_triple(triple)
        self.machine = self.target.create_target_machine(cpu, features, opt=2, jit=True)
        versions = _FORMAT, llvmlite.__version__, llvm.llvm_version_info
        self.identity = repr((versions, triple, cpu, features))


_host = cache(_Host)


class Library:
    """Loaded functions. Their code is freed with it, so whoever calls them must hold on to it."""

    def __init__(self) -> None:
        with delaying_forks(), _lock:
            # An engine takes its target machine with it, so it gets one of its own.
            machine = _host().target.create_target_machine(jit=True)
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        self._addresses: dict[str, int] = {}

    def load(self, text: str, externals: Sequence[str] = ()) -> int:
        """The address of the text's `@function`, which calls these functions of the C library."""
        key = hashlib.sha256((_host().identity + text).encode()).hexdigest()
        if key in self._addresses:
            return self._addresses[key]
        with delaying_forks(), _lock:
            for name in externals:  # LLVM would abort the process.
                if not llvm.address_of_symbol(name):
                    raise Error(f"the native engine cannot find '{name}' in the C library")
            if (code := disk.read(key)) is None:
                code = compile_object(text.replace("@function(", f"@xhlo_{key}("), _host().machine)
                disk.write(key, code)
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            self._engine.finalize_object()
            return self._addresses.setdefault(key, self._engine.get_function_address(f"xhlo_{key}"))
