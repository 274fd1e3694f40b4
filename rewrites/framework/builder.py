"""Holds the ops that are being built, until they are put into a program or dropped."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import Token
from typing import Any, Self

from xdsl.dialects.builtin import LocationAttr, UnknownLoc
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ...dialects import mhlo
from ...dialects.core.base import TensorOp
from ...dialects.core.operators import OPEN_BUILDER
from . import ops
from .new_functions import NewFunction


class Builder:
    """Inside `with Builder()`, operators and the functions of `ops` build into it.

    Nothing is inserted meanwhile, so a rule may still decline after it has built some ops. Each
    function of `ops` is also a method, which builds into this builder.
    """

    records = False
    """Whether it is reading a pattern, and so builds nothing."""

    def __init__(self) -> None:
        self.built: list[Operation] = []
        self.functions: list[NewFunction] = []
        """Those that the ops call, and that the module lacks."""
        self._outer: list[Token[Any]] = []

    def __enter__(self) -> Self:
        self._outer.append(OPEN_BUILDER.set(self))
        return self

    def __exit__(self, *_: object) -> None:
        OPEN_BUILDER.reset(self._outer.pop())

    def __getattr__(self, name: str) -> Callable[..., Any]:
        function = getattr(ops, name)

        def method(*arguments: Any, **settings: Any) -> Any:
            with self:
                return function(*arguments, **settings)

        return method

    def region(
        self,
        types: Sequence[Attribute],
        body: Callable[..., SSAValue | Sequence[SSAValue]],
        end: type[TensorOp] = mhlo.ReturnOp,
    ) -> Region:
        """A region that returns `body(builder, *arguments)`."""
        block = Block(arg_types=types)
        with Builder() as inner:
            try:
                results = body(inner, *block.args)
            except Exception:
                inner.discard()
                raise
            ops.make_all(end, *([results] if isinstance(results, SSAValue) else results))
        block.add_ops(inner.built)
        self.functions += inner.functions
        return Region(block)

    def discard(self) -> None:
        """Forget what was built, so that it no longer uses the program's values."""
        self.functions.clear()
        while self.built:
            self.built.pop().drop_all_references()


@contextmanager
def building_before(op: Operation | None) -> Iterator[None]:
    """For the passes that do without the driver. The new ops take the op's location."""
    assert op is not None and op.parent is not None
    with Builder() as builder:
        yield
    give_location(builder.built, op.location)
    op.parent.insert_ops_before(builder.built, op)


def give_location(new_ops: Iterable[Operation], location: LocationAttr) -> None:
    """Ops that were cloned keep their own."""
    for op in (inner for new in new_ops for inner in new.walk()):
        if isinstance(op.location, UnknownLoc):
            op.location = location
