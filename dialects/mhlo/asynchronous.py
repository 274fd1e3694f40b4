"""Work that is started by one op and awaited by another.

StableHLO starts the one op of a region, and gives a future. MHLO starts a function, and gives a
bundle of its arguments, its results and any further state.
"""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import ArrayAttr, StringAttr, TupleType
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition, opt_region_def
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ..core.base import Types, define
from ..core.ops import body_of, returned_by
from ..core.properties import STRING, SYMBOL, optional
from ..core.tensors import NotKnown, is_tensor, reject, require, require_compatible
from ..core.verify import callee_named
from .base import require_signature
from .collectives import CollectiveOp, CommunicationOp
from .gather_scatter import DynamicSliceOp, DynamicUpdateSliceOp
from .layouts import tuple_of
from .movement import SliceOp


class _Pending(ParametrizedAttribute, TypeAttribute):
    types: ArrayAttr[Attribute]

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        types = parser.parse_comma_separated_list(parser.Delimiter.ANGLE, parser.parse_type)
        return [ArrayAttr(types)]

    def print_parameters(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            printer.print_list(self.types.data, printer.print_attribute)


@irdl_attr_definition
class FutureType(_Pending):
    name = "mhlo.future"
    types: ArrayAttr[Attribute]

    def verify(self) -> None:
        require(all(map(is_tensor, self.types)), "a future holds tensors, not {}", self.types.data)


@irdl_attr_definition
class AsyncBundleType(_Pending):
    name = "mhlo.async_bundle"
    types: ArrayAttr[Attribute]


def _bundled(types: Sequence[Attribute]) -> Sequence[Attribute]:
    if len(types) != 1 or not isinstance(bundle := types[0], AsyncBundleType):
        reject("expects one future or bundle, but got {}", types)
    require(len(bundle.types) >= 2, "expects arguments and results in {}", bundle)
    return bundle.types.data


class _AsyncOp(CommunicationOp):
    ONLY_TENSORS: ClassVar[bool] = False

    called_computation = optional(SYMBOL)
    execution_thread = optional(STRING)

    def verify_callees(self, functions: dict[str, FuncOp]) -> None:
        if (name := self.called_computation) is not None:
            thread = callee_named(name, functions).attributes.get("execution_thread")
            fits = thread == StringAttr(self.execution_thread or "")
            require(fits, "expects @{} to have the thread '{}'", name, self.execution_thread)


@define("mhlo.async_start")
class AsyncStartOp(_AsyncOp):
    body = opt_region_def("single_block")

    def infer(self) -> Types:
        if self.body is None:
            require(self.called_computation, "expects a region or a called_computation")
            raise NotKnown("@{} gives the type of the bundle", self.called_computation)
        require_signature(self.body, self.operand_types, None, "the body")
        started = body_of(self.body.block)
        kinds = CollectiveOp, SliceOp, DynamicSliceOp, DynamicUpdateSliceOp
        fits = len(started) == 1 and isinstance(started[0], kinds)
        require(fits, "expects a body of one collective or slice")
        return FutureType(ArrayAttr(x.type for x in returned_by(self.body)))

    def verify_callees(self, functions: dict[str, FuncOp]) -> None:
        super().verify_callees(functions)
        if (name := self.called_computation) is not None:
            signature = functions[name].function_type
            require_compatible(signature.inputs.data, self.operand_types, "operand types")
            held = _bundled(self.result_types)[:2]
            wanted = [  # XLA may wrap even one value in a tuple.
                type if type == TupleType.new([types]) else tuple_of(types.data)
                for type, types in zip(held, (signature.inputs, signature.outputs), strict=True)
            ]
            require_compatible(wanted, held, "a bundle that starts with")


@define("mhlo.async_update", mhlo_only=True)
class AsyncUpdateOp(_AsyncOp):
    def infer(self) -> Types:
        _bundled(self.operand_types)
        return self.operand_types


@define("mhlo.async_done")
class AsyncDoneOp(_AsyncOp):
    def infer(self) -> Types:
        if len(self.inputs) == 1 and isinstance(future := self.inputs[0].type, FutureType):
            return future.types.data
        results = _bundled(self.operand_types)[1]
        if isinstance(results, TupleType) and self.result_types != (results,):
            return results.types.data
        return results
