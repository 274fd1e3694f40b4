"""Lets a user say what an op or a custom call computes, so that the checker and engines can run it.

Such a function takes the operands, and by keyword any of the op's attributes as Python values.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation, SSAValue

from ...dialects import mhlo
from ...dialects.core.elements import Array, dtype_of, element_for
from ...dialects.core.errors import Error, op_error
from ...dialects.core.plain import to_python
from ...dialects.core.tensors import dims_agree, dims_if_ranked, element_of, tensor_type
from ...dialects.core.values import is_pure
from . import ops
from .builder import Builder
from .driving.driver import apply_rules
from .driving.session import Session
from .outcomes import Declined, Outcome
from .rules import Rule, describe, rule, where_raised

_Subject: TypeAlias = type[Operation] | str
"""An op's class, or the target of a custom call."""

_EXPANSIONS: dict[_Subject, Rule] = {}


@dataclass(frozen=True)
class Meaning:
    """What the decorators give. It can still be called."""

    function: Callable[..., Any]

    def __call__(self, *operands: Any, **attributes: Any) -> Any:
        return self.function(*operands, **attributes)

    def given(self, held: Mapping[str, Attribute], operands: Sequence[Any]) -> Sequence[Any]:
        parameters = inspect.signature(self.function).parameters.values()
        names = (x.name for x in parameters if x.kind is x.KEYWORD_ONLY and x.name in held)
        results = self.function(*operands, **{name: to_python(held[name]) for name in names})
        return (
            results if isinstance(results, list | tuple) else [] if results is None else [results]
        )


def meaning(subject: _Subject) -> Callable[[Callable[..., Any]], Meaning]:
    """The function computes the op on NumPy arrays. Loops call it as a library routine."""

    def decorate(function: Callable[..., Any]) -> Meaning:
        made = Meaning(function)
        _register(subject, made.given, _as_custom_call)
        return made

    return decorate


def decomposition(subject: _Subject) -> Callable[[Callable[..., Any]], Meaning]:
    """The function builds the op from others, which are then fused and differentiated as usual."""

    def decorate(function: Callable[..., Any]) -> Meaning:
        made = Meaning(function)

        def run(held: Mapping[str, Attribute], arrays: Sequence[Array]) -> Sequence[Array]:
            from ...runtime.tensor.interpreter import Frame

            types = [tensor_type(x.shape, element_for(x.dtype)) for x in arrays]
            with Builder():
                body = ops.region(types, lambda *operands: made.given(held, operands))
            return Frame().run(body, *arrays)

        _register(subject, run, lambda op: made.given(_attributes_of(op), op.operands))
        return made

    return decorate


def _attributes_of(op: Operation) -> Mapping[str, Attribute]:
    return op.options if isinstance(op, mhlo.CustomCallOp) else op.attributes | op.properties


def _as_custom_call(op: Operation) -> Outcome:
    if isinstance(op, mhlo.CustomCallOp):
        return Declined("the engines call it as it is")
    settings = {"call_target_name": op.name, "has_side_effect": not is_pure(op)}
    call = ops.insert(mhlo.CustomCallOp.make(*op.operands, type=op.result_types, **settings))
    call.attributes = dict(_attributes_of(op))
    return call.results


def _register(
    subject: _Subject,
    compute: Callable[[Mapping[str, Attribute], Sequence[Array]], Sequence[Any]],
    expand: Callable[[Operation], Outcome],
) -> None:
    from ...runtime.targets import TARGETS
    from ...runtime.tensor.table import MEANINGS

    is_target = isinstance(subject, str)
    if not (is_target or (isinstance(subject, type) and issubclass(subject, Operation))):
        raise TypeError("a meaning is for an op's class, or for the target of a custom call")
    name = subject if is_target else subject.name
    is_known = name in TARGETS if is_target else MEANINGS.get(subject)
    if is_known and subject not in _EXPANSIONS and name not in _EXPANSIONS:
        raise Error(f"xhlo has a meaning for {name} already")

    def target(op: Operation, held: Mapping[str, Attribute], *arrays: Array) -> list[Array]:
        try:
            results = compute(held, list(map(_read_only, arrays)))
        except (Error, MemoryError):
            raise
        except Exception as failure:
            message = f"the meaning of {name} raised {describe(failure)}"
            raise Error(message, op, where_raised(failure)) from failure
        return _fitted(op, results, getattr(op, "outputs", op.results))

    def expansion(op: Operation) -> Outcome:
        is_other = isinstance(op, mhlo.CustomCallOp) and op.call_target_name != name
        return Declined("it calls another target") if is_other else expand(op)

    TARGETS[name] = target
    if not is_target:
        MEANINGS.put(subject, lambda op, _frame, *arrays: target(op, _attributes_of(op), *arrays))
    root = mhlo.CustomCallOp if is_target else subject
    _EXPANSIONS[subject] = rule(root, name=f"decompose_{name}")(expansion)


def _read_only(array: Array) -> Array:
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


def _fitted(op: Operation, results: Sequence[Any], declared: Sequence[SSAValue]) -> list[Array]:
    """Each is rounded to its type, but must have its shape."""
    shapes, wanted = list(map(np.shape, results)), list(map(dims_if_ranked, declared))
    if len(shapes) != len(wanted) or not all(map(dims_agree, shapes, wanted)):
        raise op_error(op, f"has a meaning that gives the shapes {shapes}, and not {wanted}")
    pairs = zip(results, declared, strict=True)
    return [np.asarray(x).astype(dtype_of(element_of(like))) for x, like in pairs]


def loaded_subjects() -> set[_Subject]:
    return set(_EXPANSIONS)


def decompose(module: ModuleOp, session: Session) -> None:
    if _EXPANSIONS:
        apply_rules(module, list(_EXPANSIONS.values()), session)
