"""Times whole processes: start-up and large programs beside their peers, and growth."""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import reduce
from pathlib import Path
from typing import Any

from timing import Cost, add_cpu_time_flag, cost_of_process, machine, print_table

BIN = Path(sys.executable).parent
PASSES = "xla-legalize-tf,canonicalize"
ANY_DIALECT = "--allow-unregistered-dialect"
IN_TENSORFLOW = f"""
import sys, tensorflow as tf
print(tf.mlir.experimental.run_pass_pipeline(open(sys.argv[1]).read(), "{PASSES}"))
"""
IN_JAXLIB = """
import sys
from jaxlib.mlir import ir, passmanager
from jaxlib.mlir._mlir_libs._jax_mlir_ext import register_dialects
from jaxlib.mlir.dialects import chlo, mhlo, stablehlo
register_dialects(registry := ir.DialectRegistry())
(context := ir.Context()).append_dialect_registry(registry)
for register in chlo.register_dialect, stablehlo.register_dialect, mhlo.register_mhlo_dialect:
    register(context)
mhlo.register_mhlo_passes()
module = ir.Module.parse(open(sys.argv[1]).read(), context)
passes = "builtin.module(stablehlo-legalize-to-hlo,inline,canonicalize,cse)"
passmanager.PassManager.parse(passes, context).run(module.operation)
print(module)
"""
TYPE = "tensor<8x8xf32>"


def tf_op(i: int, x: str, y: str) -> str:
    """One of a repeating mix of ops."""
    name, operands, properties = [
        ("MatMul", [x, y], " <{transpose_a = true, transpose_b = false}>"),
        ("AddV2", [x, y], ""),
        ("Relu", [x], ""),
        ("Transpose", [x, "%swap"], ""),
        ("Mul", [x, y], ""),
    ][i % 5]
    types = ", ".join("tensor<2xi32>" if operand == "%swap" else TYPE for operand in operands)
    return f'"tf.{name}"({", ".join(operands)}){properties} {{device = ""}} : ({types}) -> {TYPE}'


def program(ops: list[str]) -> str:
    return "\n".join(
        [
            "module attributes {tf.versions = {producer = 2000 : i32}} {",
            f"func.func @main(%v0: {TYPE}, %w: {TYPE}) -> {TYPE} {{",
            '%swap = "tf.Const"() <{value = dense<[1, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>',
            *(f"%v{i} = {op}" for i, op in enumerate(ops, 1)),
            f"return %v{len(ops)} : {TYPE}\n}}\n}}\n",
        ]
    )


def chain(count: int) -> str:
    return program([tf_op(i, f"%v{i}", "%w") for i in range(count)])


def fan_out(count: int) -> str:
    """One value has a third of the ops as its users, and their results are summed."""
    ops = [tf_op(0, "%v0", "%w")]
    for i in range(count // 3):
        total = len(ops)
        ops.append(f'"tf.Const"() <{{value = dense<{i}.5> : {TYPE}}}> : () -> {TYPE}')
        ops.append(tf_op(4 if i % 2 else 0, "%v1", f"%v{total + 1}"))
        ops.append(tf_op(1, f"%v{total}", f"%v{total + 2}"))
    return program(ops)


def function(name: str, ops: list[str]) -> str:
    """Each op takes `%x`, or the result of the op before it as `%last`."""
    body = (f"%{i} = {op.replace('%last', f'%{i - 1}')}" for i, op in enumerate(ops))
    end = f"return %{len(ops) - 1} : {TYPE}\n}}\n"
    return "\n".join([f"func.func {name}(%x: {TYPE}) -> {TYPE} {{", *body, end])


def call(i: int, x: str) -> str:
    return f"call @f{i}({x}) : ({TYPE}) -> {TYPE}"


LAYER = [tf_op(0, "%last", "%x"), tf_op(2, "%last", ""), tf_op(1, "%last", "%x")]


def deep_calls(count: int) -> str:
    depth = count // (1 + len(LAYER))
    firsts = [tf_op(2, "%x", ""), *(call(i, "%x") for i in range(depth))]
    names = [*(f"private @f{i}" for i in range(depth)), "@main"]
    return "".join(function(name, [op, *LAYER]) for name, op in zip(names, firsts, strict=True))


def many_functions(count: int) -> str:
    called = range(count // (2 + len(LAYER)))
    callees = (function(f"private @f{i}", [tf_op(2, "%x", ""), *LAYER]) for i in called)
    return "".join([*callees, function("@main", [call(i, "%last" if i else "%x") for i in called])])


def transformer_gradient(layers: int) -> str:
    import jax
    import jax.numpy as jnp

    def block(x: Any, weights: Any) -> Any:
        q, k, v = (jax.nn.standardize(x) @ w for w in weights[:3])
        heads = (y.reshape(len(x), 4, -1) for y in (q, k, v))
        x = x + jax.nn.dot_product_attention(*heads, is_causal=True).reshape(x.shape) @ weights[3]
        return x + jax.nn.gelu(jax.nn.standardize(x) @ weights[4]) @ weights[5]

    loss = jax.jit(jax.grad(lambda weights, x: jnp.square(reduce(block, weights, x)).mean()))
    return loss.lower([[jnp.ones((64, 64))] * 6] * layers, jnp.ones((48, 64))).as_text()


class Bench:
    def __init__(self, folder: Path, cpu_time: bool) -> None:
        self._folder, self._cpu_time = folder, cpu_time

    def file(self, name: str, text: str) -> Path:
        (path := self._folder / f"{name}.mlir").write_text(text)
        return path

    def costs(self, commands: list[list[object]], rounds: int) -> list[Cost]:
        runs = [[cost_of_process(x, self._cpu_time) for x in commands] for _ in range(rounds)]
        return [
            Cost(*map(statistics.median, zip(*column, strict=True)))
            for column in zip(*runs, strict=True)
        ]


def beside_peers(bench: Bench) -> Iterator[list[object]]:
    small, large = bench.file("small", chain(9)), bench.file("large", chain(10_000))
    model = bench.file("model", transformer_gradient(18))
    python = sys.executable, "-c"
    peers = [
        ("10 tf ops", small, PASSES, "xdsl-opt", [BIN / "xdsl-opt", ANY_DIALECT], 11),
        ("10,000 tf ops", large, PASSES, "TensorFlow", [*python, IN_TENSORFLOW], 3),
        ("a transformer's gradient", model, "xhlo-optimize", "C++ MLIR", [*python, IN_JAXLIB], 3),
    ]
    for size, path, passes, peer, command, rounds in peers:
        commands = [[BIN / "xhlo-opt", path, "-p", passes], [*command, path]]
        ours, theirs = (cost.seconds for cost in bench.costs(commands, rounds))
        yield [f"{size}, beside {peer}", ours, theirs, ours / theirs]


def growth(bench: Bench, shape: Callable[[int], str]) -> list[object]:
    files = [bench.file(f"grown{count}", shape(count)) for count in (2000, 20_000)]
    commands = [[BIN / "xhlo-opt", file, "-p", "xhlo-to-loops"] for file in files]
    few, many = bench.costs(commands, 1)
    ratios = many.seconds / few.seconds, many.peak_megabytes / few.peak_megabytes
    return [shape.__name__.replace("_", "-"), many.seconds, round(many.peak_megabytes), *ratios]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_cpu_time_flag(parser)
    print(f"{machine()}\n")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), parser.parse_args().cpu_time)
        header = ["xhlo-to-loops on 20,000 ops", "Seconds", "Peak MB", "Time / 2,000 ops"]
        shapes = chain, fan_out, deep_calls, many_functions
        print_table([*header, "Memory / 2,000 ops"], (growth(bench, shape) for shape in shapes))
        # Last, since a child's peak memory starts at its parent's, and this imports JAX.
        print_table(["Program", "xhlo, s", "Peer, s", "Ratio"], beside_peers(bench))


if __name__ == "__main__":
    main()
