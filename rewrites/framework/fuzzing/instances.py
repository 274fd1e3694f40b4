"""Builds what a pattern stands for, by drawing its variables and running its formula."""

from typing import Any

from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute

from ....dialects import mhlo
from ....dialects.core.base import Elementwise
from ....dialects.core.operators import Tensor
from ....dialects.core.tensors import Shape, reject
from ....dialects.mhlo.elementwise import DIRECTIONS
from ..patterns.calls import Binary, Call
from ..patterns.nodes import Either, Named, Number, Optional, Pattern, Rest, Variable, Wrapper
from ..patterns.roots import Siblings, Together
from .drawing import Draw
from .settings import regrouped, setting
from .vocabulary import members_of

_OPERANDS = "x", "y", "lhs", "rhs", "update", "values"
_SCALARS = "value", "init"


class Instance:
    """It need not match: a guard may fail, and a guess at a property may not be valid."""

    def __init__(self, d: Draw) -> None:
        self._d = d
        self._bound: dict[object, Any] = {}
        """What each variable stands for, and each part that a formula may use again."""

    def roots(self, pattern: Pattern, shape: Shape, element: Attribute) -> list[Tensor]:
        made = self._value(pattern, shape, element)
        return made if isinstance(made, list) else [made]

    def _value(self, part: Any, shape: Shape, element: Attribute) -> Any:
        """A value, or a number that is yet to take the type of those beside it."""
        d = self._d
        match part:
            case Variable(name=name):
                if name not in self._bound:
                    self._bound[name] = self._variable(part, shape, element)
                return self._bound[name]
            case Call():
                if part not in self._bound:
                    self._bound[part] = self._call(part, shape, element)
                return self._bound[part]
            case Number(number=number):
                return number
            case Either(choices=choices):
                return self._value(d.one_of(*choices), shape, element)
            case Together(roots=roots):
                return [self._value(root, shape, element) for root in roots]
            case Siblings():
                return self._siblings(part, shape, element)
            case Named(inner=inner, variable=variable):
                return self._bound.setdefault(variable.name, self._value(inner, shape, element))
            case Rest():
                return [d.operand(shape, element) for _ in range(d.between(0, 2))]
            case Wrapper(inner=inner):
                return self._value(inner, shape, element)
            case list() | tuple():
                return _flattened([self._value(x, shape, element) for x in part])
        return d.operand(shape, element) if part is ... else part

    def _variable(self, variable: Variable, shape: Shape, element: Attribute) -> Tensor:
        d = self._d.beneath((variable.name, len(self._d.sketch.paths)))
        if variable.form == "constant":
            return d.op(d.sketch.constant_op, shape, element)
        return d.splat(shape, element) if variable.form else d.value(shape, element)

    def _siblings(self, pattern: Siblings, shape: Shape, element: Attribute) -> list[Tensor]:
        roots: list[Tensor] = []
        for _ in range(pattern.at_least + self._d.between(0, 1)):
            roots.append(self._value(pattern.inner, shape, element))
            self._bound = {x.name: self._bound[x.name] for x in pattern.sharing}
        return roots

    def _call(self, call: Call, shape: Shape, element: Attribute) -> Any:
        d, arguments = self._d, list(call.arguments)
        kind = d.pick("op", [x for family in call.classes for x in members_of(family)])
        if isinstance(call, Binary):
            arguments = [x for x in arguments if not (isinstance(x, Optional) and d.flag())]
            if len(arguments) == 1:
                return self._value(arguments[0], shape, element)
        names = [*call.parameters, *["x"] * (len(arguments) - len(call.parameters))]
        if kind in (mhlo.ConvertOp, mhlo.BitcastConvertOp, mhlo.CompareOp):
            element = d.element()
        element = d.element(getattr(kind, "ACCEPTS", None), element)
        values: dict[int, Any] = {}
        first: Tensor | None = None
        for i, name in enumerate(names):
            if name in _OPERANDS:
                is_predicate = kind is mhlo.SelectOp and i == 0
                wish = shape if first is None else self._beside(kind, first)
                own = i1 if is_predicate else element if first is None else first.element
                values[i] = x = self._value(arguments[i], wish, own)
                x = x[0] if isinstance(x, list) else x
                if first is None and isinstance(x, Tensor) and not is_predicate:
                    first = x
        for i, name in enumerate(names):
            if i not in values:
                like = d.operand(shape, element) if first is None else first
                values[i] = self._setting(arguments[i], name, kind, like)
        built = [values[i] for i in range(len(names))]
        if not call.parameters:
            built = _flattened(built)
        if isinstance(call, Binary) and kind.COMMUTES and d.flag():
            built.reverse()
        return call.build(*built, kind=kind)

    def _beside(self, kind: type, x: Tensor) -> Shape:
        """The shape of a further operand."""
        d = self._d
        if issubclass(kind, mhlo.DotLike):
            batch = x.shape[:-2] if d.flag() else ()
            return *batch, *x.shape[-1:], d.size()
        if issubclass(kind, Elementwise) and d.pick("spread", (False, False, True)):
            return x.shape[d.between(0, x.rank) :]
        return x.shape

    def _setting(self, part: Any, name: str, kind: Any, x: Tensor) -> Any:
        if name in _SCALARS or name in ("low", "high") and kind is mhlo.ClampOp:
            return self._value(part, (), x.element)
        if isinstance(part, Either):
            return self._setting(self._d.one_of(*part.choices), name, kind, x)
        if isinstance(part, Variable):
            if part.name not in self._bound:
                self._bound[part.name] = self._guess(name, kind, x)
            return self._bound[part.name]
        return self._guess(name, kind, x) if part is ... else part

    def _guess(self, name: str, kind: Any, x: Tensor) -> Any:
        """An argument of a function of `ops`, or else a property."""
        d = self._d
        match name:
            case "perm":
                return d.order(x.rank)
            case "axes":
                return d.axes(x.rank)
            case "axis":
                return d.axis(x.rank)
            case "element":
                return d.element()
            case "direction":
                return d.pick("comparison_direction", DIRECTIONS)
            case "combiner":
                return d.pick("combiner", (mhlo.AddOp, mhlo.MaxOp, mhlo.MinOp, mhlo.MulOp))
            case "low" | "high" | "interior":
                return tuple(d.between(0, 2, [-1]) for _ in x.shape)
            case "sizes" if kind is mhlo.ReshapeOp:
                return regrouped(d, x.shape)
            case "sizes" if kind is mhlo.BroadcastInDimOp:
                return d.size(), *x.shape
            case _ if name in kind.PROPS:
                return setting(d, kind.PROPS[name], x.rank)
        reject("cannot guess {}", name)


def _flattened(items: list[Any]) -> list[Any]:
    return [x for item in items for x in (item if isinstance(item, list) else [item])]
