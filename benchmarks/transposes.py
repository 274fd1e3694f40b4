"""Times a channels-first ResNet-18 with and without the transpose optimiser, on one core."""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial

from timing import interleaved, machine, print_table, use_cores

use_cores(1)

import numpy as np  # noqa: E402
from xdsl.dialects.builtin import ModuleOp, f32  # noqa: E402
from xdsl.dialects.func import FuncOp, ReturnOp  # noqa: E402
from xdsl.ir import Block, Region, SSAValue  # noqa: E402

import xhlo  # noqa: E402
from xhlo.dialects import mhlo  # noqa: E402
from xhlo.dialects.tensors import shape_of, tensor_type  # noqa: E402
from xhlo.rewrites import structured_ops  # noqa: E402
from xhlo.rewrites.axis_order.views import transposes_among  # noqa: E402
from xhlo.rewrites.builder import Builder  # noqa: E402

TO_LAST, TO_FIRST = (0, 2, 3, 1), (0, 3, 1, 2)
LOWER = "mhlo-expand-for-loops,mhlo-fuse,mhlo-lower-to-loops"
PIPELINES = {
    "before": "mhlo-simplify,cse",
    "after": "mhlo-simplify,cse,mhlo-optimize-transposes",
}


class ResNet:
    """As a converter writes it: channels first, with transposes around each window."""

    def __init__(self, wrapped: bool) -> None:
        self.b, self.random, self.wrapped = Builder(), np.random.default_rng(0), wrapped

    def weights(self, scale: float, *shape: int) -> SSAValue:
        return self.b.constant(self.random.standard_normal(shape, np.float32) * np.float32(scale))

    def convolve(self, x: SSAValue, filters: int, size: int, stride: int = 1) -> SSAValue:
        """With batch normalisation, as a scale and an offset for each channel."""
        b, channels = self.b, shape_of(x)[1]
        kernel = self.weights((size * size * channels) ** -0.5, size, size, channels, filters)
        layout = "b01f" if self.wrapped else "bf01"
        y = structured_ops.convolution(
            b,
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
        x = structured_ops.reduce_window(self.b, mhlo.MaxOp, x, -np.inf, spread(1, 3), **steps)
        return self.b.transpose(x, TO_FIRST) if self.wrapped else x

    def module(self, shape: tuple[int, ...]) -> ModuleOp:
        b, block = self.b, Block(arg_types=[tensor_type(shape, f32)])
        x = self.pool(b.maximum(0, self.convolve(block.args[0], 64, 7, 2)))
        for filters in 64, 64, 128, 128, 256, 256, 512, 512:
            stride = filters // shape_of(x)[1]
            y = self.convolve(b.maximum(0, self.convolve(x, filters, 3, stride)), filters, 3)
            x = b.maximum(0, b.add(y, x if stride == 1 else self.convolve(x, filters, 1, stride)))
        mean = b.divide(b.reduce(mhlo.AddOp, x, 0, [2, 3]), shape_of(x)[2] * shape_of(x)[3])
        logits = b.dot(mean, self.weights(512**-0.5, 512, 1000))
        block.add_ops([*b.ops, ReturnOp(logits)])
        return ModuleOp([FuncOp("main", (block.arg_types, [logits.type]), Region(block))])


def rows(settings: argparse.Namespace) -> Iterator[list[object]]:
    shape = settings.batch, 3, settings.size, settings.size
    image = np.random.default_rng(1).standard_normal(shape, np.float32)
    clock = time.process_time if settings.cpu_time else time.perf_counter
    for title, wrapped in ("transposes around each window", True), ("NCHW windows", False):
        module = ResNet(wrapped).module(shape)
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
    parser.add_argument("--batch", type=int, default=1)
    parser.add_argument("--size", type=int, default=224)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--cpu-time", action="store_true", help="steadier on a busy machine")
    settings = parser.parse_args()
    print(f"{machine()}, NumPy {np.__version__}\n")
    print_table(["ResNet-18", "Transposes", "Before, ms", "After, ms", "Speed-up"], rows(settings))


if __name__ == "__main__":
    main()
