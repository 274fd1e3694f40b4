"""The backward sweep over a list of ops."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import copy_context
from typing import Any

from xdsl.ir import Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ....dialects import mhlo
from ....dialects.core.errors import Error, op_error
from ....dialects.core.ops import captured_by, name_of
from ....dialects.core.tensors import NotKnown, element_of, is_empty, is_tensor, meet
from ...framework import Declined, Outcome, Tensor, ops
from ...framework.builder import give_location
from ...framework.casts import cast
from .activity import varied_by
from .table import GRADIENTS, VARIED, Gradient, Gradients, wants

_LEGALIZE_FIRST = "xla-legalize-tf must first turn it into MHLO, which may take known sizes"


def backpropagate(
    body: Sequence[Operation],
    sources: Sequence[SSAValue],
    seeds: Iterable[tuple[SSAValue, Tensor | None]],
) -> dict[SSAValue, Tensor]:
    """Given the cotangents of some values, those of the sources. One that is absent is zero."""
    varied = varied_by(sources, body)
    cotangents: dict[SSAValue, Tensor] = {}

    def accumulate(value: SSAValue, part: Tensor) -> None:
        part = ops.convert(part, element_of(value))
        type = meet(part.type, value.type)
        assert type is not None, f"a cotangent of type {part.type} for a {value.type}"
        part, total = cast(part, type), cotangents.get(value)
        cotangents[value] = part if total is None else ops.make(mhlo.AddOp, total, part)

    for value, seed in seeds:
        if seed is not None and value in varied and not is_empty(value):
            accumulate(value, seed)
    for op in reversed(body):
        given = [cotangents.pop(result, None) for result in op.results]
        if not any(given):
            continue
        start, context = len(ops.built()), copy_context()
        context.run(VARIED.set, varied)
        for value, part in context.run(_pull_back, op, given):
            if value in varied and part is not None and not is_empty(value):
                if isinstance(part, Declined):
                    raise _no_gradient(op, part.reason)
                accumulate(value, part)
        give_location(ops.built()[start:], op.location)
    return {x: cotangents[x] for x in sources if x in cotangents}


def _pull_back(op: Operation, given: Sequence[Tensor | None]) -> Iterable[tuple[Any, Gradient]]:
    if (row := GRADIENTS.get(type(op))) is None:
        is_legalizable = op.name.startswith(("tf.", "tf_executor."))
        raise _no_gradient(op, "", [_LEGALIZE_FIRST] * is_legalizable)
    if held := [x for x in op.operands if wants(x) and not is_tensor(x)]:
        raise _no_gradient(op, f"it takes a {held[0].type}")
    try:
        parts = row(op, *given)
    except (NotKnown, VerifyException) as failure:
        raise _no_gradient(op, str(failure)) from None
    if isinstance(parts, Declined):
        raise _no_gradient(op, parts.reason)
    if isinstance(parts, Mapping):
        return parts.items()
    return zip(op.operands, [parts] if isinstance(parts, Tensor) else parts, strict=False)


def _no_gradient(op: Operation, reason: str, notes: Sequence[str] = ()) -> Error:
    return op_error(op, f"has no gradient{reason and ': '}{reason}", notes)


def through(expand: Callable[[Any], Outcome]) -> Callable[..., Gradients]:
    """The row that differentiates the ops which a rule would put in the op's place."""

    def row(op: Operation, *cotangents: Tensor | None) -> Gradients:
        start, outcome = len(ops.built()), expand(op)
        if isinstance(outcome, Declined):
            return outcome
        body = ops.built()[start:]
        results = [outcome] if isinstance(outcome, SSAValue) else outcome
        give_location(body, op.location)
        sources = [x for x in captured_by(op) if wants(x)]
        try:
            return backpropagate(body, sources, zip(results, cotangents, strict=True))
        except Error as failure:
            failure.notes.append(f"it is a part of '{name_of(op)}'")
            raise

    return row
