"""Carries shapes forward through ops, regions, loops and calls, folding sizes on the way.

A loop is first assumed to keep the shapes that it starts with, and is tried again with less
assumed if its body changes them. A called function is copied for each set of argument types.
"""

from collections.abc import Callable, Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import Block, Operation, OpResult, SSAValue
from xdsl.utils.exceptions import VerifyException

from ....dialects import mhlo, tf
from ....dialects.core.base import TensorOp
from ....dialects.core.dense import Dense
from ....dialects.core.errors import op_error
from ....dialects.core.functions import has_unknown_sizes
from ....dialects.core.limits import MAX_NESTING
from ....dialects.core.ops import blocks_of, returned_by, symbols_used_by
from ....dialects.core.tensors import is_static, with_dims
from ....dialects.core.values import dense_of, is_dead
from ...framework.casts import CAST, cast_operands, replace_op
from ...framework.driving.driver import Driver
from ...framework.driving.session import Session
from ...framework.rules import Rewrite, Rule
from ..calls.reachability import is_root
from .copies import Functions, callees_of, set_callees
from .partial import fold_known_part_of_shape, fold_small_constants, holds_sizes, requested_dims
from .retyping import (
    Types,
    before_widening,
    change_types,
    joined,
    narrow,
    narrowed,
    refine_cast,
    types_of,
)

_FORWARDING = "shape.assuming", "tf_executor.graph", "tf_executor.island"
_MAX_NESTED_RETRIES = 4


class ShapeInference:
    def __init__(self, module: ModuleOp, rules: Sequence[Rule], session: Session) -> None:
        """The rules fold what becomes known on the way."""
        self._module, self._functions = module, Functions(module)
        self._folder = Driver(rules, session)
        self._size_folder = Driver([fold_known_part_of_shape, fold_small_constants], session)
        self._seeks_sizes = False  # Whether the function at hand has unknown sizes.
        self._maybe_dead: list[SSAValue] = []
        self._open: list[str] = []  # The functions being refined, outermost first.
        self._depth = 0
        self._retries = 0  # How many loops around the op at hand are not on their first try.

    def run(self, keep_signatures: bool) -> None:
        called = set(symbols_used_by(self._module))
        callees = {f for name, f in self._functions.by_name.items() if name in called}
        reached = [op for op in self._module.ops if is_root(op) or op not in callees]
        seen = set(reached)
        for op in reached:
            if (
                isinstance(op, FuncOp)
                and (name := op.sym_name.data) not in self._functions.originals
            ):
                self._function(op, name, keep_signature=keep_signatures or name in called)
            for name in symbols_used_by(op) if called else ():
                if (callee := self._functions.by_name.get(name)) and callee not in seen:
                    seen.add(callee)
                    reached.append(callee)
        self._functions.drop_unused(seen)

    # Functions

    def _function(self, function: FuncOp, name: str, *, keep_signature: bool) -> None:
        if not function.body.blocks:
            return
        outer, self._seeks_sizes = self._seeks_sizes, has_unknown_sizes(function)
        self._open.append(name)
        self._block(function.body.block)
        self._open.pop()
        self._seeks_sizes = outer
        if isinstance(end := function.body.block.last_op, ReturnOp):
            self._maybe_dead += end.operands
            if not keep_signature:
                end.operands = list(map(before_widening, end.operands))
                function.update_function_type()
            cast_operands(end, function.function_type.outputs.data)
        if not self._open:
            self._erase_leftovers()

    def _specialized(self, name: str, types: Types, constants: Sequence[Dense | None]) -> FuncOp:
        """The function, or a copy of it that is refined for these arguments."""
        function, origin = self._functions.by_name[name], self._functions.origin_of(name)
        types = narrowed(function.function_type.inputs.data, types)
        if (copy := self._functions.copies.get((name, *types, *constants))) is not None:
            return copy
        at_limit = self._depth >= MAX_NESTING or not self._functions.may_copy(name)
        if at_limit or origin in self._open or not has_unknown_sizes(function):
            return function
        copy = self._functions.make_copy(name, types, constants)
        self._function(copy, origin, keep_signature=False)
        return copy

    def _call(self, op: CallOp | tf.FunctionalOp) -> None:
        arguments = list(map(before_widening, op.arguments))
        constants = [dense_of(x) if holds_sizes(x) else None for x in arguments]
        callees = [
            self._specialized(name, types_of(arguments), constants) for name in callees_of(op)
        ]
        set_callees(op, [callee.sym_name.data for callee in callees])
        returned = joined([callee.function_type.outputs.data for callee in callees])
        if isinstance(op, CallOp):
            self._maybe_dead += op.operands
            op.operands = arguments
            cast_operands(op, callees[0].function_type.inputs.data)
            change_types(op.results, returned)
        else:
            narrow(op.results, returned)

    def _functional_loop(self, op: tf.WhileLike) -> None:
        original = self._functions.by_name[op.body]
        constants: list[Dense | None] = [None] * len(op.operands)
        body = original

        def one_iteration(types: Types) -> Types:
            nonlocal body
            body = self._specialized(op.body, types, constants)
            return body.function_type.outputs.data

        carried = self._fixed_point(op, original.function_type.inputs.data, one_iteration)
        cond = self._specialized(op.cond, carried, constants)
        op.set_callees([cond.sym_name.data, body.sym_name.data])
        narrow(op.results, carried)

    # Regions

    def _fixed_point(
        self, op: Operation, declared: Types, one_iteration: Callable[[Types], Types]
    ) -> Types:
        """The narrowest types that hold on every iteration of a loop."""
        carried, outer = narrowed(declared, op.operand_types), self._retries
        if outer >= _MAX_NESTED_RETRIES:  # Retries multiply as loops nest.
            carried = list(declared)
        while carried != (wider := narrowed(declared, joined([carried, one_iteration(carried)]))):
            carried, self._retries = wider, outer + 1
        self._retries = outer
        return carried

    def _loop(self, op: mhlo.WhileOp | tf.WhileRegionOp) -> None:
        declared = op.body.block.arg_types
        untouched = None if all(map(is_static, declared)) else op.body.clone()
        tried = False

        def one_iteration(types: Types) -> Types:
            nonlocal tried
            if tried and untouched is not None:
                op.body.detach_block(stale := op.body.block)
                stale.drop_all_references()
                untouched.clone_into(op.body)
            tried = True
            change_types(op.body.block.args, types)
            self._block(op.body.block)
            return types_of(returned_by(op.body))

        carried = self._fixed_point(op, declared, one_iteration)
        if untouched is not None:
            untouched.drop_all_references()
        narrow(op.cond.block.args, carried)
        self._block(op.cond.block)
        narrow(op.results, carried)
        if isinstance(op, mhlo.WhileOp) and (end := op.body.block.last_op):
            cast_operands(op, carried)
            cast_operands(end, carried)

    def _branches(self, op: Operation) -> None:
        for region in op.regions:
            self._block(region.block)
        narrow(op.results, joined([types_of(returned_by(region)) for region in op.regions]))
        for region in op.regions if isinstance(op, mhlo.BranchOp) else ():
            assert region.block.last_op is not None
            cast_operands(region.block.last_op, op.result_types)

    def _block(self, block: Block) -> None:
        self._depth += 1
        if in_order := getattr(block.parent_op(), "in_order", None):  # A graph.
            for node in in_order():
                self._op(node)
        else:
            op = block.first_op
            while op is not None:
                following = op.next_op
                op = next((new for new in self._op(op) or () if new.parent), following)
        self._depth -= 1

    # Ops

    def _op(self, op: Operation) -> Sequence[Operation] | None:
        """Refine the op's results. If it is replaced, give the new ops, which may know more."""
        try:
            # A branch that is never taken need not make sense for these shapes.
            has_branches = op.regions or isinstance(op, tf.BranchLike)
            if has_branches and (new_ops := self._fold(op)) is not None:
                return new_ops
            self._refine(op)
        except VerifyException as failure:
            raise op_error(op, str(failure)) from None
        return self._fold(op)

    def _fold(self, op: Operation) -> Sequence[Operation] | None:
        done = self._folder.rewrite(op) or (self._seeks_sizes and self._size_folder.rewrite(op))
        return done.new_ops if isinstance(done, Rewrite) else None

    def _refine(self, op: Operation) -> None:
        if isinstance(op, mhlo.WhileOp | tf.WhileRegionOp):
            self._loop(op)
        elif isinstance(op, mhlo.BranchOp | tf.BranchRegionLike) or op.name in _FORWARDING:
            self._branches(op)
        elif isinstance(op, tf.WhileLike):
            self._functional_loop(op)
        elif isinstance(op, CallOp | tf.FunctionalOp):
            self._call(op)
        elif op.name == CAST:
            refine_cast(op)
        else:
            for block in blocks_of(op):
                self._block(block)
            if isinstance(op, TensorOp) and self._seeks_sizes:
                change_types(op.results, op.inferred_types())
                if (dims := requested_dims(op)) is not None:
                    narrow(op.results, [with_dims(op.results[0], dims)])

    def _erase_leftovers(self) -> None:
        """Erase the ops that only folded ops used."""
        while self._maybe_dead:
            value = self._maybe_dead.pop()
            if isinstance(value, OpResult) and value.op.parent is not None and is_dead(value.op):
                self._maybe_dead += value.op.operands
                replace_op(value.op, [])
