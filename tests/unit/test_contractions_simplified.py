"""Random nests of dots, reductions, products and moves keep their values, and never cost more."""

import numpy as np
import pytest
from graphs import Graph, Node
from programs import assert_all_same

import xhlo
from xhlo.analysis.cost import cost_of
from xhlo.dialects import mhlo

SIZES = 1, 2, 3, 3


class Nests(Graph):
    """Each method gives a value of the shape that it is asked for."""

    def any(self, shape, depth):
        leaves = self.given, self.given, self.number
        moves = self.transposed, self.spread, self.sliced, self.padded_with_ones, self.diagonal
        inner = *moves, *[self.product, self.contraction, self.reduction] * 2
        choices = inner if depth and len(shape) < 5 else leaves
        return choices[self.random.integers(len(choices))](list(shape), depth - 1)

    def sizes(self):
        return self.random.choice(SIZES, self.random.integers(3)).tolist()

    def shuffled(self, sizes):
        """The sizes in some order, and where each has gone."""
        order = self.random.permutation(len(sizes))
        return [sizes[i] for i in order], np.argsort(order).tolist()

    def given(self, shape, _):
        return self.argument(*shape)

    def number(self, shape, _):
        array = np.full(shape, self.random.choice([1, 1, 0, -2.5]))
        return Node(self.b.constant(array), array)

    def transposed(self, shape, depth):
        before, places = self.shuffled(shape)
        return self.transpose(self.any(before, depth), *places)

    def spread(self, shape, depth):
        axes = [int(i) for i in self.random.permutation(len(shape)) if self.random.random() < 0.6]
        return self.broadcast(self.any([shape[i] for i in axes], depth), shape, axes)

    def sliced(self, shape, depth):
        if not shape:
            return self.any(shape, depth)
        x = self.any([2 * shape[0] + 1, *shape[1:]], depth)
        return self.slice(x, 0, 1, 2 * shape[0], 2)

    def padded_with_ones(self, shape, depth):
        x = self.any([*(n for n in shape if n > 1), *[1] * self.random.integers(2)], depth)
        return self.reshape(x, *shape)

    def diagonal(self, shape, depth):
        count = int(np.prod(shape))
        if count > 9:
            return self.any(shape, depth)
        flat = self.reshape(self.any([count + 1, count + 2], depth), (count + 1) * (count + 2))
        return self.reshape(self.slice(flat, 0, 1, count * (count + 3), count + 3), *shape)

    def product(self, shape, depth):
        x, y = self.any(shape, depth), self.any(shape, depth)
        return Node(self.b.multiply(x.value, y.value), x.array * y.array)

    def reduction(self, shape, depth):
        extra = self.sizes()
        axes = sorted(self.random.permutation(len(shape + extra))[: len(extra)].tolist())
        for axis, size in zip(axes, extra, strict=True):
            shape.insert(axis, size)
        kinds = [(mhlo.AddOp, np.sum, 0.0)] * 4 + [(mhlo.AddOp, np.sum, 2.0)]
        kinds += [
            (mhlo.MaxOp, np.max, -np.inf),
            (mhlo.MaxOp, np.max, 0.5),
            (mhlo.MulOp, np.prod, 1),
        ]
        kind, reduce, init = kinds[self.random.integers(len(kinds))]
        x = self.any(shape, depth)
        array = np.asarray(reduce(x.array, tuple(axes), initial=init))
        return Node(self.b.reduce(kind, x.value, init, axes), array)

    def contraction(self, shape, depth):
        first, second = sorted(self.random.integers(len(shape) + 1, size=2))
        sizes = shape + self.sizes()
        batch, summed = list(range(first)), list(range(len(shape), len(sizes)))
        operands, labelled = [], []
        for free in range(first, second), range(second, len(shape)):
            labels, _ = self.shuffled([*batch, *summed, *free])
            in_order = iter(free)
            labelled.append([next(in_order) if at in free else at for at in labels])
            operands.append(self.any([sizes[at] for at in labelled[-1]], depth))
        (x, y), (left, right) = operands, labelled
        axes = (tuple(map(own.index, role)) for role in (batch, summed) for own in labelled)
        array = np.einsum(x.array, left, y.array, right, range(len(shape)))
        return Node(self.b.dot_general(x.value, y.value, mhlo.DotDimensions(*axes)), array)


def cost(module):
    return cost_of(module.body.block.first_op.body.ops)


@pytest.mark.parametrize("fast_math", [False, True])
def test_random_nests_keep_their_values_and_get_cheaper(fast_math):
    seeds, cheaper = range(120), 0
    for seed in seeds:
        g = Nests(seed)
        text, arguments, results = g.finish(g.any(g.sizes(), 3))
        before = xhlo.parse(text)
        after = xhlo.apply(before, "mhlo-simplify", fast_math=fast_math)
        assert_all_same(xhlo.compile(after, engine="tensor").run(*arguments), results, 1e-9)
        assert cost(after) <= cost(before), seed
        cheaper += cost(after) < cost(before)
    assert cheaper > len(seeds) * 0.8
