"""An indexing map as the set of pairs that it relates, by brute force."""

import math

import numpy as np

from xhlo.dialects.core.affine import Expr


def pairs(map, runtime=None):
    """Every pair of related indices. `runtime` gives the runtime variables for an index."""
    if map.is_known_empty:
        return set()
    extents = [variable.extent for variable in map.variables]
    grid = np.indices(extents).reshape(len(extents), math.prod(extents))
    values = {v: row + v.low for v, row in zip(map.variables, grid, strict=True)}
    holds = np.ones(grid.shape[1], bool)
    for constraint in map.constraints:
        value = constraint.expr.evaluate(values.get)
        holds &= (constraint.low <= value) & (value <= constraint.high)

    def rows(exprs):
        columns = [np.broadcast_to(Expr.of(x).evaluate(values.get), holds.shape) for x in exprs]
        return [tuple(row) for row in np.reshape(columns, (-1, len(holds))).T[holds].tolist()]

    related = zip(rows(map.dimensions), rows(map.results), rows(map.runtime), strict=True)
    return {(a, b) for a, b, starts in related if not (runtime and starts) or starts == runtime(a)}
