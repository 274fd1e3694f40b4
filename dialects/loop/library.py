"""Calls of library routines, which are held to the shape rules of the ops that they stand for."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from xdsl.dialects.builtin import StringAttr, i64
from xdsl.ir import Attribute, Block, SSAValue
from xdsl.irdl import AttrSizedOperandSegments, irdl_op_definition, prop_def, var_operand_def
from xdsl.utils.exceptions import VerifyException

from .. import mhlo
from ..core.base import BufferOp, TensorOp
from ..core.elements import Kind
from ..core.properties import BOOL, INT, INT_LIST, Codec, list_of, one_of
from ..core.tensors import (
    common_dims,
    common_element,
    element_of,
    rank_of,
    reject,
    require,
    require_axes,
    require_compatible,
    shape_of,
    tensor_type,
)
from .buffers import require_buffer, require_writable

_OPTIONS: dict[str, Codec[Any]] = {
    "algorithm": one_of("DEFAULT", "THREE_FRY", "PHILOX"),
    "descending": list_of(BOOL),
    "dimension": INT,
    "distribution": one_of("UNIFORM", "NORMAL"),
    "k": INT,
    "largest": BOOL,
    "length": INT_LIST,
    "lower": BOOL,
    "total_order": list_of(BOOL),
    "type": one_of("FFT", "IFFT", "RFFT", "IRFFT"),
}
_TWINS: dict[str, tuple[type[TensorOp], int, int, dict[str, str]]] = {
    "cholesky": (mhlo.CholeskyOp, 1, 1, {"lower": "lower"}),
    "fft": (mhlo.FftOp, 1, 1, {"fft_type": "type", "fft_length": "length"}),
    "rng": (mhlo.RngOp, 2, 1, {"rng_distribution": "distribution"}),
    "rng_bit_generator": (mhlo.RngBitGeneratorOp, 1, 2, {"rng_algorithm": "algorithm"}),
    "top_k": (mhlo.TopKOp, 1, 2, {"k": "k", "largest": "largest"}),
}
"""For a routine: its op, its numbers of ins and outs, and the option that holds each property."""


def library_options(**values: object) -> dict[str, Attribute]:
    return {name: _OPTIONS[name].encode(value) for name, value in values.items()}


@irdl_op_definition
class LibraryOp(BufferOp):
    """Calls a routine of the runtime, which fills the outputs. Attributes are its options."""

    name = "loop.library"
    routine = prop_def(StringAttr)
    inputs = var_operand_def()
    outputs = var_operand_def()
    irdl_options = (AttrSizedOperandSegments(as_property=True),)
    assembly_format = (
        "$routine (`ins` `(` $inputs^ `:` type($inputs) `)`)? "
        "(`outs` `(` $outputs^ `:` type($outputs) `)`)? attr-dict"
    )

    @classmethod
    def of(
        cls,
        routine: str,
        inputs: Sequence[SSAValue],
        outputs: Sequence[SSAValue],
        options: Mapping[str, Attribute],
    ) -> Self:
        properties = {"routine": StringAttr(routine)}
        return cls.build(operands=[inputs, outputs], properties=properties, attributes=options)

    def option(self, name: str) -> Any:
        """A required option, as a Python value."""
        codec = _OPTIONS[name]
        value = codec.decode(self.attributes.get(name))
        require(value is not None, "'{}' must be {}", name, codec.description)
        return value

    def verify_(self) -> None:
        for buffer in self.operands:
            require_buffer(buffer)
        for buffer in self.outputs:
            require_writable(buffer)
        try:
            (_verify_sort if self.routine.data == "sort" else _verify_twin)(self)
        except VerifyException as failure:
            reject("does not fit routine {}: {}", self.routine, failure)


def _require_counts(op: LibraryOp, inputs: int, outputs: int) -> None:
    counts = len(op.inputs), len(op.outputs)
    template = "expects {} ins and {} outs, but has {} and {}"
    require(counts == (inputs, outputs), template, inputs, outputs, *counts)


def _as_tensors(buffers: Sequence[SSAValue]) -> list[Attribute]:
    return [tensor_type(shape_of(buffer), element_of(buffer)) for buffer in buffers]


def _verify_twin(op: LibraryOp) -> None:
    """Verify the op on tensors that it stands for. Any other routine is a custom call."""
    kind, properties = mhlo.CustomCallOp, dict[str, Any](call_target_name=op.routine.data)
    if op.routine.data in _TWINS:
        kind, inputs, outputs, options = _TWINS[op.routine.data]
        _require_counts(op, inputs, outputs)
        properties = {name: op.option(option) for name, option in options.items()}
    any_shape = [tensor_type([None], i64)] if kind is mhlo.RngOp else []
    operands = Block(arg_types=_as_tensors(op.inputs) + any_shape).args
    kind.make(*operands, type=_as_tensors(op.outputs), **properties).verify_()


def _verify_sort(op: LibraryOp) -> None:
    """The inputs are a key for each entry of `descending`, and then the buffers to reorder."""
    keys, orders = len(op.option("descending")), len(op.option("total_order"))
    template = "expects 'descending' and 'total_order' for one or more keys, but has {} and {}"
    require(keys == orders > 0, template, keys, orders)
    _require_counts(op, keys + len(op.outputs), len(op.outputs))
    common_dims(*op.inputs)
    for key in op.inputs[:keys]:
        common_element(key, accepts=Kind.BOOL | Kind.REAL)
    require_axes([op.option("dimension")], rank_of(op.inputs[0]), "dimension")
    require_compatible(op.inputs[keys:], op.outputs, "outs")
