"""Rules for the ops that MHLO has and StableHLO lacks, most of which travel as custom calls."""

from collections.abc import Sequence

from xdsl.dialects.builtin import DictionaryAttr, IntegerAttr, ModuleOp, i64

from ....dialects import mhlo
from ....dialects.call_targets import ENCODED_PROPERTIES
from ....dialects.core.errors import op_error
from ....dialects.core.properties import INT32
from ....dialects.core.spelling import set_spelling
from ...framework import Declined, Outcome, ops, rule
from ...framework.driving.driver import Driver
from ...framework.driving.session import Session
from ...framework.rules import Rule
from ..building.regions import expand_call
from ..expand import shorthands


@rule(mhlo.FusionOp, quantized=True)
def inline_fusion(op: mhlo.FusionOp) -> Outcome:
    """fusion(f)(x, ...) = f(x, ...)"""
    return ops.inline_region(op.fused_computation, *op.inputs)


@rule(mhlo.MhloOp, quantized=True)
def encode_mhlo_only_op(op: mhlo.MhloOp) -> Outcome:
    """mhlo.op(x) = custom_call @mhlo.op(x), if StableHLO has no such op"""
    if not op.MHLO_ONLY or op.regions:
        return Declined("StableHLO has the op, or a custom call cannot hold it")
    if isinstance(op, mhlo.CopyOp):
        return op.operand
    call = mhlo.CustomCallOp.make(*op.operands, call_target_name=op.name, type=op.result_types)
    values = ((field, getattr(op, name)) for name, field in op.PROPS.items())
    properties = {field.key: field.codec.encode(x) for field, x in values if x is not None}
    call.attributes = op.attributes | {
        ENCODED_PROPERTIES: DictionaryAttr(properties),
        "mhlo.version": IntegerAttr(1, i64),
    }
    return ops.insert(call).results


@rule(mhlo.CustomCallOp, quantized=True)
def decode_mhlo_only_op(op: mhlo.CustomCallOp) -> Outcome:
    """custom_call @mhlo.op(x) = mhlo.op(x)"""
    if not op.call_target_name.startswith("mhlo."):
        return Declined("the target is not an MHLO op")
    return expand_call(op)


@rule(mhlo.CustomCallOp, quantized=True)
def decode_typed_config(op: mhlo.CustomCallOp) -> Outcome:
    """custom_call {mhlo.backend_config = c} = custom_call {api_version = 4, backend_config = c}"""
    attributes = dict(op.attributes)
    if not isinstance(config := attributes.pop("mhlo.backend_config", None), DictionaryAttr):
        return Declined("it has no typed configuration in an attribute")
    call = ops.insert(op.clone())
    call.attributes = attributes
    call.properties |= {"api_version": INT32.encode(mhlo.TYPED_FFI), "backend_config": config}
    return call.results


def respell(module: ModuleOp, rules: Sequence[Rule], session: Session) -> None:
    """Apply the rules once to each op. A change of spelling leaves even dead ops in place."""
    driver = Driver(rules, session)
    for op in list(module.walk(region_first=True)):
        driver.rewrite(op)


def inline_fusions(module: ModuleOp, session: Session) -> None:
    respell(module, [inline_fusion], session)


def to_stablehlo(module: ModuleOp, session: Session) -> None:
    respell(module, [inline_fusion, encode_mhlo_only_op], session)
    set_spelling(module, stablehlo=True)


def to_mhlo(module: ModuleOp, session: Session) -> None:
    for op in module.walk():
        if isinstance(op, mhlo.AsyncStartOp) and op.body:
            raise op_error(op, "has no spelling in MHLO, whose op of that name is another")
    rules = [decode_mhlo_only_op, decode_typed_config, shorthands.unary_einsum_to_reduce]
    respell(module, rules, session)
    set_spelling(module, stablehlo=False)
