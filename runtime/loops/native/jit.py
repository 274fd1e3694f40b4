"""Compiles LLVM text for this machine, and loads it. Equal texts share one function."""

import hashlib
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import llvmlite
import llvmlite.binding as llvm

from ....dialects.errors import Error
from . import cache as disk

_FORMAT = 1
"""Changes whenever the same text would compile to different code."""

_lock = threading.Lock()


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


class _Jit:
    """Lives as long as the process, since freeing any part of it would free running code."""

    def __init__(self) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        triple, cpu, features = llvm.get_process_triple(), llvm.get_host_cpu_name(), ""
        with suppress(RuntimeError):  # Not every host can list them.
            features = llvm.get_host_cpu_features().flatten()
        target = llvm.Target.from_triple(triple)
        self.machine = target.create_target_machine(cpu, features, opt=2, jit=True)
        self.engine = llvm.create_mcjit_compiler(
            llvm.parse_assembly(""), target.create_target_machine(jit=True)
        )
        self.identity = repr((_FORMAT, llvmlite.__version__, llvm.llvm_version_info))
        self.identity += repr((triple, cpu, features))
        self.addresses: dict[str, int] = {}

    def load(self, text: str, externals: Sequence[str]) -> int:
        key = hashlib.sha256((self.identity + text).encode()).hexdigest()
        if key not in self.addresses:
            for name in externals:  # LLVM would abort the process.
                if not llvm.address_of_symbol(name):
                    raise Error(f"the native engine cannot find '{name}' in the C library")
            if (code := disk.read(key)) is None:
                code = compile_object(text.replace("@function(", f"@xhlo_{key}("), self.machine)
                disk.write(key, code)
            self.engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            self.engine.finalize_object()
            self.addresses[key] = self.engine.get_function_address(f"xhlo_{key}")
        return self.addresses[key]


_jit = cache(_Jit)


def load(text: str, externals: Sequence[str] = ()) -> int:
    """The address of the text's `@function`, which calls these functions of the C library."""
    with _lock:
        return _jit().load(text, externals)
