"""Times channels-first ResNets with and without the transpose optimiser, on one core."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from timing import add_cpu_time_flag, clock_for, interleaved, machine, print_table, use_cores

use_cores(1)

import numpy as np
from xdsl.dialects.builtin import ModuleOp, f32
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Region, SSAValue

import xhlo
from xhlo.dialects import mhlo
from xhlo.dialects.core.tensors import shape_of, tensor_type
from xhlo.rewrites.hlo.transposes.views import transposes_among

TO_LAST, TO_FIRST = (0, 2, 3, 1), (0, 3, 1, 2)
LOWER = "mhlo-expand-for-loops,mhlo-fuse,mhlo-lower-to-loops"
STAGES = {18: (2, 2, 2, 2), 50: (3, 4, 6, 3)}
PIPELINES = {
    "before": "mhlo-simplify,cse",
    "after": "mhlo-simplify,cse,mhlo-optimize-transposes",
}


class ResNet:
    """If `wrapped`, as a converter writes it: each window works in NHWC, between two transposes."""

    def __init__(self, depth: int, wrapped: bool) -> None:
        self.depth, self.wrapped = depth, wrapped
        self.b, self.random = xhlo.Builder(), np.random.default_rng(0)

    def weights(self, scale: float, *shape: int) -> SSAValue:
        return self.b.constant(self.random.standard_normal(shape, np.float32) * np.float32(scale))

    def convolve(self, x: SSAValue, filters: int, size: int, stride: int = 1) -> SSAValue:
        """With batch normalisation, as a scale and an offset for each channel."""
        b, channels = self.b, shape_of(x)[1]
        kernel = self.weights((size * size * channels) ** -0.5, size, size, channels, filters)
        layout = "b01f" if self.wrapped else "bf01"
        y = b.convolution(
            b.transpose(x, TO_LAST) if self.wrapped else x,
            kernel,
            mhlo.ConvDimensions.of(layout, "01io", layout),
            strides=[stride] * 2,
            padding=[(size // 2, size // 2)] * 2,
        )
        y = b.transpose(y, TO_FIRST) if self.wrapped else y
        scale, offset = (b.broadcast(self.weights(n, filters), shape_of(y), [1]) for n in (1, 0.1))
        return b.add(b.multiply(y, scale), offset)

    def pool(self, x: SSAValue) -> SSAValue:
        def spread(whole: object, spatial: object) -> list:
            return [whole, spatial, spatial, whole] if self.wrapped else [whole] * 2 + [spatial] * 2

        x = self.b.transpose(x, TO_LAST) if self.wrapped else x
        steps = {"strides": spread(1, 2), "padding": spread((0, 0), (1, 1))}
        x = self.b.reduce_window(mhlo.MaxOp, x, -np.inf, spread(1, 3), **steps)
        return self.b.transpose(x, TO_FIRST) if self.wrapped else x

    def residual(self, x: SSAValue, width: int, stride: int) -> SSAValue:
        plain = [(width, 3, stride), (width, 3, 1)]
        bottleneck = [(width, 1, 1), (width, 3, stride), (4 * width, 1, 1)]
        *inner, last = plain if self.depth == 18 else bottleneck
        y = x
        for layer in inner:
            y = self.b.maximum(0, self.convolve(y, *layer))
        y = self.convolve(y, *last)
        shortcut = x if x.type == y.type else self.convolve(x, last[0], 1, stride)
        return self.b.maximum(0, self.b.add(y, shortcut))

    def module(self, shape: tuple[int, ...]) -> ModuleOp:
        b, block = self.b, Block(arg_types=[tensor_type(shape, f32)])
        x = self.pool(b.maximum(0, self.convolve(block.args[0], 64, 7, 2)))
        for stage, count in enumerate(STAGES[self.depth]):
            for i in range(count):
                x = self.residual(x, 64 << stage, stride=2 if stage and not i else 1)
        mean = b.divide(b.reduce(mhlo.AddOp, x, 0, [2, 3]), shape_of(x)[2] * shape_of(x)[3])
        logits = b.dot(mean, self.weights(0.05, shape_of(mean)[1], 1000))
        block.add_ops([*b.built, ReturnOp(logits)])
        return ModuleOp([FuncOp("main", (block.arg_types, [logits.type]), Region(block))])


def rows(settings: argparse.Namespace) -> Iterator[list[object]]:
    shape = settings.batch, 3, settings.size, settings.size
    image = np.random.default_rng(1).standard_normal(shape, np.float32)
    clock = clock_for(settings.cpu_time)
    for depth, wrapped in product(settings.depths, (True, False)):
        title = f"ResNet-{depth}, {'with transposes' if wrapped else 'NCHW throughout'}"
        module = ResNet(depth, wrapped).module(shape)
        expected = xhlo.compile(module, engine="tensor")(image)
        forms = {name: xhlo.apply(module, passes) for name, passes in PIPELINES.items()}
        counts = " to ".join(str(len(transposes_among(form.walk()))) for form in forms.values())
        for engine in settings.engines.split(","):
            contenders: dict[str, Callable[[], object]] = {}
            for name, form in forms.items():
                program = xhlo.compile(xhlo.apply(form, LOWER), engine=engine)
                np.testing.assert_allclose(program(image), expected, 1e-3, 1e-3 * expected.std())
                contenders[name] = partial(program, image)
            before, after = interleaved(contenders, settings.rounds, clock).values()
            yield [f"{title}, {engine}", counts, before * 1000, after * 1000, before / after]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engines", default="vector,native")
    parser.add_argument("--depths", type=int, nargs="+", choices=STAGES, default=list(STAGES))
    parser.add_argument("--batch", type=int, default=1)
    parser.add_argument("--size", type=int, default=224)
    parser.add_argument("--rounds", type=int, default=9)
    add_cpu_time_flag(parser)
    settings = parser.parse_args()
    print(f"{machine()}, NumPy {np.__version__}\n")
    print_table(["Network", "Transposes", "Before, ms", "After, ms", "Speed-up"], rows(settings))


if __name__ == "__main__":
    main()
