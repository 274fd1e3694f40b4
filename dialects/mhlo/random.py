"""Random numbers."""

from typing import ClassVar

from ..core.base import Types, define
from ..core.elements import Kind, bits_of
from ..core.operators import operand_def, result_def
from ..core.properties import prop
from ..core.tensors import (
    common_element,
    dims_agree,
    dims_if_ranked,
    dims_of,
    element_kind,
    element_of,
    is_static,
    require,
    require_runnable,
    tensor_type,
)
from ..text.syntax import Keywords
from .attributes import bracketed_enum
from .base import MhloOp
from .sizes import dims_given_by

RNG_ALGORITHM = bracketed_enum("rng_algorithm", "DEFAULT", "THREE_FRY", "PHILOX")
RNG_DISTRIBUTION = bracketed_enum("rng_distribution", "UNIFORM", "NORMAL")


@define("mhlo.rng_bit_generator", syntax=Keywords(algorithm="rng_algorithm"), generic_in_mhlo=True)
class RngBitGeneratorOp(MhloOp):
    """The state is a 64-bit key, then a counter of 64 bits or, for Philox, of 128."""

    NAMES_RESULTS: ClassVar[bool] = True

    initial_state = operand_def()
    output_state = result_def()
    output = result_def()
    rng_algorithm = prop(RNG_ALGORITHM)

    def infer(self) -> Types:
        for x in self.initial_state, self.output:
            common_element(x, accepts=Kind.REAL)
        require(is_static(self.output), "expects an output of known shape, but has {}", self.output)
        return [self.initial_state.type, self.output.type]

    def check_runnable(self) -> None:
        state = self.initial_state
        allowed = [128] if self.rng_algorithm == "THREE_FRY" else [128, 192]
        width, dims = bits_of(element_of(state)), dims_if_ranked(state)
        has_size = any(dims_agree(dims, [bits // width]) for bits in allowed)
        fits = element_kind(state) in Kind.INTEGER and width >= 32 and has_size
        template = "expects a vector of integers whose bit count is one of {}, but got {}"
        require_runnable(fits, template, allowed, state)


@define(
    "mhlo.rng",
    syntax=Keywords(distribution="rng_distribution"),
    generic_in_mhlo=True,
    has_effects=True,
)
class RngOp(MhloOp):
    """Uniform in `[a, b)`, or normal with mean `a` and deviation `b`. Each run draws anew."""

    a = operand_def()
    b = operand_def()
    shape = operand_def()
    result = result_def()
    rng_distribution = prop(RNG_DISTRIBUTION)

    def infer(self) -> Types:
        accepts = Kind.FLOAT if self.rng_distribution == "NORMAL" else Kind.BOOL | Kind.REAL
        element = common_element(self.a, self.b, accepts=accepts)
        for bound in self.a, self.b:
            dims_of(bound, 0)
        (rank,) = dims_of(self.shape, 1)
        return tensor_type(None if rank is None else dims_given_by(self.shape), element)
