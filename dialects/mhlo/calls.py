"""Ops that name what they compute: a function of the module, or something outside it."""

import re
from collections.abc import Callable, Mapping

from xdsl.dialects.builtin import (
    BytesAttr,
    DictionaryAttr,
    StringAttr,
    TupleType,
    i1,
)
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation

from ..core.base import Types, define
from ..core.dense import Dense
from ..core.operators import var_operand_def, var_result_def
from ..core.properties import (
    ANY,
    BOOL,
    INT,
    INT32,
    QUOTED,
    SYMBOL,
    SYMBOL_NAME,
    attribute,
    list_of,
    optional,
    prop,
)
from ..core.tensors import (
    NotKnown,
    common_dims,
    common_element,
    dims_if_ranked,
    is_tensor,
    meet,
    rank_of,
    require,
    require_compatible,
    require_runnable,
    tensor_type,
    with_dims,
)
from ..core.verify import callee_named
from ..text.syntax import ATTRIBUTES, CALL_OPERANDS, FUNCTIONAL, Form, Keywords
from .attributes import enum
from .base import MhloOp
from .lapack import LAPACK_ROUTINES, lapack_layouts, lapack_types
from .layouts import OUTPUT_OPERAND_ALIAS, require_aliases_fit, require_layouts_fit, tuple_of
from .sizes import dims_given_by

CUSTOM_CALL_SCHEDULE = enum("custom_call_schedule", "NONE", "LATEST", "EARLIEST")

TYPED_FFI = 4
"""The `api_version` whose `backend_config` is a dictionary."""

PLACEMENT_TARGETS = (
    "Sharding",
    "LayoutConstraint",
    "annotate_device_placement",
    "MoveToDevice",
    "MoveToHost",
    "xla.sdy.FuncResultSharding",
)
"""The custom calls that say where a value lives, and leave it as it is."""

SHARDINGS = "mhlo.sharding", "sdy.sharding"
"""The attributes that say how each result of an op is spread over devices."""

GUARD = "xhlo.guard"
"""Raises its `error_message` unless its first operand is true. The others fill the message's {}."""


def is_guard(op: Operation) -> bool:
    return isinstance(op, CustomCallOp) and op.call_target_name == GUARD


def _lapack_types(op: "CustomCallOp") -> Types:
    data, shapes = op.operands[: op.data_count], op.operands[op.data_count :]
    types = lapack_types(op.call_target_name, data, INT.decode(op.options.get("mode")))
    for i, (type, shape) in enumerate(zip(types, shapes, strict=False)):
        types[i] = meet(type, with_dims(type, dims_given_by(shape))) or type
    is_packed = any(isinstance(type, TupleType) for type in op.result_types)  # As XLA has them.
    return [tuple_of(types)] if is_packed else types


def _check_types(op: "CustomCallOp") -> Types:
    require(len(op.operands) == 2, "expects 2 operands to compare, but has {}", len(op.operands))
    common_element(*op.operands)
    common_dims(*op.operands)
    return [tensor_type((), i1)] if op.results else []


def _observer_types(op: "CustomCallOp") -> Types:
    fits = len(op.operands) == 1 and is_tensor(op.operands[0])
    require(fits, "expects one tensor, but got {}", op.operands)
    return []


def _assertion_types(op: "CustomCallOp") -> Types:
    require_compatible([tensor_type((), i1)], op.operands[:1], "to start with")
    return []


def _guard_types(op: "CustomCallOp") -> Types:
    for x in op.operands:
        require(is_tensor(x) and dims_if_ranked(x) == (), "expects scalars, but got {}", x)
    return _assertion_types(op)


_RESULT_TYPES: dict[str, Callable[["CustomCallOp"], Types]] = {
    **dict.fromkeys(PLACEMENT_TARGETS, lambda op: op.operand_types[: op.data_count]),
    **dict.fromkeys(LAPACK_ROUTINES, _lapack_types),
    **{f"check.{x}": _check_types for x in ("eq", "expect_eq", "expect_almost_eq", "expect_close")},
    "check.expect_serialized_eq": _observer_types,
    "interpreter.print": _observer_types,
    "interpreter.probe": _observer_types,
    "shape_assertion": _assertion_types,
    GUARD: _guard_types,
}


LAYOUTS = list_of(attribute(Dense, "a dense list of axes"))
_CUSTOM_CALL = Form(" $call_target_name", CALL_OPERANDS, ATTRIBUTES, FUNCTIONAL)


@define("mhlo.custom_call", syntax=_CUSTOM_CALL, only_tensors=False)
class CustomCallOp(MhloOp):
    inputs = var_operand_def()
    outputs = var_result_def()
    call_target_name = prop(SYMBOL_NAME)
    has_side_effect = prop(BOOL, False)
    backend_config = optional(ANY)
    api_version = prop(INT32, 1)
    called_computations = prop(list_of(SYMBOL), ())
    custom_call_schedule = optional(CUSTOM_CALL_SCHEDULE)
    operand_layouts = optional(LAYOUTS)
    result_layouts = optional(LAYOUTS)
    output_operand_aliases = optional(list_of(OUTPUT_OPERAND_ALIAS))

    @property
    def HAS_EFFECTS(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        """Upstream's tests do not mark their checks as effects. A guard's mark is for others."""
        is_marked = self.has_side_effect and not is_guard(self)
        return is_marked or self.call_target_name.startswith("check.")

    def may_fail(self) -> bool:
        return is_guard(self)

    @property
    def options(self) -> Mapping[str, Attribute]:
        """The target's settings, from each of the places where producers put them."""
        options = dict(self.attributes)
        for config in self.backend_config, *self.attributes.values():
            if isinstance(config, DictionaryAttr):
                options |= config.data
        return options

    @property
    def FOLDS(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        return self.call_target_name not in PLACEMENT_TARGETS

    @property
    def data_count(self) -> int:
        """How many operands precede those with which `jax.export` gives the results' shapes."""
        if "indices_of_shape_operands" in self.attributes:
            return max(len(self.operands) - len(self.results), 0)
        return len(self.operands)

    def verify_(self) -> None:
        super().verify_()
        require_aliases_fit(self, self.output_operand_aliases or ())
        if (config := self.backend_config) is not None:
            is_typed = self.api_version == TYPED_FFI
            template = "expects a {} for the backend_config of api_version {}, but got {}"
            fits = isinstance(config, DictionaryAttr if is_typed else StringAttr | BytesAttr)
            wanted = "dictionary" if is_typed else "string"
            require(fits, template, wanted, self.api_version, config)
        taken, given, results = self.operand_layouts, self.result_layouts, self.result_types
        fits = (taken is None) == (given is None)
        require(fits, "expects layouts for both its operands and its results, or for neither")
        if taken is not None and given is not None:
            if len(results) == 1 and isinstance(results[0], TupleType):
                results = results[0].types.data
            require_layouts_fit(self.operand_types, taken, "operand")
            require_layouts_fit(results, given, "result")

    def lay_out_for_lapack(self) -> None:
        rank = max(map(rank_of, self.operands))
        for key, values in ("operand_layouts", self.operands), ("result_layouts", self.results):
            self.properties[key] = LAYOUTS.encode(lapack_layouts(values, rank))

    def infer(self) -> Types:
        if result_types := _RESULT_TYPES.get(self.call_target_name):
            return result_types(self)
        if shapes := self.operands[self.data_count :]:
            return list(map(with_dims, self.results, map(dims_given_by, shapes)))
        raise NotKnown("only @{} knows the types of its results", self.call_target_name)

    def verify_callees(self, functions: dict[str, FuncOp]) -> None:
        for name in self.called_computations:
            template = "refers to @{}, which is not a function of the module"
            require_runnable(name in functions, template, name)


KEPT = "xhlo.kept"
"""On a composite that a rule made. It has no effects, and stays until `xhlo-decompose`."""


@define("mhlo.composite", syntax=Form(" $name_", Keywords()), only_tensors=False, folds=False)
class CompositeOp(MhloOp):
    """A call of `decomposition`, so like any call it may have effects."""

    inputs = var_operand_def()
    outputs = var_result_def()
    name_ = prop(QUOTED)
    composite_attributes = optional(attribute(DictionaryAttr, "a dictionary"))
    decomposition = prop(SYMBOL)
    version = prop(INT32, 0)

    @property
    def HAS_EFFECTS(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        return KEPT not in self.attributes

    @property
    def inlined_callee(self) -> str | None:
        return None if KEPT in self.attributes else self.decomposition

    def infer(self) -> Types:
        is_name = re.fullmatch(r"[A-Za-z][\w$]*(\.[\w$]+)+", self.name_, re.ASCII)
        require(is_name, "name '{}' must start with a namespace, and be that of an op", self.name_)
        raise NotKnown("@{} gives the types of the results", self.decomposition)

    def verify_callees(self, functions: dict[str, FuncOp]) -> None:
        signature = callee_named(self.decomposition, functions).function_type
        require_compatible(signature.inputs.data, self.operand_types, "operand types")
        require_compatible(signature.outputs.data, self.result_types, "result types")
