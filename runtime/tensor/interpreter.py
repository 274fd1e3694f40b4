"""Runs tensor ops one after another, letting go of each value after its last use."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.utils.exceptions import VerifyException

from ...analysis.liveness import last_uses
from ...dialects import mhlo
from ...dialects.core.base import ConstantLike, Elementwise
from ...dialects.core.elements import Array, dtype_of
from ...dialects.core.errors import Error, op_error
from ...dialects.core.functions import functions_of
from ...dialects.core.limits import MAX_NESTING
from ...dialects.core.ops import returned_by
from ...dialects.core.positions import position_of
from ...dialects.core.tensors import NotKnown, dims_agree, dims_if_ranked, element_of
from ...dialects.tf.checking import PRECONDITIONS
from .. import lapack, numerics
from ..memory import require_array_fits
from .table import MEANINGS, listed

_VECTORIZABLE = Elementwise, ConstantLike, mhlo.BitcastConvertOp
"""From scalars to scalars, their meanings apply to whole arrays as well."""


class CannotRun(Error):
    """The program has no meaning that xhlo knows, or takes more steps than it was given."""

    @classmethod
    def of(cls, op: Operation, message: str) -> "CannotRun":
        return cls(op_error(op, message).message, op)


class Frame:
    """The values in scope. A tensor is an array, and a tuple is a tuple."""

    def __init__(self, module: ModuleOp | None = None, max_steps: int | None = None) -> None:
        self._functions = functions_of(module) if module else {}
        self._values: ChainMap[SSAValue, Any] = ChainMap()
        self._schedules: dict[Block, list[tuple[Operation, list[SSAValue]]]] = {}
        self.steps_left = max_steps
        self._call_depth = 0

    def value_of(self, value: SSAValue) -> Any:
        """A value from around the op that is being run."""
        return self._values[value]

    def evaluate(self, op: Operation, operands: Sequence[Any]) -> list[Any]:
        """The results of one op."""
        if (meaning := MEANINGS.get(type(op))) is None:
            raise CannotRun.of(op, "cannot be run: xhlo does not know its meaning")
        self._take_step(op)
        try:
            with np.errstate(all="ignore"):
                if check := PRECONDITIONS.get(type(op)):
                    check(op, _ArrayChecks(op), *operands)
                results = meaning(op, self, *operands)
            if isinstance(results, np.ndarray):  # A broadcast takes no memory until it is used.
                require_array_fits(results.shape, results)
        except Error as error:
            error.position = error.position or position_of(op)
            raise
        except (VerifyException, NotKnown, ValueError, IndexError) as failure:
            # Sizes that the types leave open can be wrong in ways that no verifier could see.
            raise op_error(op, f"failed as it ran: {failure}") from None
        except MemoryError:
            raise op_error(op, "ran out of memory") from None
        return [np.asarray(x) if isinstance(x, np.generic) else x for x in listed(results)]

    def run(self, region: Region, *arguments: Any, given: Mapping[SSAValue, Any] = {}) -> list[Any]:
        """What a region returns. `given` supplies values from outside that are not in scope."""
        self._take_step(region.parent)  # A loop may spin without any op in it.
        return self._run(region.block, arguments, given, check_shapes=True)

    def run_once(self, region: Region, *arguments: Any) -> list[Any]:
        """`run`, for a region made for this one run. Remembering each would fill the memory."""
        remembered, self._schedules = self._schedules, {}
        try:
            return self.run(region, *arguments)
        finally:
            self._schedules = remembered

    def run_elementwise(self, region: Region, *arguments: Array) -> list[Array]:
        """Apply a region on scalars to each position of arrays that broadcast together."""
        shape = np.broadcast_shapes(*(x.shape for x in arguments))
        body = list(region.block.ops)[:-1]
        if all(isinstance(op, _VECTORIZABLE) and _is_scalar(op) for op in body):
            results = self._run(region.block, arguments, {}, check_shapes=False)
            return [np.broadcast_to(x, shape) for x in results]
        arrays = [np.broadcast_to(x, shape) for x in arguments]
        results = [np.empty(shape, dtype_of(element_of(x))) for x in returned_by(region)]
        for at in np.ndindex(shape):
            scalars = self.run(region, *(x[(*at, ...)] for x in arrays))
            for result, scalar in zip(results, scalars, strict=True):
                result[at] = scalar
        return results

    def call(self, callee: str | FuncOp, *arguments: Any) -> list[Any]:
        function = self._functions.get(callee) if isinstance(callee, str) else callee
        if function is None or not function.body.blocks:
            name = callee if isinstance(callee, str) else callee.sym_name.data
            raise CannotRun(f"@{name} has no body to run", function)
        if self._call_depth >= MAX_NESTING:
            raise Error(f"calls nest deeper than the limit of {MAX_NESTING} levels", function)
        outer, self._values = self._values, ChainMap()
        levels = max(len(outer.maps) - 1, 1)  # The regions around the call are on the stack too.
        self._call_depth += levels
        try:
            return self.run(function.body, *arguments)
        finally:
            self._values = outer
            self._call_depth -= levels

    def _take_step(self, op: Operation | None) -> None:
        if self.steps_left is not None:
            self.steps_left -= 1
            if self.steps_left < 0:
                raise CannotRun("the run is past its step budget", op)

    def _run(
        self,
        block: Block,
        arguments: Sequence[Any],
        given: Mapping[SSAValue, Any],
        check_shapes: bool,
    ) -> list[Any]:
        if block not in self._schedules:
            self._schedules[block] = last_uses(block)
        *body, (terminator, _) = self._schedules[block]
        own = {**given, **dict(zip(block.args, arguments, strict=True))}
        outer = self._values
        values = self._values = outer.new_child(own)
        try:
            for op, dying in body:
                results = self.evaluate(op, operands := [values[x] for x in op.operands])
                own.update(zip(op.results, results, strict=True))
                if check_shapes:
                    _check_shapes(op, operands, results)
                for value in dying:
                    del own[value]
            return [values[x] for x in terminator.operands]
        finally:
            self._values = outer


def _is_scalar(op: Operation) -> bool:
    return all(dims_if_ranked(x) == () for x in (*op.operands, *op.results))


def _check_shapes(op: Operation, operands: Sequence[Any], results: Sequence[Any]) -> None:
    if isinstance(op, mhlo.ElementwiseOp) and len({x.shape for x in operands} - {()}) > 1:
        shapes = " and ".join(str(list(x.shape)) for x in operands)  # NumPy has broadcast them.
        raise op_error(op, f"needs operands of one shape, but got {shapes}")
    for value, array in zip(op.results, results, strict=True):
        if isinstance(array, np.ndarray) and not dims_agree(dims_if_ranked(value), array.shape):
            raise op_error(op, f"gave shape {list(array.shape)}, but its type is {value.type}")


class _ArrayChecks:
    """Checks the preconditions of a TensorFlow op on arrays."""

    def __init__(self, op: Operation) -> None:
        self._op = op

    def require(self, holds: Any, complaint: str, *quoted: Any) -> None:
        if not np.all(holds):
            culprits = (str(x[~holds].max() if np.ndim(x) else x) for x in quoted)
            raise op_error(self._op, complaint.format(*culprits))

    def is_regular(self, matrices: Array, *, adjoint: bool) -> Array:
        a = numerics.decode(matrices)
        return lapack.getrf(lapack.adjoint(a) if adjoint else a)[2] == 0
