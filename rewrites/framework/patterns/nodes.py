"""The parts of a pattern, other than ops. Each yields every way in which it matches."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from xdsl.ir import Operation, SSAValue

from ....dialects.core.elements import Array, Kind, element_for, finfo, kind_of
from ....dialects.core.operators import Operators, open_builder
from ....dialects.core.values import dense_of
from .quoting import quoted
from .search import Found, Scope
from .views import Placed, aligned, layers, uniform_value

Kinds = tuple[type[Operation], ...]


class Pattern(Operators):
    def match(self, x: Any, scope: Scope, found: Found) -> Iterator[Found]:
        """`x` is a value, or an op's property."""
        raise NotImplementedError

    def parts(self) -> Sequence[object]:
        return ()

    def kinds(self) -> Kinds:
        """The ops that can be at its top."""
        return (Operation,)

    def walk(self) -> list["Pattern"]:
        """Itself and all that is inside it, each once."""
        seen, pending = dict[Pattern, None](), list[object]([self])
        while pending:
            if isinstance(part := pending.pop(), list | tuple):
                pending += reversed(part)
            elif isinstance(part, Pattern) and part not in seen:
                seen[part] = None
                pending += reversed(part.parts())
        return list(seen)

    def named(self, variable: "Variable") -> "Pattern":
        """The variable stands for the value that this matches."""
        return Named(self, variable)

    def where(self, guard: Callable[..., object]) -> "Pattern":
        """The guard's parameters name variables that are bound by the end of this pattern."""
        return Guarded(self, guard)

    def __bool__(self) -> bool:
        raise TypeError(f"`{self}` is not true or false while the pattern is read; use a guard")

    def __repr__(self) -> str:
        return str(self)


def match_argument(expected: object, x: Any, scope: Scope, found: Found) -> Iterator[Found]:
    """`expected` is a pattern, `...`, a list of these, or the very thing that `x` must be."""
    if isinstance(expected, Pattern):
        yield from expected.match(x, scope, found)
    elif expected is ...:
        yield found
    elif isinstance(x, SSAValue) and isinstance(expected, int | float | complex | np.number):
        yield from Number(expected).match(x, scope, found)
    elif isinstance(expected, list | tuple) and isinstance(x, list | tuple):
        yield from match_each(expected, x, lambda _: scope, scope, found)
    elif np.array_equal(np.asarray(expected), x) if isinstance(x, np.ndarray) else expected == x:
        yield found
    else:
        scope.search.miss(found, None, "it has {} where the pattern has {}", x, expected)


def match_each(
    expected: Sequence[object],
    xs: Sequence[Any],
    scope_of: Callable[[Any], Scope],
    scope: Scope,
    found: Found,
) -> Iterator[Found]:
    if expected and isinstance(rest := expected[-1], Rest) and len(xs) >= len(expected) - 1:
        expected, count = [*expected[:-1], rest.inner], len(expected) - 1
        xs = [*xs[:count], tuple(xs[count:])]
    if len(expected) != len(xs):
        scope.search.miss(
            found, None, "it has {} items where the pattern has {}", len(xs), expected
        )
        return

    def onward(i: int, found: Found) -> Iterator[Found]:
        if i == len(xs):
            yield found
            return
        for more in match_argument(expected[i], xs[i], scope_of(xs[i]), found):
            yield from onward(i + 1, more)

    yield from onward(0, found)


Form = Literal["constant", "splat", "number"]


@dataclass(eq=False, repr=False)
class Variable(Pattern):
    """It is found under its name, and beneath `(name,)` is what its repeats must agree on."""

    name: str
    form: Form | None = None

    def match(self, x: Any, scope: Scope, found: Found) -> Iterator[Found]:
        bound = identity = x
        if isinstance(x, SSAValue) and (self.form or scope.axes is not None or scope.converts):
            *_, identity = layers(x, scope.axes, scope.converts)
            *_, (unconverted, _) = layers(x, None, scope.converts)
            bound = Placed(unconverted, scope.axes) if scope.whole else identity
            if self.form and (held := self._constant(x, identity.value)) is None:
                scope.search.miss(found, x, "`{}` must be a {}, and is {}", self, self.form, x)
                return
            if self.form == "number":
                bound = identity = held.item()  # pyright: ignore[reportPossiblyUnboundVariable]
        if (key := (self.name,)) not in found:
            yield found | {self.name: bound, key: identity}
        elif _are_same(found[key], identity):
            yield found | {self.name: bound} if scope.whole else found
        else:
            old, new = _placed(found[key]), _placed(identity)
            how = "along different axes" if old.value is new.value else "that differ"
            scope.search.miss(found, x, "`{}` stands for two values {}", self, how)

    def _constant(self, x: SSAValue, source: SSAValue) -> Any:
        return dense_of(source) if self.form == "constant" else uniform_value(x)

    def __iter__(self) -> Iterator["Rest"]:
        """`*xs` stands for the remaining operands."""
        yield Rest(self)

    def __str__(self) -> str:
        return self.name


def _placed(x: Any) -> Placed:
    return x if isinstance(x, Placed) else Placed(x, None)


def _are_same(first: Any, second: Any) -> bool:
    """Equal constants count as one value."""
    if first is second:
        return True
    (x, here), (y, there) = _placed(first), _placed(second)
    if not (isinstance(x, SSAValue) and isinstance(y, SSAValue)):
        return bool(x == y)
    if here != there and (here or aligned(x)) != (there or aligned(y)):
        return False
    return x is y or ((constant := dense_of(x)) is not None and constant == dense_of(y))


def values_of(names: Sequence[str], found: Found) -> list[Any]:
    """What a function is given for these variables. One in a part that is absent gives `None`."""
    return [_as_given(found.get(name)) for name in names]


def _as_given(x: Any) -> Any:
    if isinstance(x, list):
        return list(map(_as_given, x))
    return x.as_operand() if isinstance(x, Placed) else x


@dataclass(eq=False, repr=False)
class Number(Pattern):
    """A uniform constant. Without a tolerance, it is just what the number rounds to."""

    number: Any
    tolerance: float | None = None

    def match(self, x: Any, scope: Scope, found: Found) -> Iterator[Found]:
        held = uniform_value(x) if isinstance(x, SSAValue) else np.asarray(x)
        if held is not None and self.accepts(held):
            yield found
        else:
            scope.search.miss(
                found, x, "it has {} in place of {}", x if held is None else held, self
            )

    def accepts(self, held: Array) -> bool:
        if abs(held.item() - self.number) > abs(self.number) * max(self.tolerance or 0, 1):
            return False  # Most constants are nowhere near.
        kind = kind_of(element_for(held.dtype))
        if kind not in Kind.INEXACT or (isinstance(self.number, complex) and kind is Kind.FLOAT):
            return held.item() == self.number
        with np.errstate(all="ignore"):
            rounded = np.asarray(self.number).astype(held.dtype)
        is_lost = (rounded == 0) != (self.number == 0) or np.isfinite(rounded) != np.isfinite(
            self.number
        )
        if is_lost or self.tolerance is None:
            return not is_lost and rounded.tobytes() == held.tobytes()
        tolerance = max(self.tolerance, 2 * float(finfo(held.dtype).eps))
        return abs(held.item() - self.number) <= tolerance * abs(self.number)

    def __str__(self) -> str:
        return str(self.number) if self.tolerance is None else f"about({self.number:.7g})"


@dataclass(eq=False, repr=False)
class Either(Pattern):
    choices: Sequence[object]

    def match(self, x: Any, scope: Scope, found: Found) -> Iterator[Found]:
        for choice in self.choices:
            yield from match_argument(choice, x, scope, found)

    def parts(self) -> Sequence[object]:
        return self.choices

    def kinds(self) -> Kinds:
        return tuple(dict.fromkeys(kind for x in self.choices for kind in kinds_of(x)))

    def __str__(self) -> str:
        return f"either({', '.join(map(str, self.choices))})"


def kinds_of(x: object) -> Kinds:
    return x.kinds() if isinstance(x, Pattern) else (Operation,)


@dataclass(eq=False, repr=False)
class Wrapper(Pattern):
    inner: Any

    def match(self, x: Any, scope: Scope, found: Found) -> Iterator[Found]:
        return match_argument(self.inner, x, scope, found)

    def parts(self) -> Sequence[object]:
        return (self.inner,)

    def kinds(self) -> Kinds:
        return kinds_of(self.inner)

    def __str__(self) -> str:
        return str(self.inner)


class Rest(Wrapper):
    def __str__(self) -> str:
        return f"*{self.inner}"


class Optional(Wrapper):
    """An operand that may be absent, and its op with it."""

    def __str__(self) -> str:
        return f"optional({self.inner})"


@dataclass(eq=False, repr=False)
class Named(Wrapper):
    variable: Variable

    def match(self, x: Any, scope: Scope, found: Found) -> Iterator[Found]:
        for more in super().match(x, scope, found):
            yield from self.variable.match(x, scope, more)

    def parts(self) -> Sequence[object]:
        return self.inner, self.variable


@dataclass(eq=False, repr=False)
class Guarded(Wrapper):
    guard: Callable[..., object]

    def __post_init__(self) -> None:
        self.names = list(inspect.signature(self.guard).parameters)
        name = getattr(self.guard, "__name__", "guard")
        called = f"{name.lstrip('_')}({', '.join(self.names)})"
        self._quoted = quoted(self.guard) if name == "<lambda>" else called

    def match(self, x: Any, scope: Scope, found: Found) -> Iterator[Found]:
        for more in super().match(x, scope, found):
            holds = self.guard(*values_of(self.names, more))
            if isinstance(holds, SSAValue):
                raise TypeError("a guard must be true or false, but this one builds an op")
            open_builder().discard()
            if holds:
                yield more
            else:
                scope.search.miss(more, x, "`{}` does not hold", self._quoted)

    def __str__(self) -> str:
        return f"({self.inner} if {self._quoted})"


@dataclass(eq=False, repr=False)
class Scoped(Wrapper):
    """It changes how everything inside it is read."""

    setting: Literal["broadcasts", "converts", "regroups", "unshared"]
    is_on: bool = True

    def match(self, x: Any, scope: Scope, found: Found) -> Iterator[Found]:
        scope = scope._replace(**{self.setting: self.is_on})  # pyright: ignore[reportArgumentType]
        if scope.broadcasts and scope.axes is None:
            scope = scope._replace(axes=aligned(x))
        return super().match(x, scope, found)
