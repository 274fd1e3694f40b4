"""What a comparison found, and how that is told."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from xdsl.ir import Attribute

from ....dialects.core.elements import Array, element_for
from ....dialects.core.tensors import tensor_type
from .differences import Mismatch
from .samples import Trial

_MOST_SHOWN_ELEMENTS = 12
_MOST_SHOWN_ARGUMENTS = 6


@dataclass(frozen=True)
class Same:
    trials: int


@dataclass(frozen=True)
class Unchecked:
    reason: str
    needs_context: bool = False
    """Whether it may run on values from the ops before it, though it failed on drawn ones."""


@dataclass(frozen=True)
class Different:
    trial: Trial | None
    found: Mismatch | str
    """An element, or else how the second function failed."""

    def notes(self, first: str = "before", second: str = "after") -> list[str]:
        found, trial = self.found, self.trial
        if isinstance(found, str):
            lines, index = [f"{second}, {found}"], None
        else:
            lines, index = [_show_mismatch(found, first, second)], found.index
        if trial and trial.arrays:
            arrays = trial.arrays[:_MOST_SHOWN_ARGUMENTS]
            shown = (_show_argument(i, x, index) for i, x in enumerate(arrays))
            lines.append("\n  ".join([f"the inputs were {trial.description}", *shown]))
        return lines


Verdict: TypeAlias = Same | Different | Unchecked


def _type_of(x: Array) -> Attribute:
    return tensor_type(x.shape, element_for(x.dtype))


def _spell(x: Any) -> str:
    if isinstance(x, np.ndarray):
        return f"[{', '.join(map(_spell, x))}]" if x.ndim else _spell(x[()])
    return str(x).lower() if isinstance(x, np.bool_) else str(x)


def _show_mismatch(found: Mismatch, first: str, second: str) -> str:
    if found.index is None:
        was, now = _type_of(found.expected), _type_of(found.actual)
        return f"result {found.result} is a {was} {first}, but a {now} {second}"
    values = f"{_spell(found.expected)} {first}, but {_spell(found.actual)} {second}"
    others = f" ({found.count:,} elements differ)" if found.count > 1 else ""
    return f"result {found.result} first differs at {list(found.index)}: {values}{others}"


def _show_argument(position: int, x: Array, index: tuple[int, ...] | None) -> str:
    if 0 < x.size <= _MOST_SHOWN_ELEMENTS:
        return f"%arg{position} = {_spell(x)}"
    if index and len(index) == x.ndim and all(i < n for i, n in zip(index, x.shape, strict=True)):
        return f"%arg{position}{list(index)} = {_spell(x[index])}, in a {_type_of(x)}"
    return f"%arg{position} is a {_type_of(x)}"
