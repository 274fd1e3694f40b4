"""Lifts a product, with its bias and activation, into the function that TensorFlow's quantiser
would make of it."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp, StringAttr, UnitAttr, f32
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation, SSAValue

from ...dialects import tf
from ...dialects.core.ops import enclosing
from ...dialects.core.tensors import element_of
from ..framework import Declined, Outcome, rule
from ..framework.builder import Builder
from ..framework.driving.driver import Driver
from ..framework.driving.session import Session
from ..framework.library import rules_in
from ..framework.outlining import outline
from ..framework.tf_ops import UNCONFIGURED

_COMPOSITE = "tf_quant.composite_function"
_QUANTIZABLE = {"_tfl_quant_trait": StringAttr("fully_quantizable")}


class _Product(NamedTuple):
    name: str
    carried: tuple[str, ...]
    """In the order by which the quantiser's own functions number them."""


_PRODUCTS: dict[type[Operation], _Product] = {
    tf.MatMulOp: _Product("matmul", ("transpose_a", "transpose_b")),
    **dict.fromkeys(
        (tf.BatchMatMulOp, tf.BatchMatMulV2Op, tf.BatchMatMulV3Op),
        _Product("batch_matmul", ("adj_x", "adj_y")),
    ),
    tf.Conv2DOp: _Product(
        "conv2d", ("strides", "use_cudnn_on_gpu", "padding", "explicit_paddings", "dilations")
    ),
}
_STAGES: tuple[dict[type[Operation], str], ...] = (
    {tf.BiasAddOp: "bias"},
    {tf.ReluOp: "relu", tf.Relu6Op: "relu6"},
)
"""What may follow a product: at most one op of each stage, in this order."""
_FOLLOWERS = {kind: word for stage in _STAGES for kind, word in stage.items()}


@rule(*_PRODUCTS, *_FOLLOWERS)
def lift_composite(op: Operation, b: Builder) -> Outcome:
    """activation(BiasAdd(product(x, w), bias)) = PartitionedCall(x, w, bias)"""
    if (function := enclosing(op, FuncOp)) and _COMPOSITE in function.attributes:
        return Declined("the op is in a composite function")
    if (head := _product_before(op)) is None:
        return Declined("the op does not follow a product")
    if not _is_channels_last(head):
        return Declined("the convolution is not NHWC")
    if (chain := _chain_from(head))[-1] is not op:
        return Declined(f"the product's chain ends at '{chain[-1].name}'")
    product, words = _PRODUCTS[type(head)], [_FOLLOWERS[type(x)] for x in chain[1:]]
    followers = f"_with_{'_and_'.join(words)}" if words else ""
    is_quantizable = element_of(op.results[0]) == f32
    return outline(
        b,
        chain,
        f"composite_{product.name}{followers}_fn",
        carried=product.carried if is_quantizable else (),
        attributes={_COMPOSITE: UnitAttr()},
        call=partial(_partitioned_call, is_quantizable),
    )


def _is_channels_last(op: Operation) -> bool:
    return getattr(op, "data_format", None) in (None, "NHWC")


def _product_before(op: object) -> Operation | None:
    for stage in reversed(_STAGES):
        if isinstance(op, Operation) and type(op) in stage:
            op = op.operands[0].owner
    return op if isinstance(op, Operation) and type(op) in _PRODUCTS else None


def _chain_from(product: Operation) -> list[Operation]:
    """It ends at a value that has another user, since the function would hide that value."""
    chain = [product]
    for stage in _STAGES:
        user = chain[-1].results[0].get_user_of_unique_use()
        if (
            user
            and user.parent is product.parent
            and type(user) in stage
            and _is_channels_last(user)
        ):
            chain.append(user)
    return chain


def _partitioned_call(
    is_quantizable: bool, callee: str, operands: Sequence[SSAValue], types: Sequence[Attribute]
) -> Operation:
    call = tf.PartitionedCallOp.make(*operands, f=callee, type=types, **UNCONFIGURED)
    call.attributes |= _QUANTIZABLE if is_quantizable else {}
    return call


def lift_composites(module: ModuleOp, session: Session) -> None:
    # TensorFlow numbers the functions from the last op to the first.
    Driver(rules_in("tf.composites"), session).run(module, backwards=True)
