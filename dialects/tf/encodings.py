"""TensorFlow ops that concern how numbers are stored: their bits, and quantisation."""

from typing import ClassVar

from xdsl.dialects.builtin import f32
from xdsl.ir import Attribute

from ..core.base import Types, define, member
from ..core.elements import Kind, bits_of, integer_type
from ..core.operators import var_result_def
from ..core.properties import BOOL, FLOAT, INT, one_of, prop
from ..core.tensors import (
    Dims,
    common_dims,
    common_element,
    dims_agree,
    dims_if_ranked,
    dims_of,
    element_kind,
    element_of,
    rank_of,
    require,
    require_axes,
    require_runnable,
    tensor_type,
    with_element,
)
from .base import ArrayOp, DataOp, agreed, dims_of_rank_at_least, require_shape
from .roles import DATA, operand, operands


@define("tf.Bitcast", accepts=Kind.NUMBER | Kind.OTHER, may_give=Kind.NUMBER | Kind.OTHER)
class BitcastOp(ArrayOp):
    """Between types of unequal width, the narrower side has one more axis, low bits first."""

    input = operand()

    def dims_for(self, dims: Dims) -> Dims:
        source, target = (bits_of(element_of(x)) for x in (self.input, self.result))
        is_whole = source == target or min(source, target) >= 8
        require(is_whole, "cannot split bytes, as from {} to {}", self.input, self.result)
        if source >= target:
            return dims if source == target else (*dims, source // target)
        fits = dims_agree(dims[-1:], [target // source])
        require(fits, "expects a last axis of size {}, but got shape {}", target // source, dims)
        return dims[:-1]

    def result_dims(self) -> Dims | None:
        if Kind.OTHER in map(element_kind, (self.input, self.result)):  # Their width is not known.
            return None
        return self.dims_for(dims_of(self.input))


class FakeQuantLike(ArrayOp):
    """Rounds to evenly spaced levels from about `min` to `max`, one of which is zero."""

    ACCEPTS: ClassVar = Kind.FLOAT

    inputs = operand()
    num_bits = prop(INT, 8)
    narrow_range = prop(BOOL, False)

    @property
    def levels(self) -> tuple[int, int]:
        """The numbers of the first and the last."""
        return int(self.narrow_range), 2**self.num_bits - 1

    def result_element(self, element: Attribute) -> Attribute:
        require(2 <= self.num_bits <= 16, "num_bits {} must be from 2 to 16", self.num_bits)
        return element


@define("tf.FakeQuantWithMinMaxArgs")
class FakeQuantWithMinMaxArgsOp(FakeQuantLike):
    min = prop(FLOAT, -6.0)
    max = prop(FLOAT, 6.0)

    def result_dims(self) -> Dims | None:
        require(self.min < self.max, "min {} must be less than max {}", self.min, self.max)
        return dims_if_ranked(self.inputs)


class _FakeQuantWithVars(FakeQuantLike):
    PER_CHANNEL: ClassVar[bool] = False

    inputs, min, max = operands(DATA, DATA, DATA)

    def result_dims(self) -> Dims:
        wanted = dims_of_rank_at_least(self.inputs, 1)[-1:] if self.PER_CHANNEL else ()
        for bound in self.min, self.max:
            require_shape(bound, wanted, "bounds")
        return dims_of(self.inputs)


FakeQuantWithMinMaxVarsOp = member(_FakeQuantWithVars, "tf.FakeQuantWithMinMaxVars")
FakeQuantWithMinMaxVarsPerChannelOp = member(
    _FakeQuantWithVars, "tf.FakeQuantWithMinMaxVarsPerChannel", per_channel=True
)


QUANTIZED_STORAGE = {
    f"!tf_type.q{'u' * unsigned}int{bits}": integer_type(bits, unsigned=unsigned)
    for bits, unsigned in [(8, False), (8, True), (16, False), (16, True), (32, False)]
}
"""The integers that hold each of TensorFlow's quantised types, by its spelling."""


class RangeCodingOp(DataOp):
    """Converts between floats in a range and the integers that span it, or a quantised type."""

    ENCODES: ClassVar[bool] = False

    input, min_range, max_range = operands(DATA, DATA, DATA)
    outputs = var_result_def()
    mode = prop(one_of("MIN_COMBINED", "MIN_FIRST", "SCALED"), "MIN_COMBINED")
    narrow_range = prop(BOOL, False)
    axis = prop(INT, -1)
    """Unless it is -1, each slice along it has a range of its own."""

    @property
    def storage(self) -> Attribute:
        coded = self.results[0] if self.ENCODES else self.input
        storage = QUANTIZED_STORAGE.get(str(element_of(coded)), element_of(coded))
        fits = storage in QUANTIZED_STORAGE.values()
        require(fits, "expects a quantised type, but got {}", coded)
        return storage

    def _range_type(self) -> Attribute:
        require(self.results and self.storage, "expects a result")
        bounds = self.min_range, self.max_range
        require(common_element(*bounds) == f32, "expects a range of f32, but got {}", bounds)
        dims = common_dims(*bounds)
        if self.axis == -1:
            is_single = all(size in (1, None) for size in dims or ())
            require_runnable(is_single, "expects one range, but got {}", bounds)
            return tensor_type((), f32)
        require_runnable(self.mode != "MIN_FIRST", "has no mode MIN_FIRST along an axis")
        require_axes([self.axis], rank_of(self.input), "axis")
        wanted = dims_of(self.input)[self.axis : self.axis + 1]
        return tensor_type(agreed(wanted, dims or [None], "expects {} ranges", wanted[0]), f32)


@define("tf.QuantizeV2", encodes=True)
class QuantizeV2Op(RangeCodingOp):
    """Also gives the range that it used, which holds 0."""

    round_mode = prop(one_of("HALF_AWAY_FROM_ZERO", "HALF_TO_EVEN"), "HALF_AWAY_FROM_ZERO")
    ensure_minimum_range = prop(FLOAT, 0.01)

    def infer(self) -> Types:
        require(element_of(self.input) == f32, "expects f32 elements, but got {}", self.input)
        fits = self.mode == "SCALED" or self.round_mode != "HALF_TO_EVEN"
        require_runnable(fits, "can round half to even only in mode SCALED")
        bound = self._range_type()
        return [with_element(self.input, element_of(self.results[0])), bound, bound]


@define("tf.Dequantize")
class DequantizeOp(RangeCodingOp):
    def infer(self) -> Types:
        self._range_type()
        return with_element(self.input, self.declared_among(Kind.FLOAT, f32))
