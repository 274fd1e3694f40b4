"""The ops that MHLO has for XLA's own use."""

from ..core.base import Types, define
from ..core.elements import Kind, bits_of, index, integer_type
from ..core.operators import operand_def, result_def, var_operand_def, var_result_def
from ..core.properties import INT, QUOTED, STRING, prop
from ..core.tensors import common_dims, common_element, require, tensor_type
from ..text.syntax import (
    ATTRIBUTES,
    INPUT_TYPES,
    OPERAND_TYPES,
    OPERANDS,
    OUTPUT_TYPES,
    Form,
    Implied,
    Keywords,
)
from .attributes import enum
from .base import MhloOp, RefusedOp
from .tuples import require_tokens

DOMAIN_KIND = enum("kind", "sharding")
_RNG_STATE = tensor_type([2], integer_type(64, unsigned=True))


class AnnotationOp(MhloOp):
    """Gives its first operand. What else it says matters only to XLA's scheduler or partitioner."""

    result = result_def()

    def infer(self) -> Types:
        require_tokens(self.operand_types[1:])
        return self.operands[0].type


@define("mhlo.add_dependency", syntax=Keywords(), mhlo_only=True, only_tensors=False, folds=False)
class AddDependencyOp(AnnotationOp):
    operand = operand_def()
    token = operand_def()


@define("mhlo.domain", mhlo_only=True, only_tensors=False, folds=False)
class DomainOp(AnnotationOp):
    operand = operand_def()
    kind = prop(DOMAIN_KIND)
    entry_metadata = prop(STRING)
    exit_metadata = prop(STRING)


@define("mhlo.bitcast", syntax=Keywords(), mhlo_only=True)
class BitcastOp(RefusedOp):
    """Reads a buffer as another type, so what it gives depends on the layouts that XLA chose."""

    operand = operand_def()
    result = result_def()

    def infer(self) -> Types:
        return self.result_types


@define("mhlo.stochastic_convert", mhlo_only=True)
class StochasticConvertOp(RefusedOp):
    operand = operand_def()
    random = operand_def()
    result = result_def()

    def infer(self) -> Types:
        width = bits_of(common_element(self.operand, accepts=Kind.FLOAT))
        fits = bits_of(common_element(self.random, accepts=Kind.UNSIGNED)) == width
        require(fits, "expects {} random bits for each element, but got {}", width, self.random)
        return tensor_type(common_dims(*self.operands), common_element(self.result))


_STATE = Form(ATTRIBUTES, Implied(results=lambda draft: [_RNG_STATE]))


@define("mhlo.xla.rng_get_and_update_state", syntax=_STATE, mhlo_only=True)
class XlaRngGetAndUpdateStateOp(RefusedOp):
    result = result_def()
    delta = prop(INT)

    def infer(self) -> Types:
        return _RNG_STATE


@define("mhlo.trace", syntax=Form(OPERANDS, ", $tag", ATTRIBUTES, OPERAND_TYPES), mhlo_only=True)
class TraceOp(RefusedOp):
    operand = operand_def()
    tag = prop(QUOTED)


_SHAPES = Form(OPERANDS, ATTRIBUTES, " : ", INPUT_TYPES, " -> ", OUTPUT_TYPES)


@define("mhlo.minimum_broadcast_shapes", syntax=_SHAPES, mhlo_only=True)
class MinimumBroadcastShapesOp(RefusedOp):
    shapes = var_operand_def()
    outputs = var_result_def()

    def infer(self) -> Types:
        require(len(self.shapes) >= 2, "expects two shapes or more, but got {}", self.shapes)
        return [tensor_type([None], index)] * len(self.shapes)
