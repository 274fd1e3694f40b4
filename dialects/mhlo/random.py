"""Random numbers."""

from xdsl.ir import Attribute, BuiltinAttribute, Data
from xdsl.irdl import irdl_attr_definition, operand_def, result_def
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ..core.base import Types, define
from ..core.elements import Kind, bits_of
from ..core.properties import Codec, prop
from ..core.tensors import (
    common_element,
    dims_of,
    element_of,
    is_static,
    require,
    tensor_type,
    unknown_dims,
)
from ..core.values import ints_of, is_constant
from .attributes import DefiningCodec
from .base import MhloOp
from .syntax import Keywords


def _bracketed_enum(mnemonic: str, *cases: str) -> Codec[str]:
    """`#mhlo.MNEMONIC<CASE>`, which in StableHLO is `#stablehlo<MNEMONIC CASE>`."""

    @irdl_attr_definition
    class CaseAttr(Data[str], BuiltinAttribute):
        name = f"mhlo.{mnemonic}"

        @classmethod
        def parse_parameter(cls, parser: AttrParser) -> str:
            if (case := parser.parse_optional_keyword_in(cases)) is not None:
                return case
            with parser.in_angle_brackets():
                return parser.parse_keyword_in(cases)

        def print_parameter(self, printer: Printer) -> None:
            printer.print_string(self.data)

        def print_builtin(self, printer: Printer) -> None:
            is_spaced = getattr(printer, "stablehlo", False)
            with printer.delimited(f"#mhlo<{mnemonic} " if is_spaced else f"#{self.name}<", ">"):
                self.print_parameter(printer)

    def decode(attr: Attribute) -> str | None:
        return attr.data if isinstance(attr, CaseAttr) else None

    parse = CaseAttr.parse_parameter
    return DefiningCodec(f"#mhlo.{mnemonic}<...>", decode, CaseAttr, parse, definition=CaseAttr)


RNG_ALGORITHM = _bracketed_enum("rng_algorithm", "DEFAULT", "THREE_FRY", "PHILOX")
RNG_DISTRIBUTION = _bracketed_enum("rng_distribution", "UNIFORM", "NORMAL")


@define("mhlo.rng_bit_generator", syntax=Keywords(algorithm="rng_algorithm"), generic_in_mhlo=True)
class RngBitGeneratorOp(MhloOp):
    """The state is a 64-bit key, then a counter of 64 bits or, for Philox, of 128."""

    initial_state = operand_def()
    output_state = result_def()
    output = result_def()
    rng_algorithm = prop(RNG_ALGORITHM)

    def result_names(self) -> list[tuple[str, int]]:
        return [("output_state", 1), ("output", 1)]

    def infer(self) -> Types:
        state = self.initial_state
        (size,), width = dims_of(state, 1), bits_of(common_element(state, accepts=Kind.INTEGER))
        allowed = [128] if self.rng_algorithm == "THREE_FRY" else [128, 192]
        fits = width >= 32 and (size is None or size * width in allowed)
        require(fits, "expects a state whose bit count is one of {}, but got {}", allowed, state)
        common_element(self.output, accepts=Kind.REAL)
        require(is_static(self.output), "expects an output of known shape, but has {}", self.output)
        return [state.type, self.output.type]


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
        common_element(self.a, self.b, accepts=accepts)
        common_element(self.shape, accepts=Kind.INTEGER)
        _, _, (rank,) = dims_of(self.a, 0), dims_of(self.b, 0), dims_of(self.shape, 1)
        if not is_constant(self.shape):
            return tensor_type(None if rank is None else unknown_dims(rank), element_of(self.a))
        sizes = ints_of(self.shape)
        require(min(sizes, default=0) >= 0, "the shape {} has a negative size", sizes)
        return tensor_type(sizes, element_of(self.a))
