"""Times whole processes: start-up beside `xdsl-opt`, a large graph beside TensorFlow, growth."""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from timing import Cost, add_cpu_time_flag, cost_of_process, machine, print_table

BIN = Path(sys.executable).parent
PASSES = "xla-legalize-tf,canonicalize"
IN_TENSORFLOW = f"""
import sys, tensorflow as tf
print(tf.mlir.experimental.run_pass_pipeline(open(sys.argv[1]).read(), "{PASSES}"))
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
    peers = [
        ("10 ops", small, "xdsl-opt", [BIN / "xdsl-opt", "--allow-unregistered-dialect"], 11),
        ("10,000 ops", large, "TensorFlow", [sys.executable, "-c", IN_TENSORFLOW], 3),
    ]
    for size, path, peer, command, rounds in peers:
        commands = [[BIN / "xhlo-opt", path, "-p", PASSES], [*command, path]]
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
        print_table([PASSES, "xhlo, s", "Peer, s", "Ratio"], beside_peers(bench))
        header = ["xhlo-to-loops on 20,000 ops", "Seconds", "Peak MB", "Time / 2,000 ops"]
        print_table([*header, "Memory / 2,000 ops"], (growth(bench, s) for s in (chain, fan_out)))


if __name__ == "__main__":
    main()
