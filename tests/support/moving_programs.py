"""Random programs that move data about, each with the results that NumPy gives."""

import math
import random
from typing import NamedTuple

import numpy as np

SHAPES = [(12,), (4, 6), (2, 3, 4), (6, 1, 6), (1, 8, 12), (3, 3, 3), (24, 10), (1,)]
COMBINERS = {"add": np.add, "multiply": np.multiply, "maximum": np.maximum, "and": np.bitwise_and}
BINARY = COMBINERS | {"subtract": np.subtract}


class Value(NamedTuple):
    name: str
    array: np.ndarray

    @property
    def shape(self):
        return self.array.shape

    @property
    def type(self):
        return f"tensor<{''.join(f'{n}x' for n in self.shape)}i32>"


def listed(numbers):
    return f"array<i64{':' * bool(len(numbers))} {', '.join(map(str, numbers))}>"


class Program:
    """Each step makes a value from the last one, and from new or earlier ones."""

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.arguments, self.lines, self.values = [], [], []
        self.starts = [self.argument((), -2, 8) for _ in range(2)]
        x = self.argument(self.random.choice(SHAPES))
        steps = self.random.sample(STEPS, 4)
        for _ in range(self.random.randint(2, 6)):
            self.values.append(x)
            step = self.random.choice(steps) if x.shape and x.array.size < 600 else Program.reshape
            x = step(self, x)
        self.results = [x, *self.random.sample(self.values, self.random.random() < 0.2)]

    def __str__(self):
        arguments = ", ".join(f"{x.name}: {x.type}" for x in self.arguments)
        names, types = (
            ", ".join(getattr(x, key) for x in self.results) for key in ("name", "type")
        )
        body = "\n".join([*self.lines, f"return {names} : {types}"])
        return f"func.func @main({arguments}) -> ({types}) {{\n{body}\n}}"

    def argument(self, shape, low=-99, high=99):
        array = self.numbers.integers(low, high, shape, np.int32)
        self.arguments.append(Value(f"%a{len(self.arguments)}", np.asarray(array)))
        return self.arguments[-1]

    def op(self, name, operands, array, settings="", body=None):
        x = Value(f"%{len(self.lines)}", np.array(array, np.int32))
        names, types = (", ".join(getattr(x, key) for x in operands) for key in ("name", "type"))
        combined = f"%c = stablehlo.{body} %o, %n : tensor<i32>" * (body != "overwrite")
        given = "%c" if combined else "%n"
        region = f"({{^b(%o: tensor<i32>, %n: tensor<i32>): {combined} stablehlo.return {given} : tensor<i32>}})"  # noqa: E501
        head = f'{x.name} = "stablehlo.{name}"({names}) <{{{settings}}}> {region if body else ""}'
        self.lines.append(f"{head} : ({types}) -> {x.type}")
        return x

    def constant(self, array):
        x = Value("", np.array(array, np.int32))
        return self.op("constant", [], array, f"value = dense<{x.array.tolist()}> : {x.type}")

    def uniform(self, shape):
        return self.constant(np.full(shape, self.random.choice([0, 0, 1, -1])))

    def some(self, shape):
        """A value of this shape, which is often a view of an earlier one."""
        shape, choice = tuple(shape), self.random.randrange(7)
        larger = [x for x in self.values if len(x.shape) == len(shape)]
        larger = [x for x in larger if all(a >= b for a, b in zip(x.shape, shape, strict=True))]
        if choice < 2 and larger:
            x = self.random.choice(larger)
            starts = [self.random.choice([0, a - b]) for a, b in zip(x.shape, shape, strict=True)]
            return self.slice(x, [range(at, at + n) for at, n in zip(starts, shape, strict=True)])
        if choice == 2:
            return self.uniform(shape)
        if choice == 3:
            axes = self.random.sample(range(len(shape)), self.random.randint(0, len(shape)))
            return self.broadcast(self.argument([shape[axis] for axis in axes]), shape, axes)
        if choice == 4:
            return self.reshape(self.argument(self.factors(math.prod(shape))), shape)
        if choice == 5 and shape:
            axis = self.random.randrange(len(shape))
            return self.op("iota", [], np.indices(shape)[axis], f"iota_dimension = {axis}")
        return self.argument(shape)

    def factors(self, size):
        shape = []
        for _ in range(self.random.randrange(4)):
            shape.append(self.random.choice([n for n in range(1, size + 1) if size % n == 0]))
            size //= shape[-1]
        return self.random.sample([*shape, size], len(shape) + 1)

    def sizes(self, x):
        return [self.random.choice([n, self.random.randint(1, n)]) for n in x.shape]

    def reshape(self, x, shape=None):
        shape = self.factors(x.array.size) if shape is None else shape
        return self.op("reshape", [x], x.array.reshape(shape))

    def transpose(self, x):
        order = self.random.sample(range(len(x.shape)), len(x.shape))
        return self.op("transpose", [x], x.array.transpose(order), f"permutation = {listed(order)}")

    def reverse(self, x):
        axes = [axis for axis in range(len(x.shape)) if self.random.random() < 0.6]
        return self.op("reverse", [x], np.flip(x.array, axes), f"dimensions = {listed(axes)}")

    def slice(self, x, ranges=None):
        if ranges is None:
            starts = [self.random.randint(0, n - 1) * self.random.randrange(2) for n in x.shape]
            steps = (self.random.choice([1, 1, 1, 2, 3]) for _ in x.shape)
            ranges = [
                r[:n]
                for r, n in zip(map(range, starts, x.shape, steps), self.sizes(x), strict=True)
            ]
            ranges = [range(r.start, r[-1] + 1, r.step) for r in ranges]
        keys = {"start_indices": "start", "limit_indices": "stop", "strides": "step"}
        settings = (
            f"{key} = {listed([getattr(r, at) for r in ranges])}" for key, at in keys.items()
        )
        return self.op("slice", [x], x.array[np.ix_(*ranges)], ", ".join(settings))

    def broadcast(self, x, shape=None, axes=None):
        if shape is None:
            axes = self.random.sample(range(len(x.shape) + 1), len(x.shape))
            shape = [self.random.choice([1, 2, 3]) for _ in range(len(axes) + 1)]
            for axis, size in zip(axes, x.shape, strict=True):
                shape[axis] = size if size > 1 else shape[axis]
        array = x.array[
            tuple(np.indices(shape)[at] % n for at, n in zip(axes, x.shape, strict=True))
        ]
        settings = f"broadcast_dimensions = {listed(axes)}"
        return self.op("broadcast_in_dim", [x], np.broadcast_to(array, shape), settings)

    def concatenate(self, x):
        axis, inputs = self.random.randrange(len(x.shape)), [x]
        for _ in range(self.random.randint(1, 3)):
            shape = list(x.shape)
            shape[axis] = self.random.choice([1, 2, shape[axis]])
            inputs.insert(self.random.choice([0, len(inputs)]), self.some(shape))
        array = np.concatenate([x.array for x in inputs], axis)
        return self.op("concatenate", inputs, array, f"dimension = {axis}")

    def shuffle(self, x):
        axis, pieces = self.random.randrange(len(x.shape)), []
        size, width = x.shape[axis], self.random.choice([1, 1, 2])
        for at in range(0, size, width)[:: self.random.choice([1, -1, 2])][:4]:
            ranges = list(map(range, x.shape))
            ranges[axis] = range(at, min(at + width, size))
            pieces.append(self.slice(x, ranges))
        if len({x.shape for x in pieces}) == 1:
            axis = self.random.randrange(len(x.shape))
        array = np.concatenate([x.array for x in pieces], axis)
        return self.op("concatenate", pieces, array, f"dimension = {axis}")

    def pad(self, x):
        value = self.argument(()) if self.random.random() < 0.3 else self.uniform(())
        low, high = ([self.random.choice([0, 0, 0, 1, 5, -(n > 2)]) for n in x.shape] for _ in "lh")
        gaps = [self.random.choice([0] * 8 + [1, 2]) for _ in x.shape]
        spread = [n + (n - 1) * gap for n, gap in zip(x.shape, gaps, strict=True)]
        array = np.full([n + 10 for n in spread], value.array)
        array[tuple(slice(5, -5, gap + 1) for gap in gaps)] = x.array
        array = array[
            tuple(slice(5 - a, 5 + n + b) for a, n, b in zip(low, spread, high, strict=True))
        ]
        keys = {"edge_padding_low": low, "edge_padding_high": high, "interior_padding": gaps}
        return self.op(
            "pad", [x, value], array, ", ".join(f"{k} = {listed(keys[k])}" for k in keys)
        )

    def window(self, x, sizes):
        known = (self.random.randint(-1, n) for n in x.shape)
        starts = [self.random.choice([self.constant(at)] * 5 + self.starts) for at in known]
        clamped = np.clip([at.array for at in starts], 0, np.subtract(x.shape, sizes))
        return starts, tuple(map(slice, clamped, clamped + sizes))

    def dynamic_slice(self, x):
        starts, box = self.window(x, sizes := self.sizes(x))
        return self.op(
            "dynamic_slice", [x, *starts], x.array[box], f"slice_sizes = {listed(sizes)}"
        )

    def update(self, x):
        update, array = self.some(self.sizes(x)), x.array.copy()
        starts, box = self.window(x, update.shape)
        array[box] = update.array
        return self.op("dynamic_update_slice", [x, update, *starts], array)

    def compute(self, x):
        name, operands = self.random.choice(list(BINARY)), [x, self.some(x.shape)]
        self.random.shuffle(operands)
        return self.op(name, operands, BINARY[name](*(x.array for x in operands)))

    def negate(self, x):
        return self.op("negate", [x], -x.array)

    def reduce(self, x):
        name = self.random.choice(list(COMBINERS))
        init = {"add": 0, "multiply": 1, "maximum": 3, "and": -1}[name]
        axes = self.random.sample(range(len(x.shape)), self.random.randint(1, len(x.shape)))
        array = COMBINERS[name].reduce(x.array, tuple(axes), np.int32, initial=init)
        return self.op(
            "reduce", [x, self.constant(init)], array, f"dimensions = {listed(axes)}", name
        )

    def indices(self, x):
        """An axis, and some that are often evenly spaced along it, and sometimes out of range."""
        axis, step = self.random.randrange(len(x.shape)), self.random.choice([1, 1, 1, -1, 2, 0])
        start, count = self.random.randint(-1, x.shape[axis]), self.random.randint(1, 4)
        array = (start + step * np.arange(count))[:, None]
        if self.random.random() < 0.2:
            return axis, self.argument(array.shape, -1, x.shape[axis] + 1)
        return axis, self.constant(array)

    def gather(self, x):
        (axis, indices), sizes = self.indices(x), self.sizes(x)
        sizes[axis], others = 1, [i for i in range(len(sizes)) if i != axis]
        array = x.array.take(indices.array[:, 0], axis, mode="clip")
        array = array[tuple(slice(None if i == axis else n) for i, n in enumerate(sizes))]
        numbers = (
            f"offset_dims = {others}, collapsed_slice_dims = [{axis}], start_index_map = [{axis}]"
        )
        settings = f"dimension_numbers = #stablehlo.gather<{numbers}, index_vector_dim = 1>"
        return self.op("gather", [x, indices], array, f"{settings}, slice_sizes = {listed(sizes)}")

    def scatter(self, x):
        (axis, indices), shape = self.indices(x), list(x.shape)
        shape[axis], others = len(indices.array), [i for i in range(len(shape)) if i != axis]
        is_unique = len(set(indices.array.flat)) == shape[axis]
        name = self.random.choice(["add", "multiply"] + ["overwrite"] * 2 * is_unique)
        x, updates = self.random.choice([x, self.uniform(x.shape)]), self.some(shape)
        rows = np.moveaxis(array := x.array.copy(), axis, 0)
        for at, row in zip(indices.array.flat, np.moveaxis(updates.array, axis, 0), strict=True):
            if 0 <= at < len(rows):
                rows[at] = row if name == "overwrite" else COMBINERS[name](rows[at], row)
        numbers = f"update_window_dims = {others}, inserted_window_dims = [{axis}], scatter_dims_to_operand_dims = [{axis}], index_vector_dim = 1"  # noqa: E501
        settings = f"scatter_dimension_numbers = #stablehlo.scatter<{numbers}>, unique_indices = {str(is_unique).lower()}"  # noqa: E501
        return self.op("scatter", [x, indices, updates], array, settings, name)


STEPS = [
    *(Program.reshape, Program.transpose, Program.reverse, Program.slice, Program.broadcast),
    *(Program.concatenate, Program.shuffle, Program.pad, Program.dynamic_slice, Program.update),
    *(Program.compute, Program.negate, Program.reduce, Program.gather, Program.scatter),
]
