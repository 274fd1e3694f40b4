"""Checks a program's gradient against central differences of the program itself, in f64."""

import numpy as np

import xhlo

_STEP = 1e-6


def like(array, rng):
    """Normal numbers in the array's type and shape, or zeros if it is not float or complex."""
    real, imag = rng.standard_normal((2, *array.shape)) * (array.dtype.kind in "fc")
    return np.asarray(real + 1j * imag if array.dtype.kind == "c" else real).astype(array.dtype)


def _inner(xs, ys):
    pairs = zip(xs, ys, strict=True)
    return sum(np.vdot(x, y).real for x, y in pairs if x.dtype.kind in "fc")


def _change(above, below):
    """Zero where both are the same infinity, as in a window of nothing but padding."""
    if above.dtype.kind not in "fc":
        return above
    return np.where(above == below, 0, above) - np.where(above == below, 0, below)


def check_gradient(module, arguments, positions=None, engines=("tensor",), order=1):
    """Along a random direction for each argument. A higher order checks the gradient's own."""
    rng, forward = np.random.default_rng(order), xhlo.compile(module, engine="tensor")
    arguments = list(map(np.asarray, arguments))
    if positions is None:
        positions = [i for i, x in enumerate(arguments) if x.dtype.kind in "fc"]
    cotangents = [like(y, rng) for y in forward.run(*arguments)]
    option = ",".join(map(str, positions))
    backward = xhlo.apply(module, f"mhlo-differentiate{{arguments={option}}}")
    runs = {e: xhlo.compile(backward, engine=e).run(*arguments, *cotangents) for e in engines}
    for n, i in enumerate(positions):
        x, direction = arguments[i], like(arguments[i], rng)
        above, below = (
            forward.run(*arguments[:i], np.asarray(x + step * direction), *arguments[i + 1 :])
            for step in (_STEP, -_STEP)
        )
        slope = _inner(cotangents, map(_change, above, below)) / (2 * _STEP)
        for engine, gradients in runs.items():
            where = f"argument {i} on the {engine} engine, in\n{xhlo.to_text(module)}"
            assert (gradients[n].dtype, gradients[n].shape) == (x.dtype, x.shape), where
            actual = _inner([gradients[n]], [direction])
            assert abs(actual - slope) <= 2e-6 * (1 + abs(slope)), f"{actual} != {slope}: {where}"
    if order > 1:
        extra = [len(arguments) + i for i, g in enumerate(cotangents) if g.dtype.kind in "fc"]
        check_gradient(backward, arguments + cotangents, [*positions, *extra], engines, order - 1)
