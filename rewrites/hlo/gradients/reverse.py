"""The backward sweep over a list of ops."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from xdsl.ir import Operation, SSAValue
from xdsl.utils.exceptions import VerifyException

from ....dialects import mhlo
from ....dialects.core.errors import Error, op_error
from ....dialects.core.ops import captured_by, name_of
from ....dialects.core.tensors import NotKnown, element_of, is_empty, is_tensor, meet
from ...framework.builder import Builder, built_by
from ...framework.casts import cast
from ...framework.placing import inherit_location
from ...framework.rules import Declined, Outcome
from .activity import varied_by
from .table import GRADIENTS, Backward, Gradient, Gradients

_LEGALIZE_FIRST = "xla-legalize-tf must first turn it into MHLO, which may take known sizes"


def backpropagate(
    b: Builder,
    ops: Sequence[Operation],
    sources: Sequence[SSAValue],
    seeds: Iterable[tuple[SSAValue, SSAValue | None]],
) -> dict[SSAValue, SSAValue]:
    """Given the cotangents of some values, those of the sources. One that is absent is zero."""
    varied = varied_by(sources, ops)
    cotangents: dict[SSAValue, SSAValue] = {}

    def accumulate(b: Builder, value: SSAValue, part: SSAValue) -> None:
        part = b.convert(part, element_of(value))
        type = meet(part.type, value.type)
        assert type is not None, f"a cotangent of type {part.type} for a {value.type}"
        part, total = cast(b, part, type), cotangents.get(value)
        cotangents[value] = part if total is None else b.make(mhlo.AddOp, total, part)

    for value, seed in seeds:
        if seed is not None and value in varied and not is_empty(value):
            accumulate(b, value, seed)
    for op in reversed(ops):
        given = [cotangents.pop(result, None) for result in op.results]
        if not any(given):
            continue
        step = Backward(varied)
        for value, part in _pull_back(op, step, given):
            if value in varied and part is not None and not is_empty(value):
                if isinstance(part, Declined):
                    raise _no_gradient(op, part.reason)
                accumulate(step, value, part)
        inherit_location(built_by(step), op)
        built_by(b).extend(built_by(step))
    return {x: cotangents[x] for x in sources if x in cotangents}


def _pull_back(
    op: Operation, b: Backward, cotangents: Sequence[SSAValue | None]
) -> Iterable[tuple[SSAValue, Gradient]]:
    if (row := GRADIENTS.get(type(op))) is None:
        is_legalizable = op.name.startswith(("tf.", "tf_executor."))
        raise _no_gradient(op, "", [_LEGALIZE_FIRST] * is_legalizable)
    if held := [x for x in op.operands if b.wants(x) and not is_tensor(x)]:
        raise _no_gradient(op, f"it takes a {held[0].type}")
    try:
        parts = row(op, b, *cotangents)
    except (NotKnown, VerifyException) as failure:
        raise _no_gradient(op, str(failure)) from None
    if isinstance(parts, Declined):
        raise _no_gradient(op, parts.reason)
    if isinstance(parts, Mapping):
        return parts.items()
    return zip(op.operands, [parts] if isinstance(parts, SSAValue) else parts, strict=False)


def _no_gradient(op: Operation, reason: str, notes: Sequence[str] = ()) -> Error:
    return op_error(op, f"has no gradient{reason and ': '}{reason}", notes)


def through(expand: Callable[[Any, Builder], Outcome]) -> Callable[..., Gradients]:
    """The row that differentiates the ops which a rule would put in the op's place."""

    def row(op: Operation, b: Backward, *cotangents: SSAValue | None) -> Gradients:
        start, outcome = len(built_by(b)), expand(op, b)
        if isinstance(outcome, Declined):
            return outcome
        ops, results = built_by(b)[start:], [outcome] if isinstance(outcome, SSAValue) else outcome
        inherit_location(ops, op)
        sources = [x for x in captured_by(op) if b.wants(x)]
        try:
            return backpropagate(b, ops, sources, zip(results, cotangents, strict=True))
        except Error as failure:
            failure.notes.append(f"it is a part of '{name_of(op)}'")
            raise

    return row
