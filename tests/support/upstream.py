"""Has upstream's mlir-opt and mlir-runner verify, lower and run an exported program."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import xhlo
from xhlo.dialects.core.dense import dense
from xhlo.dialects.core.elements import bits_of, dtype_of
from xhlo.dialects.core.tensors import element_of, shape_of, size_of
from xhlo.dialects.entry import entry_function
from xhlo.dialects.text.literals import spell_elements

LOWERING = [
    "--convert-complex-to-standard",
    "--convert-math-to-funcs",
    "--convert-scf-to-cf",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--finalize-memref-to-llvm=use-generic-functions",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
_LIBRARIES = "c_runner_utils", "float16_utils", "apfloat_wrappers"

# Every allocation goes through these two, so the run can tell how many were never freed.
_PRELUDE = """
llvm.mlir.global internal @live(0 : i64) : i64
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @write(i32, !llvm.ptr, i64) -> i64
llvm.func @count(%change: i64) {
  %live = llvm.mlir.addressof @live : !llvm.ptr
  %old = llvm.atomicrmw add %live, %change monotonic : !llvm.ptr, i64
  llvm.return
}
llvm.func @_mlir_memref_to_llvm_alloc(%size: i64) -> !llvm.ptr {
  %one = llvm.mlir.constant(1 : i64) : i64
  llvm.call @count(%one) : (i64) -> ()
  %memory = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.return %memory : !llvm.ptr
}
llvm.func @_mlir_memref_to_llvm_free(%memory: !llvm.ptr) {
  %one = llvm.mlir.constant(-1 : i64) : i64
  llvm.call @count(%one) : (i64) -> ()
  llvm.call @free(%memory) : (!llvm.ptr) -> ()
  llvm.return
}
func.func private @show(%at: index, %size: i64) {
  %stdout = arith.constant 1 : i32
  %address = arith.index_cast %at : index to i64
  %bytes = llvm.inttoptr %address : i64 to !llvm.ptr
  %written = llvm.call @write(%stdout, %bytes, %size) : (i32, !llvm.ptr, i64) -> i64
  return
}
"""
_SHOW_LIVE = """
%live = llvm.mlir.addressof @live : !llvm.ptr
%stdout = arith.constant 1 : i32
%eight = arith.constant 8 : i64
%written = llvm.call @write(%stdout, %live, %eight) : (i32, !llvm.ptr, i64) -> i64
"""


@cache
def tool(name):
    if path := shutil.which(f"{name}-22") or shutil.which(name):
        return path
    pytest.fail(
        f"neither {name}-22 nor {name} is on PATH; install MLIR 22, as with "
        "`apt-get install mlir-22-tools libmlir-22` on Debian",
        pytrace=False,
    )


def _call(name, options, text):
    # glibc then scribbles on memory that is new or freed, so that reading it shows.
    scribbling = {"MALLOC_PERTURB_": "85", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    command, environment = [tool(name), *options], os.environ | scribbling
    done = subprocess.run(
        command, input=text.encode(), capture_output=True, env=environment, timeout=120
    )
    assert done.returncode == 0, f"{name} gave {done.returncode}:\n{done.stderr.decode()[:3000]}"
    return done.stdout


def mlir_opt(text, *options):
    return _call("mlir-opt", options, text).decode()


def verify(exported):
    """Both forms mean the same to mlir-opt, and xhlo reads them back."""
    custom, generic = xhlo.to_text(exported), xhlo.to_text(exported, generic=True)
    assert not re.search(r"\bloop\.\w", custom)
    first, second = mlir_opt(f"{custom}// -----\n{generic}", "--split-input-file").split("// -----")
    assert first.strip() == second.strip()
    assert xhlo.to_text(xhlo.parse(custom)) == custom
    assert xhlo.to_text(xhlo.parse(generic)) == custom


def _driver(function, arguments):
    """`@drive` calls the function, and writes out its results and the count of leaks."""
    inputs, outputs = function.function_type.inputs.data, function.function_type.outputs.data
    above, lines = [_PRELUDE], []
    for i, (array, type) in enumerate(zip(arguments, inputs, strict=True)):
        literal = spell_elements(dense(array.view(dtype_of(element_of(type)))))
        above.append(f'memref.global "private" constant @in{i} : {type} = dense<{literal}>')
        lines.append(f"%in{i} = memref.get_global @in{i} : {type}")
    operands = ", ".join(f"%in{i}" for i in range(len(inputs)))
    call = f"func.call @{function.sym_name}({operands}) : {function.function_type}"
    lines.append(f"%out:{len(outputs)} = {call}")
    for i, type in enumerate(outputs):
        lines += [
            f"%at{i} = memref.extract_aligned_pointer_as_index %out#{i} : {type} -> index",
            f"%size{i} = arith.constant {size_of(type) * dtype_of(element_of(type)).itemsize}",
            f"func.call @show(%at{i}, %size{i}) : (index, i64) -> ()",
            f"memref.dealloc %out#{i} : {type}",
        ]
    return "\n".join([*above, "func.func @drive() {", *lines, _SHOW_LIVE, "return", "}"])


def run(lowered, arguments, routine=None):
    """What mlir-runner makes of a module of loops. `routine` defines what it declares."""
    exported = xhlo.apply(lowered, "convert-loop-to-scf")
    verify(exported)
    text = xhlo.to_text(exported).rstrip().removesuffix("}")
    text = re.sub(r"func.func private @xhlo_.*", routine or "", text)
    text += _driver(entry_function(exported), list(map(np.asarray, arguments))) + "\n}"
    folder = Path(tool("mlir-runner")).resolve().parents[1] / "lib"
    libraries = [min(folder.glob(f"libmlir_{name}.*")) for name in _LIBRARIES]
    options = ["-e=drive", "--entry-point-result=void", *(f"--shared-libs={x}" for x in libraries)]
    emulation = ["--convert-arith-to-apfloat"] if re.search(r"f[468]E\d", text) else []
    output, results = _call("mlir-runner", options, mlir_opt(text, *emulation, *LOWERING)), []
    for type in entry_function(lowered).function_type.outputs:
        dtype, bits = dtype_of(element_of(type)), bits_of(element_of(type))
        raw = np.frombuffer(output, np.uint8, size_of(type) * dtype.itemsize)
        results.append((raw & (2 ** min(bits, 8) - 1)).view(dtype).reshape(shape_of(type)))
        output = output[raw.size :]
    assert np.frombuffer(output, np.int64).tolist() == [0], "some buffers were never freed"
    return results
