"""What the rows of `preconditions` are written against, and how to tell that one always holds."""

from collections.abc import Callable
from typing import Any, NoReturn, Protocol

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from xdsl.ir import Operation, SSAValue

from ..core.dense import to_array
from ..core.discovery import OpTable
from ..core.elements import Array
from ..core.tensors import NotKnown, dims_of
from ..core.values import dense_of

PRECONDITIONS = OpTable[Callable[..., None]](f"{__package__}.preconditions")
"""A row takes the op, `Checks`, and something like an array for each operand."""


class Checks(Protocol):
    def require(self, holds: Any, complaint: str, *quoted: Any) -> None:
        """Each `{}` takes one of `quoted`. An array stands for its greatest element at fault."""

    def is_regular(self, matrices: Any, *, adjoint: bool) -> Any:
        """For each matrix, whether its LU factors have no zero pivot."""


def constant_array(value: SSAValue) -> Array | None:
    return None if (attr := dense_of(value)) is None else to_array(attr)


def _not_known(*_: Any, **__: Any) -> NoReturn:
    raise NotKnown("a value is not a constant")


class _Unknown(NDArrayOperatorsMixin):
    def __init__(self, value: SSAValue | None = None) -> None:
        self._value = value

    @property
    def shape(self) -> tuple[Any, ...]:
        dims = dims_of(self._value) if self._value else ()
        return tuple(_Unknown() if size is None else size for size in dims)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **_: Any) -> Any:
        return _Unknown()

    def __array_function__(self, *_: Any) -> Any:
        return _not_known()

    __bool__ = __getitem__ = __index__ = item = reshape = _not_known
    size = None


class _Proof:
    def require(self, holds: Any, complaint: str, *quoted: Any) -> None:
        if isinstance(holds, _Unknown) or not np.all(holds):
            _not_known()

    is_regular = _not_known


def always_holds(op: Operation) -> bool:
    """Whether the op's constants and shapes are enough to meet its preconditions."""
    if (row := PRECONDITIONS.get(type(op))) is None:
        return True
    operands = (_Unknown(x) if (a := constant_array(x)) is None else a for x in op.operands)
    try:
        with np.errstate(all="ignore"):
            row(op, _Proof(), *operands)
    except NotKnown:
        return False
    return True
