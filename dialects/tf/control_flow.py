"""TensorFlow's calls, conditionals and loops: those that name functions, and those with regions."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import i1, i32
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Region, SSAValue
from xdsl.irdl import region_def, traits_def, var_region_def
from xdsl.traits import IsTerminator

from ..core.base import Types, define, member
from ..core.elements import Array
from ..core.operators import result_def, var_operand_def, var_result_def
from ..core.ops import returned_by
from ..core.properties import ANY, BOOL, INT, SYMBOL, list_of, optional, prop
from ..core.tensors import (
    Typed,
    is_tensor,
    require,
    require_compatible,
    tensor_type,
    type_of,
    with_dims,
)
from ..core.verify import callee_named
from .base import TfOp
from .roles import operand

PREDICATE = tensor_type((), i1)


def _require_same_elements(expected: Sequence[Typed], actual: Sequence[Typed], what: str) -> None:
    """What a loop carries may change its shape from one iteration to the next."""
    pairs = zip(expected, map(type_of, actual), strict=False)
    loose = [with_dims(x, None) if is_tensor(x) and is_tensor(y) else x for x, y in pairs]
    require_compatible([*loose, *expected[len(loose) :]], actual, what)


def is_true(x: Array) -> bool:
    """A scalar is true unless it is zero, and any other tensor unless it is empty."""
    return bool(x.size if x.ndim else x)


class _Branching(TfOp):
    is_stateless = optional(BOOL)

    def chosen(self, selector: Array) -> int:
        return 0 if is_true(selector) else 1


def _chosen_case(index: Array, count: int) -> int:
    return index.item() if 0 <= index.item() < count else count - 1


class FunctionalOp(TfOp):
    """An op that runs functions of the module, each on the same arguments."""

    HAS_EFFECTS: ClassVar[bool] = True
    CALLEE_KEYS: ClassVar[tuple[str, ...]] = ()

    output = var_result_def()

    @property
    def callees(self) -> tuple[str, ...]:
        return tuple(getattr(self, key) for key in self.CALLEE_KEYS)

    @property
    def arguments(self) -> Sequence[SSAValue]:
        return self.operands

    def set_callees(self, names: Sequence[str]) -> None:
        self.properties |= dict(zip(self.CALLEE_KEYS, map(SYMBOL.encode, names), strict=True))

    def infer(self) -> Types:
        return self.result_types

    def verify_callees(self, functions: dict[str, FuncOp]) -> None:
        for name in self.callees:
            type = callee_named(name, functions).function_type
            require_compatible(self.arguments, type.inputs.data, f"@{name} to take")
            require_compatible(self.results, type.outputs.data, f"@{name} to return")


class CallLike(FunctionalOp):
    CALLEE_KEYS: ClassVar[tuple[str, ...]] = ("f",)

    args = var_operand_def()
    f = prop(SYMBOL)
    config = optional(ANY)
    config_proto = optional(ANY)
    executor_type = optional(ANY)
    arg_attrs = optional(ANY)
    res_attrs = optional(ANY)
    _disable_call_shape_inference = optional(ANY)

    @property
    def inlined_callee(self) -> str:
        return self.f


LegacyCallOp = member(CallLike, "tf.LegacyCall")
PartitionedCallOp = member(CallLike, "tf.PartitionedCall")
StatefulPartitionedCallOp = member(CallLike, "tf.StatefulPartitionedCall")


class BranchLike(FunctionalOp, _Branching):
    """Runs the one function that its first operand selects."""

    selector = operand()
    input = var_operand_def()

    @property
    def arguments(self) -> Sequence[SSAValue]:
        return self.operands[1:]


class IfLike(BranchLike):
    CALLEE_KEYS: ClassVar[tuple[str, ...]] = ("then_branch", "else_branch")

    then_branch = prop(SYMBOL)
    else_branch = prop(SYMBOL)


IfOp = member(IfLike, "tf.If")
StatelessIfOp = member(IfLike, "tf.StatelessIf")


class _CaseLike(BranchLike):
    branches = prop(list_of(SYMBOL))

    @property
    def callees(self) -> tuple[str, ...]:
        return self.branches

    def chosen(self, selector: Array) -> int:
        return _chosen_case(selector, len(self.branches))

    def set_callees(self, names: Sequence[str]) -> None:
        self.properties["branches"] = list_of(SYMBOL).encode(tuple(names))

    def infer(self) -> Types:
        _require_cases(self.selector, self.branches)
        return self.result_types


def _require_cases(index: SSAValue, branches: Sequence[object]) -> None:
    require_compatible([tensor_type((), i32)], [index], "a branch index of type")
    require(branches, "expects at least one branch")


CaseOp = member(_CaseLike, "tf.Case")
StatelessCaseOp = member(_CaseLike, "tf.StatelessCase")


class _LoopOp(TfOp):
    is_stateless = optional(BOOL)
    parallel_iterations = optional(INT)
    shape_invariant = optional(ANY)


class WhileLike(FunctionalOp, _LoopOp):
    CALLEE_KEYS: ClassVar[tuple[str, ...]] = ("cond", "body")

    input = var_operand_def()
    cond = prop(SYMBOL)
    body = prop(SYMBOL)

    def verify_callees(self, functions: dict[str, FuncOp]) -> None:
        cond, body = (callee_named(name, functions).function_type for name in self.callees)
        _require_same_elements(self.operands, self.results, "results like")
        require_compatible(self.operands, cond.inputs.data, f"@{self.cond} to take")
        require_compatible(self.operands, body.inputs.data, f"@{self.body} to take")
        require_compatible(body.inputs.data, body.outputs.data, f"@{self.body} to return")
        decided = cond.outputs.data
        is_one_tensor = list(map(is_tensor, decided)) == [True]
        require(is_one_tensor, "expects @{} to return one tensor, not {}", self.cond, decided)


WhileOp = member(WhileLike, "tf.While")
StatelessWhileOp = member(WhileLike, "tf.StatelessWhile")


@define("tf.ToBool")
class ToBoolOp(TfOp):
    input = operand()
    result = result_def()

    def infer(self) -> Types:
        return PREDICATE


@define("tf.Yield")
class YieldOp(TfOp):
    values = var_operand_def()
    traits = traits_def(IsTerminator())

    def infer(self) -> Types:
        return []


def _yielded(region: Region, takes: Sequence[Typed], what: str) -> tuple[SSAValue, ...]:
    ends = region.blocks and isinstance(region.block.last_op, YieldOp)
    require(ends, "expects {} to end in tf.Yield", what)
    require_compatible(takes, region.block.args, f"{what} to take")
    return returned_by(region)


class BranchRegionLike(_Branching):
    selector = operand()
    output = var_result_def()
    branches = var_region_def()

    def infer(self) -> Sequence[Attribute]:
        for i, branch in enumerate(self.regions):
            values = _yielded(branch, [], f"branch {i}")
            require_compatible(self.results, values, f"branch {i} to yield")
        return self.result_types


@define("tf.IfRegion")
class IfRegionOp(BranchRegionLike):
    _then_func_name = optional(ANY)
    _else_func_name = optional(ANY)

    def infer(self) -> Sequence[Attribute]:
        require_compatible([PREDICATE], [self.selector], "a condition of type")
        require(len(self.regions) == 2, "expects 2 branches, but has {}", len(self.regions))
        return super().infer()


@define("tf.CaseRegion")
class CaseRegionOp(BranchRegionLike):
    def chosen(self, selector: Array) -> int:
        return _chosen_case(selector, len(self.regions))

    def infer(self) -> Sequence[Attribute]:
        _require_cases(self.selector, self.regions)
        return super().infer()


@define("tf.WhileRegion")
class WhileRegionOp(_LoopOp):
    input = var_operand_def()
    output = var_result_def()
    cond = region_def()
    body = region_def()

    def infer(self) -> Types:
        _require_same_elements(self.operands, self.results, "results like")
        decided = _yielded(self.cond, self.operands, "the condition")
        require_compatible([PREDICATE], decided[:1], "the condition to yield")
        forwards = decided[1:] in ((), tuple(self.cond.block.args))
        require(forwards, "expects the condition to pass on its arguments unchanged, or none")
        carried = _yielded(self.body, self.operands, "the body")
        require_compatible(self.body.block.args, carried, "the body to yield")
        return self.result_types
