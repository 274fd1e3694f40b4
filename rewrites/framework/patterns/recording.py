"""Reads a left side by running it: what would build an op gives a part of a pattern instead."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from xdsl.ir import Operation

from ....dialects import mhlo
from ....dialects.core.plain import to_python
from ....dialects.core.tensors import size_of
from .. import ops
from ..builder import Builder
from .calls import Binary, Call, commutes, spelled
from .nodes import Kinds, Pattern, Rest
from .readings import READINGS, Usual, sum_in_mean

_OPERATORS = {
    "mhlo.add": "+",
    "mhlo.and": "&",
    "mhlo.divide": "/",
    "mhlo.multiply": "*",
    "mhlo.negate": "-",
    "mhlo.not": "~",
    "mhlo.or": "|",
    "mhlo.power": "**",
    "mhlo.remainder": "%",
    "mhlo.shift_left": "<<",
    "mhlo.subtract": "-",
    "mhlo.xor": "^",
}
_COMPARISONS = {"EQ": "==", "NE": "!=", "LT": "<", "LE": "<=", "GT": ">", "GE": ">="}


class Recorder(Builder):
    records = True

    def record(self, function: Callable[..., Any], *arguments: Any, **settings: Any) -> Any:
        match function.__name__:
            case "make" | "elementwise":
                return _any_op(*arguments, **settings)
            case "make_all":
                return _Results(_any_op(*arguments, **settings))
            case "mean":
                return _mean(*arguments, **settings)
        return _read_back(function, inspect.signature(function).bind(*arguments, **settings))


def _as_kinds(kind: Any) -> Kinds:
    return kind if isinstance(kind, tuple) else (kind,)


def _any_op(kind: Any, *operands: Any, **properties: Any) -> Call:
    """Properties that are not named may be anything."""
    classes, count = _as_kinds(kind), len(properties)
    names = [vars(x).get("name") or x.__name__ for x in classes]
    name = _OPERATORS.get(names[0]) if len(names) == 1 and not properties else None
    name = name or " or ".join(x.removeprefix("mhlo.") for x in names)
    for key in properties:
        if key != "type" and not all(key in dir(x) for x in classes):
            raise TypeError(f"{name} has no property '{key}'")

    def read(op: Operation) -> Iterator[Sequence[Any]]:
        settings = [_property(op, key) for key in properties]
        yield *settings, *op.operands
        if len(op.operands) == 2 and commutes(op):
            yield *settings, *op.operands[::-1]

    def build(*arguments: Any, kind: type[Operation] = classes[0]) -> Any:
        settings = dict(zip(properties, arguments[:count], strict=True))
        make: Any = ops.elementwise if issubclass(kind, mhlo.ElementwiseOp) else ops.make
        return make(kind, *arguments[count:], **settings)

    shown = [*operands, *(f"{key}={spelled(x)}" for key, x in properties.items())]
    is_binary = len(operands) == 2 and not properties and not isinstance(operands[1], Rest)
    node = Binary if is_binary else Call
    arguments = [*properties.values(), *operands]
    return node(name, classes, arguments, read, build, shown, parameters=list(properties))


def _property(op: Operation, key: str) -> Any:
    if key == "type":
        return op.results[0].type
    return to_python(getattr(op, f"{key}_" if hasattr(op, f"{key}_") else key))


class _Results:
    """Those of an op that has several, whose number is not known."""

    def __init__(self, first: Call) -> None:
        self._first = first

    def __getitem__(self, index: int) -> Pattern:
        first = self._first

        def build(*arguments: Any, **chosen: Any) -> Any:
            return first.build(*arguments, **chosen).owner.results[index]

        return replace(first, result=index, build=build)


def _read_back(function: Callable[..., Any], given: inspect.BoundArguments) -> Call:
    name, parameters = function.__name__, given.signature.parameters
    (kind, read_all), keeps_axes = READINGS[name], given.arguments.pop("keepdims", False)
    written = given.arguments

    def read(op: Operation) -> Iterator[Sequence[Any]]:
        for reading in read_all(op):
            held = dict(zip(parameters, reading, strict=False))
            if all(_is_default(held[key], parameters[key]) for key in held.keys() - written):
                held = {key: x.value if isinstance(x, Usual) else x for key, x in held.items()}
                if keeps_axes:  # From the end, they hold wherever the value is broadcast.
                    held["axes"] = tuple(axis - held["x"].rank for axis in held["axes"])
                yield [held[key] for key in written]

    def build(*arguments: Any, **_: Any) -> Any:
        settings = {"keepdims": True} if keeps_axes else {}
        return function(**dict(zip(written, arguments, strict=True)), **settings)

    arguments = list(written.values())
    shown = [*arguments, "keepdims=True"] if keeps_axes else arguments
    if name == "compare" and isinstance(arguments[0], str):
        name, shown = _COMPARISONS[arguments[0]], arguments[1:]
    name = "@" if name == "matmul" else name
    settings: dict[str, Any] = {"parameters": list(written), "keeps_axes": keeps_axes}
    return Call(name, _as_kinds(kind), arguments, read, build, shown, **settings)


def _is_default(held: Any, parameter: inspect.Parameter) -> bool:
    return held.is_default if isinstance(held, Usual) else held == parameter.default


def _mean(*arguments: Any, **settings: Any) -> Call:
    total: Any = ops.total(*arguments, **settings)
    classes = mhlo.DivOp, mhlo.MulOp
    return Call(
        "mean", classes, [total], sum_in_mean, _divided, total.shown, keeps_axes=total.keeps_axes
    )


def _divided(total: Any, **_: Any) -> Any:
    source = (
        total.owner if isinstance(total.owner, mhlo.ReduceOp) else total.owner.operands[0].owner
    )
    return total / (size_of(source.inputs[0]) // size_of(total))
