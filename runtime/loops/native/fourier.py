"""The `fft` routine as a kernel, which transforms a row in each lane of its vectors.

A block of rows is transposed into private memory, goes through Stockham's passes there, and is
transposed back. A real row is read as a complex one of half the length.
"""

import cmath
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple, Self

import numpy as np
from xdsl.dialects.builtin import f32
from xdsl.ir import Operation

from ....analysis.machine import host
from ....dialects import loop
from ....dialects.core.affine import ceil_div
from ....dialects.core.elements import real_type
from ....dialects.core.tensors import element_of, shape_of, size_of
from .accesses import transposed
from .assembly import Type, Value
from .elementary import multiply_add
from .frame import Frame

_RADICES = 8, 4, 2, 3, 5, 7, 11, 13
_FEWEST_ROWS, _SHORTEST, _LONGEST = 4, 16, 1 << 14
_WORTH_COMPILING = 1 << 14
"""In elements."""
_INSTRUCTIONS_PER_BUTTERFLY = 4


class Transform(NamedTuple):
    kind: str
    rows: int
    points: int
    """Of the complex transform."""

    @classmethod
    def of(cls, op: Operation) -> Self | None:
        """`None` if it is another op, or is better left to NumPy."""
        if not isinstance(op, loop.LibraryOp) or op.routine.data != "fft":
            return None
        source, (*others, length), kind = op.operands[0], op.option("length"), op.option("type")
        points, rest = divmod(length, 2 if "R" in kind else 1)
        fits = (
            not (rest or others)
            and _SHORTEST <= points <= _LONGEST
            and math.prod(_radices(points)) == points
        )
        if not fits or real_type(element_of(source)) != f32 or size_of(source) < _WORTH_COMPILING:
            return None
        rows, is_apart = (
            math.prod(shape_of(source)[:-1]),
            len({*map(loop.storage_of, op.operands)}) > 1,
        )
        return cls(kind, rows, points) if rows >= _FEWEST_ROWS and is_apart else None

    @property
    def lanes(self) -> int:
        return min(host().lanes(4), 1 << self.rows.bit_length() - 1)

    @property
    def tasks(self) -> int:
        return ceil_div(self.rows, self.lanes)

    @property
    def work(self) -> int:
        return self.tasks * self.points * self.points.bit_length() * _INSTRUCTIONS_PER_BUTTERFLY


def _radices(points: int) -> Iterator[int]:
    for radix in _RADICES:
        while points % radix == 0:
            points //= radix
            yield radix


class _Complex(NamedTuple):
    re: Value
    im: Value

    def plus(self, other: "_Complex") -> "_Complex":
        return _Complex(self.re + other.re, self.im + other.im)

    def conjugate(self) -> "_Complex":
        return _Complex(self.re, _negated(self.im))

    def times(self, other: "_Complex") -> "_Complex":
        (a, b), (c, d) = self, other
        return _Complex(multiply_add(a, c, _negated(b * d)), multiply_add(a, d, b * c))

    def turned(self, turns: Fraction) -> "_Complex":
        """Quarter turns are free, so that rotations which differ by them share their products."""
        (quarters, rest), x = divmod(turns % 1, Fraction(1, 4)), self
        if rest:
            root, constant = cmath.rect(1, math.tau * rest), self.re.code.constant
            x = x.times(_Complex(constant(root.real, "float"), constant(root.imag, "float")))
        for _ in range(quarters):
            x = _Complex(_negated(x.im), x.re)
        return x


def _negated(x: Value) -> Value:
    return x.code.pure(f"fneg {x}", x.type)


def _butterfly(xs: Sequence[_Complex], sign: int) -> Sequence[_Complex]:
    if (n := len(xs)) == 1:
        return xs
    prime = next(p for p in range(2, n + 1) if n % p == 0)
    parts = [_butterfly(xs[i::prime], sign) for i in range(prime)]

    def terms(k: int) -> Iterator[_Complex]:
        return (x[k % len(x)].turned(Fraction(sign * i * k, n)) for i, x in enumerate(parts))

    return [reduce(_Complex.plus, terms(k)) for k in range(n)]


class TransformWriter:
    def __init__(self, code: Frame, transform: Transform) -> None:
        self.code, self.transform, self.points = code, transform, transform.points
        self.vector, self.sign = Type("float", transform.lanes), 1 if "I" in transform.kind else -1
        roots = np.exp(self.sign * 1j * np.pi * np.arange(2 * self.points) / self.points)
        self.roots = code.table(roots.round(15).astype(np.complex64).tobytes())
        """Of unity, for twice the points."""
        size = 8 * transform.lanes * (self.points + 1)
        self.current, self.spare = code.private(size), code.private(size)

    def write(self, source: Value, target: Value, *, task: Value) -> None:
        (kind, rows, points), lanes = self.transform, self.transform.lanes
        row = self.code.intrinsic("smin", task * lanes, rows - lanes)  # The last blocks overlap.
        self._transpose(source, row, 2 * (points + (kind == "IRFFT")), None)
        if kind == "IRFFT":
            for edge in 0, points:  # These count as real.
                zero = self.code.constant(0, "float").spread(lanes)
                self.code.store(zero, self._at(self.current, 2 * edge + 1))
            self._untangle(points, points + 1)
        done = 1
        for radix in _radices(points):
            self._pass(radix, done)
            done *= radix
        if kind == "RFFT":
            self._untangle(points + 1, points)
        scale = {"FFT": 1, "RFFT": 1 / 2, "IFFT": 1 / points, "IRFFT": 1 / (2 * points)}[kind]
        self._transpose(target, row, 2 * (points + (kind == "RFFT")), scale)

    def _transpose(self, buffer: Value, row: Value, width: int, scale: float | None) -> None:
        """Read a block of rows of this many floats, or else scale it and write it."""
        code, lanes = self.code, self.vector.lanes
        with code.loop(0, ceil_div(width, lanes)) as tile:
            column = code.intrinsic("smin", tile * lanes, width - lanes)
            corner, first = (
                code.offset(buffer, "float", row * width + column),
                self._at(self.current, column),
            )
            outside = [code.offset(corner, "float", i * width) for i in range(lanes)]
            inside = [self._at(first, i) for i in range(lanes)]
            sources, targets = (outside, inside) if scale is None else (inside, outside)
            vectors = transposed([code.load(x, self.vector) for x in sources])
            for x, pointer in zip(vectors, targets, strict=True):
                code.store(x if scale is None else x * scale, pointer)

    def _pass(self, radix: int, done: int) -> None:
        """Joins transforms of `done` points into longer ones."""
        groups = self.points // (done * radix)
        with self.code.loop(0, groups) as group, self.code.loop(0, done) as k:
            xs = [self._load(group * done + k, i * groups * done) for i in range(radix)]
            if done > 1:
                xs[1:] = [x.times(self._root(k * (2 * i * groups))) for i, x in enumerate(xs) if i]
            for i, x in enumerate(_butterfly(xs, self.sign)):
                self._store(x, group * (done * radix) + k, i * done)
        self.current, self.spare = self.spare, self.current

    def _untangle(self, count: int, period: int) -> None:
        """Between a real row's spectrum, and that of its even and odd elements as one."""
        with self.code.loop(0, count) as k:
            ends = k, self.code.binary("sub", self.points, k)
            a, b = (self._load(x.compare("eq", period).select(0, x)) for x in ends)
            difference = _Complex(a.re - b.re, a.im + b.im).times(self._root(k))
            self._store(a.plus(b.conjugate()).plus(difference.turned(Fraction(self.sign, 4))), k)
        self.current, self.spare = self.spare, self.current

    def _at(self, memory: Value, vectors: Value | int) -> Value:
        return self.code.offset(memory, str(self.vector), vectors)

    def _parts(self, memory: Value, point: Value, shift: int) -> list[Value]:
        return [self._at(self._at(memory, point * 2), 2 * shift + i) for i in (0, 1)]

    def _load(self, point: Value, shift: int = 0) -> _Complex:
        parts = self._parts(self.current, point, shift)
        return _Complex(*(self.code.load(x, self.vector) for x in parts))

    def _store(self, x: _Complex, point: Value, shift: int = 0) -> None:
        for part, pointer in zip(x, self._parts(self.spare, point, shift), strict=True):
            self.code.store(part, pointer)

    def _root(self, position: Value) -> _Complex:
        parts = (self.code.offset(self.roots, "float", position * 2 + i) for i in (0, 1))
        return _Complex(*(self.code.load(x, Type("float")) for x in parts))
