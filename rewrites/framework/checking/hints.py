"""Gathers what programs say about the inputs that would test them."""

import itertools
from collections.abc import Iterable, Sequence

from .landmarks import Landmarks
from .runs import Runner, leaves
from .samples import Hints
from .uses import uses_of_arguments


def hints_for(first: Runner, second: Runner) -> list[Hints]:
    """One for each tensor that both take. Which inputs are valid is for the first to say."""
    found = [Landmarks(side.function, side.module) for side in (first, second)]
    own = [
        [landmarks.of(x) for x in side.function.args for _ in leaves(x.type)]
        for side, landmarks in zip((first, second), found, strict=True)
    ]
    common = Hints(
        other_landmarks=_interleaved(x.of_the_program() for x in found),
        tensors=[tensor for x in found for tensor in x.tensors],
        dtypes=frozenset(dtype for x in found for dtype in x.dtypes),
    )
    uses = zip(first.function.args, uses_of_arguments(first.function, first.module), strict=True)
    flat = [use for x, use in uses for _ in leaves(x.type)]
    return [
        common._replace(use=use, landmarks=_interleaved(numbers))
        for use, *numbers in zip(flat, *own, strict=True)
    ]


def _interleaved(lists: Iterable[Sequence[float]]) -> list[float]:
    merged = itertools.chain(*itertools.zip_longest(*lists))
    return list(dict.fromkeys(x for x in merged if x is not None))
