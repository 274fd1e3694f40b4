"""TensorFlow ops that concern how numbers are stored: their bits, and simulated quantisation."""

from typing import ClassVar

from xdsl.ir import Attribute

from ..core.base import define, member
from ..core.elements import Kind, bits_of
from ..core.properties import BOOL, FLOAT, INT, prop
from ..core.tensors import (
    Dims,
    dims_agree,
    dims_if_ranked,
    dims_of,
    element_kind,
    element_of,
    require,
)
from .base import ArrayOp, dims_of_rank_at_least, require_shape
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
