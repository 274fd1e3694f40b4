"""Merges the dots that project one value to queries, keys and values."""

from xhlo import Outcome, Tensor, rule
from xhlo.ops import concatenate, split
from xhlo.patterns import siblings


@rule(lambda x, w: siblings(x @ w.where(lambda w: w.rank == 2), sharing=x))
def merge_projections(x: Tensor, w: list[Tensor]) -> Outcome:
    return split(x @ concatenate(w, 1), [each.shape[1] for each in w], -1)
