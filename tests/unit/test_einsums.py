"""`einsum`, `unary_einsum` and `ragged_dot`, on every engine."""

import numpy as np
import pytest
from programs import (
    ANY_ZERO,
    check_op,
    counting,
)


@pytest.mark.parametrize(
    ("equation", "lhs", "rhs"),
    [
        ("bij,jbk->kib", (2, 3, 4), (4, 2, 5)),
        ("ij,jk", (2, 3), (3, 3)),
        ("...ij,...jk->...ik", (2, 1, 2, 3), (4, 3, 2)),
        ("iij,jkl->il", (3, 3, 2), (2, 4, 3)),
        ("ij,j->i", (2, 1), (3,)),
        (",i->i", (), (3,)),
        ("ij,jk->ik", (2, 0), (0, 3)),
    ],
)
def test_einsum(equation, lhs, rhs):
    x, y = counting(*lhs), counting(*rhs)
    expected = np.asarray(np.einsum(equation, x, y))
    check_op("mhlo.einsum", [x, y], expected, f'einsum_config = "{equation}"', tolerance=ANY_ZERO)


@pytest.mark.parametrize("config", ["abc->cab", "aab->b", "aba->ba", "...b->...", "cab", "abc->"])
def test_unary_einsum(config):
    x = np.arange(27, dtype=np.int32).reshape(3, 3, 3)
    check_op("mhlo.unary_einsum", [x], np.einsum(config, x), f'einsum_config = "{config}"')


@pytest.mark.parametrize("length", [0, 2])
def test_unary_einsum_sums_from_positive_zero(length):
    x = np.full((3, length), -0.0, np.float32)
    check_op("mhlo.unary_einsum", [x], np.einsum("ab->a", x), 'einsum_config = "ab->a"')


@pytest.mark.parametrize("equation", ["ab->ba", "aa->a"])
@pytest.mark.parametrize("size", [2, 70])
def test_einsum_that_sums_nothing_keeps_negative_zeros(equation, size):
    x = np.full((size, size), -0.0, np.float32)
    check_op("mhlo.unary_einsum", [x], np.einsum(equation, x), f'einsum_config = "{equation}"')


def _ragged(batch, summed, ragged, group=""):
    return f"""ragged_dot_dimension_numbers = #chlo.ragged_dot<
      lhs_batching_dimensions = [0], rhs_batching_dimensions = [{batch}],
      lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [{summed}],
      lhs_ragged_dimensions = [{ragged}], rhs_group_dimensions = [{group}]>"""


@pytest.mark.parametrize("sizes", [np.int32([1, 0, 3]), np.int32([[1, 0, 3], [2, 2, 1]])])
@np.errstate(invalid="ignore")
def test_ragged_dot_keeps_groups_apart(sizes):
    x, w = (np.random.default_rng(0).integers(1, 9, s) * 1.0 for s in [(2, 5, 5), (3, 2, 5, 4)])
    x[0, 1, 0], w[0, 0, 2, 1], w[1, 0, 4, 3], w[2, 1, 0, 0] = np.inf, np.inf, np.nan, -np.inf
    by_rows, by_depth = np.zeros((2, 5, 4), x.dtype), np.zeros((3, 2, 5, 4), x.dtype)
    for i, counts in enumerate(np.broadcast_to(sizes, (2, 3))):
        for group, end in enumerate(np.cumsum(counts)):
            part = slice(end - counts[group], end)
            by_rows[i, part] = x[i, part] @ w[group, i]
            by_depth[group, i] = x[i, :, part] @ w[0, i, part]
    check_op("chlo.ragged_dot", [x, w, sizes], by_rows, _ragged(1, 2, 1, 0))
    check_op("chlo.ragged_dot", [x, w[0], sizes], by_depth, _ragged(0, 1, 2))
    check_op("chlo.ragged_dot", [x, w[0], np.int32([1, 1])], x @ w[0], _ragged(0, 1, 0))
