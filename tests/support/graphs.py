"""Builds MHLO functions from Python, and computes what they should give with NumPy alone."""

from typing import Any, NamedTuple

import numpy as np
from programs import finished
from xdsl.dialects.builtin import f64
from xdsl.ir import Block, SSAValue

import xhlo
from xhlo.dialects import mhlo
from xhlo.dialects.core.tensors import tensor_type
from xhlo.rewrites.framework.builder import Builder

UNARY = {"sin": mhlo.SineOp, "abs": mhlo.AbsOp, "negative": mhlo.NegOp, "exp": mhlo.ExpOp}
BINARY = {"add": mhlo.AddOp, "subtract": mhlo.SubtractOp, "maximum": mhlo.MaxOp}


class Node(NamedTuple):
    value: SSAValue
    array: Any

    @property
    def shape(self):
        return self.array.shape


class Graph:
    def __init__(self, seed=0):
        self.random = np.random.default_rng(seed)
        self.block, self.b, self.arguments = Block(), Builder(), []

    def finish(self, *results):
        """The text of `@main`, its arguments and its results."""
        module = finished(self.block, self.b, [x.value for x in results])
        return xhlo.to_text(module), self.arguments, [np.asarray(x.array) for x in results]

    def argument(self, *shape):
        self.arguments.append(array := self.random.uniform(-1, 1, shape))
        return Node(self.block.insert_arg(tensor_type(shape, f64), len(self.block.args)), array)

    def constant(self, *shape):
        array = self.random.uniform(-1, 1, shape)
        return Node(self.b.constant(array), array)

    def iota(self, shape, axis):
        return Node(self.b.iota(shape, axis, f64), np.indices(shape)[axis].astype(float))

    def apply(self, name, *operands):
        value = self.b.make((UNARY | BINARY)[name], *(x.value for x in operands))
        return Node(value, getattr(np, name)(*(x.array for x in operands)))

    def transpose(self, x, *perm):
        return Node(self.b.transpose(x.value, map(int, perm)), np.transpose(x.array, perm))

    def reshape(self, x, *shape):
        return Node(self.b.reshape(x.value, shape), x.array.reshape(shape))

    def broadcast(self, x, shape, axes):
        new = [axis for axis in range(len(shape)) if axis not in axes]
        array = np.expand_dims(np.transpose(x.array, np.argsort(axes).astype(int)), new)
        return Node(self.b.broadcast(x.value, shape, axes), np.broadcast_to(array, shape))

    def slice(self, x, axis, start, stop, step=1):
        value = self.b.slice_axis(x.value, axis, start, stop, step)
        return Node(value, np.take(x.array, range(start, stop, step), axis))

    def reverse(self, x, axis):
        return Node(self.b.reverse(x.value, [axis]), np.flip(x.array, axis))

    def pad(self, x, low, high):
        array = np.pad(x.array, list(zip(low, high, strict=True)), constant_values=0.5)
        return Node(self.b.pad(x.value, 0.5, low, high), array)

    def concatenate(self, parts, axis):
        value = self.b.concatenate([x.value for x in parts], axis)
        return Node(value, np.concatenate([x.array for x in parts], axis))

    def sum(self, x, *axes):
        return Node(self.b.reduce(mhlo.AddOp, x.value, 0, axes), x.array.sum(axes))

    def dot(self, x, y, contracting, batch=((), ())):
        """Each of `contracting` and `batch` is a pair: the axes of `x`, and those of `y`."""
        left = list(range(len(x.shape)))
        right = [len(left) + axis for axis in range(len(y.shape))]
        for pair in contracting, batch:
            for i, j in zip(*pair, strict=True):
                right[j] = i
        free = [label for label in left + right if (label in left) != (label in right)]
        array = np.einsum(x.array, left, y.array, right, [*batch[0], *free])
        dimensions = mhlo.DotDimensions(*map(tuple, batch), *map(tuple, contracting))
        return Node(self.b.dot_general(x.value, y.value, dimensions), array)

    def pick(self, items):
        return items[self.random.integers(len(items))]

    def grow(self, nodes, kinds):
        """Add to `nodes` one that a random op of one of the kinds makes from recent ones."""
        x, kind = self.pick(nodes[-3:]), self.pick(kinds)
        shape, rank = x.shape, len(x.shape)
        axis, perm = self.pick(range(rank)), self.random.permutation(rank).tolist()
        match kind:
            case "transpose":
                new = self.transpose(x, *perm)
            case "binary":
                y = self.pick([y for y in nodes if sorted(y.shape) == sorted(shape)])
                while tuple(y.shape[i] for i in perm) != shape:
                    perm = self.random.permutation(rank).tolist()
                y = y if perm == sorted(perm) else self.transpose(y, *perm)
                new = self.apply(self.pick(list(BINARY)), x, y)
            case "bias":
                axes = perm[: self.pick(range(rank))]
                bias = self.apply("sin", self.argument(*(shape[i] for i in axes)))
                new = self.apply("add", x, self.broadcast(bias, shape, axes))
            case "constant":
                new = self.apply("add", x, self.constant(*shape))
            case "iota":
                new = self.apply("add", x, self.iota(shape, axis))
            case "center":
                kept = [i for i in range(rank) if i != axis]
                new = self.apply("subtract", x, self.broadcast(self.sum(x, axis), shape, kept))
            case "reduce" if rank > 2:
                new = self.sum(x, axis)
            case "reshape":
                factors = [p for n in shape for p in _prime_factors(n)] or [1]
                factors = self.random.permutation(factors) if self.pick([0, 0, 1]) else factors
                cuts = np.sort(self.random.integers(0, len(factors) + 1, self.pick([0, 1, 2, 3])))
                new = self.reshape(x, *(int(part.prod()) for part in np.split(factors, cuts)))
            case "slice" if shape[axis] > 2:
                new = self.slice(x, axis, self.pick([0, 1]), shape[axis], self.pick([1, 2]))
            case "reverse":
                new = self.reverse(x, axis)
            case "pad" if x.array.size < 200:
                new = self.pad(x, *self.random.integers(0, 2, (2, rank)).tolist())
            case "concatenate" if x.array.size < 200:
                new = self.concatenate([x, self.apply("abs", x)], axis)
            case "dot":
                weights = self.argument(shape[axis], self.pick([2, 3, 4]))
                new = self.dot(x, weights, ([axis], [0]))
            case "batch_dot" if rank == 3:
                y = self.transpose(self.apply("sin", x), *perm)
                other = (axis + 1) % 3
                new = self.dot(x, y, ([axis], [perm.index(axis)]), ([other], [perm.index(other)]))
            case _:
                new = self.apply(self.pick(["sin", "abs", "negative"]), x)
        nodes.append(new)


KINDS = (
    *["transpose"] * 4,
    *["binary"] * 3,
    *["reshape"] * 2,
    *["unary", "bias", "constant", "iota", "center", "reduce", "slice", "reverse", "pad"],
    *["concatenate", "dot", "batch_dot"],
)


def random_graph(seed, size, kinds=KINDS, shapes=((2, 3, 4), (3, 3, 3), (4, 2, 4), (2, 6, 1, 3))):
    graph = Graph(seed)
    nodes = [graph.argument(*graph.pick(shapes))]
    for _ in range(size):
        graph.grow(nodes, kinds)
    return graph.finish(nodes[-1], graph.pick(nodes[size // 2 :]))


def _prime_factors(n):
    factor = next((p for p in range(2, n + 1) if n % p == 0), None)
    return [factor, *_prime_factors(n // factor)] if factor else []
