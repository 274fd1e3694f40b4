"""Keeps what a nest accumulates in registers while its innermost reduce axes run."""

import math
from collections.abc import Hashable

from ....analysis.nests import Accumulation
from .accesses import Location
from .arithmetic import SCALARS, instruction_for
from .assembly import Type, Value
from .elementary import multiply_add

_FRACTION_BITS = {"float": 23, "double": 52}


class Totals:
    """The elements of one buffer that the copies of a body read and write again and again."""

    def __init__(self, location: Location, accumulation: Accumulation | None, terms: int) -> None:
        """`terms` is how many are added into one register."""
        self.location, self.accumulation, self.code = location, accumulation, location.code
        self.product, self.scalar = None, location.register
        if accumulation is not None and accumulation.is_float_sum:
            self.product = accumulation.product
            self.scalar = SCALARS[accumulation.total_type(terms, is_fused=bool(self.product))]
        extreme = accumulation and accumulation.combiner in ("maximum", "minimum")
        self._is_ranked = bool(extreme) and self.scalar in _FRACTION_BITS
        self._slots: dict[Hashable, dict[Hashable, tuple[Value, Type]]] = {}

    def open(self, element: Hashable, parts: list[tuple[int, int]]) -> None:
        """`parts` names the partial totals of a vector reduce axis, each by a number and width."""
        start = self.location.load().cast("fpext", self.scalar)
        start = self._rank(start) if self._is_ranked else start
        starts = {part: self._identity(start).spread(part[1]) for part in parts}
        slots = self._slots[element] = {}
        for part, value in {None: start, **starts}.items():
            slots[part] = self.code.variable(value.type), value.type
            self.code.store(value, slots[part][0])

    def read(self, element: Hashable, part: Hashable = None) -> Value:
        return self.code.load(*self._slots[element][part])

    def write(self, element: Hashable, value: Value, part: Hashable = None) -> None:
        slot, type = self._slots[element][part]
        self.code.store(value.spread(type.lanes), slot)

    def add(self, element: Hashable, part: Hashable, *factors: Value) -> None:
        """Combine a term, or the two factors of one, into a total."""
        total, wide = self.read(element, part), [x.cast("fpext", self.scalar) for x in factors]
        if self.product:
            self.write(element, multiply_add(wide[0], wide[1], total), part)
        else:
            term = self._rank(wide[0]) if self._is_ranked else wide[0]
            self.write(element, self._combine(total, term), part)

    def close(self, element: Hashable) -> None:
        by_width: dict[int, Value] = {}
        for part in filter(None, self._slots[element]):
            x = self.read(element, part)
            by_width[x.lanes] = self._combine(by_width[x.lanes], x) if x.lanes in by_width else x
        total = self.read(element)
        for partial in by_width.values():
            total = self._combine(total, self._across_lanes(partial))
        if self._is_ranked:
            total = _flipped(total - self._offset()).as_float()
        self.location.store(total.cast("fptrunc", self.location.register))

    def _rank(self, x: Value) -> Value:
        """An integer that orders as the float does. One instruction takes the extreme of two."""
        return _flipped(x.as_bits()) + self._offset()

    def _offset(self) -> int:
        """Wraps the NaNs at the losing end of the ranks around to the winning end."""
        nans = 2 ** _FRACTION_BITS[self.scalar] - 1
        return -nans if self.accumulation and self.accumulation.combiner == "maximum" else nans

    def _combine(self, a: Value, b: Value) -> Value:
        if self._is_ranked:
            return self.code.intrinsic("smax" if self._offset() < 0 else "smin", a, b)
        instruction = self.accumulation and instruction_for(self.accumulation.combine)
        assert instruction is not None
        return instruction(a, b)

    def _across_lanes(self, x: Value) -> Value:
        if x.lanes.bit_count() > 1:
            width = 1 << x.lanes.bit_length()
            picks = [min(lane, x.lanes) for lane in range(width)]
            x = x.shuffle(picks, self._identity(x).spread(x.lanes))
        while x.lanes > 1:
            half = x.lanes // 2
            x = self._combine(x.shuffle(range(half)), x.shuffle(range(half, x.lanes)))
        return x

    def _identity(self, like: Value) -> Value:
        assert self.accumulation is not None
        if like.is_float:
            least, most = -math.inf, math.inf
        elif self.accumulation.is_unsigned:
            least, most = 0, -1
        else:
            least, most = like.type.least, -like.type.least - 1
        identities = {"multiply": 1, "and": -1, "maximum": least, "minimum": most}
        identity = identities.get(self.accumulation.combiner, -0.0)
        return self.code.constant(identity, like.type.scalar)


def _flipped(bits: Value) -> Value:
    """Reverses the order of the negative numbers."""
    largest = -bits.type.least - 1
    return bits.code.binary("xor", bits, (bits >> largest.bit_length()) & largest)
