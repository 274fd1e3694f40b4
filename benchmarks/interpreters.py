"""Times `scalar` beside xDSL's interpreter, and `vector` beside StableHLO's reference one."""

from functools import partial

from timing import interleaved, machine, print_table, use_cores

use_cores(1)

import jax
import numpy as np
from jax.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo
from workloads import Workload, convolution
from xdsl.interpreter import Interpreter
from xdsl.interpreters import arith, func, memref, scf
from xdsl.interpreters.shaped_array import ShapedArray
from xdsl.interpreters.utils.ptr import TypedPtr

import xhlo

SIZE = 24
MATRIX = f"memref<{SIZE}x{SIZE}xf32>"
MATMUL_IN_SCF = f"""
func.func @main(%a: {MATRIX}, %b: {MATRIX}, %c: {MATRIX}) {{
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %size = arith.constant {SIZE} : index
  scf.for %i = %zero to %size step %one {{
    scf.for %j = %zero to %size step %one {{
      scf.for %k = %zero to %size step %one {{
        %x = memref.load %a[%i, %k] : {MATRIX}
        %y = memref.load %b[%k, %j] : {MATRIX}
        %old = memref.load %c[%i, %j] : {MATRIX}
        %product = arith.mulf %x, %y : f32
        %new = arith.addf %old, %product : f32
        memref.store %new, %c[%i, %j] : {MATRIX}
      }}
    }}
  }}
  return
}}"""

WORKLOADS = [
    Workload("matmul", jax.numpy.matmul, [(128, 128)] * 2),
    Workload("convolution", convolution(1), [(1, 16, 16, 16), (3, 3, 16, 16)]),
    Workload("softmax", jax.nn.softmax, [(256, 256)]),
]


def beside_xdsl() -> list[object]:
    workload = Workload("matmul", jax.numpy.matmul, [(SIZE, SIZE)] * 2)
    a, b = workload.arguments()
    interpreter = Interpreter(xhlo.parse(MATMUL_IN_SCF))
    tables = arith.ArithFunctions, func.FuncFunctions, memref.MemRefFunctions, scf.ScfFunctions
    for functions in tables:
        interpreter.register_implementations(functions())

    def interpret() -> list[float]:
        arrays = (TypedPtr.new_float32(x.ravel().tolist()) for x in (a, b, np.zeros_like(a)))
        buffers = tuple(ShapedArray(array, [SIZE, SIZE]) for array in arrays)
        interpreter.call_op("main", buffers)
        return buffers[-1].data

    program = xhlo.compile(xhlo.from_jax(workload.function, a, b), engine="scalar")
    np.testing.assert_allclose(program(a, b).ravel(), interpret(), atol=1e-4)
    theirs, ours = interleaved({"xDSL": interpret, "xhlo": partial(program, a, b)}, 3).values()
    return [workload.name, theirs * 1000, round(theirs / ours)]


def beside_stablehlo(workload: Workload) -> list[object]:
    arguments = workload.arguments()
    text = jax.jit(workload.function).lower(*arguments).as_text()
    ours = partial(xhlo.compile(xhlo.parse(text), engine="vector"), *arguments)
    with make_ir_context():
        constants = [ir.DenseElementsAttr.get(x) for x in arguments]
        theirs = partial(stablehlo.eval_module, ir.Module.parse(text), constants)
        np.testing.assert_allclose(ours(), np.array(theirs()[0]), atol=1e-4)
        seconds = interleaved({"reference": theirs, "xhlo": ours}, 3)
    return [
        workload.name,
        seconds["reference"] * 1000,
        round(seconds["reference"] / seconds["xhlo"]),
    ]


if __name__ == "__main__":
    print(f"{machine()}, jax {jax.__version__}\n")
    print_table(["Workload", "xDSL's Interpreter, ms", "scalar is faster by"], [beside_xdsl()])
    header = ["Workload", "StableHLO's interpreter, ms", "vector is faster by"]
    print_table(header, map(beside_stablehlo, WORKLOADS))
