"""Carries shapes forward through ops, regions, loops and calls, folding sizes on the way.

A loop is first assumed to keep the shapes that it starts with, and is tried again with less
assumed if its body changes them. A called function is copied for each set of argument types.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from xdsl.dialects.builtin import FunctionType, ModuleOp, StringAttr, SymbolRefAttr
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue
from xdsl.utils.exceptions import VerifyException

from ...dialects import mhlo, tf
from ...dialects.base import TensorOp
from ...dialects.dense import Dense
from ...dialects.errors import op_error
from ...dialects.functions import functions_of, has_unknown_sizes, symbols_used_by
from ...dialects.limits import MAX_NESTING
from ...dialects.tensors import is_static, is_tensor, join, meet, require, with_dims
from ...dialects.values import dense_of, is_dead, returned_by
from ..canonicalize.folding import fold_shape_arithmetic
from ..casts import CAST, cast_operands, change_type, replace_op, takes_any_compatible_type
from ..driver import Driver
from ..library import rules_in
from ..passes.symbol_dce import is_root
from ..session import Session
from .partial import fold_known_part_of_shape, fold_small_constants, holds_sizes, requested_dims

_TOPICS = "control_flow", "dynamic_operands", "shape_ops", "sizes", "tf_control_flow", "tf_sizes"
_FORWARDING = "shape.assuming", "tf_executor.graph", "tf_executor.island"
_MAX_COPIES = 64
_MAX_NESTED_RETRIES = 4

_Types = Sequence[Attribute]


def infer_shapes(module: ModuleOp, session: Session, *, keep_signatures: bool = False) -> None:
    _Inference(module, session).run(keep_signatures)


def _narrowed(declared: _Types, known: _Types) -> list[Attribute]:
    pairs = list(zip(declared, known, strict=True))
    for expected, actual in pairs:
        require(meet(expected, actual), "expects {}, but gets {}", expected, actual)
    return [meet(*pair) or pair[0] for pair in pairs]


def _joined(alternatives: Sequence[_Types]) -> _Types:
    types = alternatives[0]
    for other in alternatives[1:]:
        types = list(map(join, types, other))
    return types


def _types(values: Sequence[SSAValue]) -> list[Attribute]:
    return [value.type for value in values]


def _change_types(values: Sequence[SSAValue], types: _Types) -> None:
    for value, type in zip(values, types, strict=False):
        change_type(value, type)


def _narrow(values: Sequence[SSAValue], known: _Types) -> None:
    _change_types(values, _narrowed(_types(values[: len(known)]), known[: len(values)]))


class _Inference:
    def __init__(self, module: ModuleOp, session: Session) -> None:
        self._module, self._functions = module, functions_of(module)
        rules = [*rules_in(*(f"canonicalize.{t}" for t in _TOPICS)), fold_shape_arithmetic]
        self._folder = Driver(rules, session)
        self._size_folder = Driver([fold_known_part_of_shape, fold_small_constants], session)
        self._seeks_sizes = False
        self._maybe_dead: list[SSAValue] = []
        self._copies: dict[tuple[object, ...], FuncOp] = {}
        self._originals: dict[str, str] = {}
        self._copy_counts = Counter[str]()
        self._open: list[str] = []
        self._depth = self._retries = 0

    def run(self, keep_signatures: bool) -> None:
        called = set(symbols_used_by(self._module))
        reached = [
            op
            for op in self._module.ops
            if is_root(op) or op.sym_name.data not in called  # pyright: ignore[reportAttributeAccessIssue]
        ]
        seen = set(reached)
        for op in reached:
            if isinstance(op, FuncOp) and (name := op.sym_name.data) not in self._originals:
                self._function(op, name, keep_signature=keep_signatures or name in called)
            for name in symbols_used_by(op) if called else ():
                if (callee := self._functions.get(name)) and callee not in seen:
                    seen.add(callee)
                    reached.append(callee)
        self._drop_unused_functions(seen)

    def _drop_unused_functions(self, used: set[Operation]) -> None:
        """A copy takes the name of an original that is no longer called."""
        free = {name for name, function in self._functions.items() if function not in used}
        renamed: dict[str, str] = {}
        for name, function in self._functions.items():
            if function not in used:
                replace_op(function, [])
            elif (original := self._originals.get(name)) in free:
                free.remove(original)
                renamed[name], function.sym_name = original, StringAttr(original)
        for op in self._module.walk() if renamed else ():
            if isinstance(op, CallOp | tf.FunctionalOp):
                _set_callees(op, [renamed.get(name, name) for name in _callees(op)])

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
                end.operands = list(map(_before_widening, end.operands))
                function.update_function_type()
            cast_operands(end, function.function_type.outputs.data)
        if not self._open:
            self._erase_leftovers()

    def _specialized(self, name: str, types: _Types, constants: Sequence[Dense | None]) -> FuncOp:
        """The function, or a copy of it that is refined for these arguments."""
        function = self._functions[name]
        origin = self._originals.get(name, name)
        types = _narrowed(function.function_type.inputs.data, types)
        if (key := (name, *types, *constants)) in self._copies:
            return self._copies[key]
        at_limit = self._depth >= MAX_NESTING or self._copy_counts[origin] >= _MAX_COPIES
        if at_limit or origin in self._open or not has_unknown_sizes(function):
            return function
        self._copy_counts[origin] += 1
        copy, fresh = function.clone(), f"{origin}_{self._copy_counts[origin]}"
        while fresh in self._functions:
            fresh += "_"
        copy.sym_name, copy.sym_visibility = StringAttr(fresh), StringAttr("private")
        copy.attributes.pop("tf.entry_function", None)
        self._module.body.block.insert_op_after(copy, function)
        self._functions[fresh] = self._copies[key] = copy
        self._originals[fresh] = origin
        if copy.body.blocks:
            set_argument_types(copy, types)
            for argument, value in zip(copy.args, constants, strict=True):
                if value is not None and argument.first_use is not None:
                    bind_argument(argument, value)
        self._function(copy, origin, keep_signature=False)
        return copy

    def _call(self, op: CallOp | tf.FunctionalOp) -> None:
        arguments = list(map(_before_widening, op.arguments))
        constants = [dense_of(x) if holds_sizes(x) else None for x in arguments]
        callees = [self._specialized(name, _types(arguments), constants) for name in _callees(op)]
        _set_callees(op, [callee.sym_name.data for callee in callees])
        returned = _joined([callee.function_type.outputs.data for callee in callees])
        if isinstance(op, CallOp):
            self._maybe_dead += op.operands
            op.operands = arguments
            cast_operands(op, callees[0].function_type.inputs.data)
            _change_types(op.results, returned)
        else:
            _narrow(op.results, returned)

    def _functional_loop(self, op: tf.WhileLike) -> None:
        original = self._functions[op.body]
        constants: list[Dense | None] = [None] * len(op.operands)
        body = original

        def one_iteration(types: _Types) -> _Types:
            nonlocal body
            body = self._specialized(op.body, types, constants)
            return body.function_type.outputs.data

        carried = self._fixed_point(op, original.function_type.inputs.data, one_iteration)
        cond = self._specialized(op.cond, carried, constants)
        op.set_callees([cond.sym_name.data, body.sym_name.data])
        _narrow(op.results, carried)

    # Regions

    def _fixed_point(
        self, op: Operation, declared: _Types, one_iteration: Callable[[_Types], _Types]
    ) -> _Types:
        """The narrowest types that hold on every iteration of a loop."""
        carried, outer = _narrowed(declared, op.operand_types), self._retries
        if outer >= _MAX_NESTED_RETRIES:  # Retries multiply as loops nest.
            carried = list(declared)
        while carried != (wider := _narrowed(declared, _joined([carried, one_iteration(carried)]))):
            carried, self._retries = wider, outer + 1
        self._retries = outer
        return carried

    def _loop(self, op: mhlo.WhileOp | tf.WhileRegionOp) -> None:
        declared = op.body.block.arg_types
        untouched = None if all(map(is_static, declared)) else op.body.clone()
        tried = False

        def one_iteration(types: _Types) -> _Types:
            nonlocal tried
            if tried and untouched is not None:
                op.body.detach_block(stale := op.body.block)
                stale.drop_all_references()
                untouched.clone_into(op.body)
            tried = True
            _change_types(op.body.block.args, types)
            self._block(op.body.block)
            return _types(returned_by(op.body))

        carried = self._fixed_point(op, declared, one_iteration)
        if untouched is not None:
            untouched.drop_all_references()
        _narrow(op.cond.block.args, carried)
        self._block(op.cond.block)
        _narrow(op.results, carried)
        if isinstance(op, mhlo.WhileOp) and (end := op.body.block.last_op):
            cast_operands(op, carried)
            cast_operands(end, carried)

    def _branches(self, op: Operation) -> None:
        for region in op.regions:
            self._block(region.block)
        _narrow(op.results, _joined([_types(returned_by(region)) for region in op.regions]))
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
                previous, following = op.prev_op, op.next_op
                if self._op(op):  # What replaced it may know more.
                    following = previous.next_op if previous else block.first_op
                op = following
        self._depth -= 1

    # Ops

    def _op(self, op: Operation) -> bool:
        """Refine the op's results, and say whether it was replaced."""
        try:
            # A branch that is never taken need not make sense for these shapes.
            if (op.regions or isinstance(op, tf.BranchLike)) and self._fold(op):
                return True
            self._refine(op)
        except VerifyException as failure:
            raise op_error(op, str(failure)) from None
        return op.parent is not None and self._fold(op)

    def _fold(self, op: Operation) -> bool:
        operands = tuple(op.operands)
        if self._folder.rewrite(op) or (self._seeks_sizes and self._size_folder.rewrite(op)):
            self._maybe_dead += operands
            return True
        return False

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
            _refine_cast(op)
        else:
            for block in (block for region in op.regions for block in region.blocks):
                self._block(block)
            if isinstance(op, TensorOp) and self._seeks_sizes:
                _change_types(op.results, op.inferred_types())
                if (dims := requested_dims(op)) is not None:
                    _narrow(op.results, [with_dims(op.results[0], dims)])

    def _erase_leftovers(self) -> None:
        """Erase the ops that only folded ops used."""
        while self._maybe_dead:
            value = self._maybe_dead.pop()
            if isinstance(value, OpResult) and value.op.parent is not None and is_dead(value.op):
                self._maybe_dead += value.op.operands
                replace_op(value.op, [])


def set_argument_types(function: FuncOp, types: _Types) -> None:
    _change_types(function.args, types)
    function.function_type = FunctionType.from_lists(types, function.function_type.outputs.data)


def bind_argument(argument: SSAValue, value: Dense) -> None:
    """Put a constant in the place of a function's argument, which becomes unused."""
    block = argument.owner
    assert isinstance(block, Block) and block.first_op is not None
    user = next((use.operation for use in argument.uses), block.first_op)
    kind = tf.ConstOp if isinstance(user, tf.TfOp) else mhlo.ConstantOp
    constant = kind.make(value=value, type=argument.type)
    constant.location = user.location
    block.insert_op_before(constant, block.first_op)
    argument.replace_all_uses_with(constant.results[0])


def _callees(op: CallOp | tf.FunctionalOp) -> Sequence[str]:
    return [op.callee.string_value()] if isinstance(op, CallOp) else op.callees


def _set_callees(op: CallOp | tf.FunctionalOp, names: Sequence[str]) -> None:
    if isinstance(op, CallOp):
        op.callee = SymbolRefAttr(names[0])
    else:
        op.set_callees(names)


def _before_widening(value: SSAValue) -> SSAValue:
    while isinstance(value, OpResult) and value.op.name == CAST:
        source = value.op.operands[0]
        if meet(source.type, value.type) != source.type:
            break
        value = source
    return value


def _refine_cast(op: Operation) -> None:
    source, result = op.operands[0], op.results[0]
    type = meet(source.type, result.type)
    require(type and is_tensor(type), "cannot cast {} to {}", source, result)
    if type != source.type:
        change_type(result, type or result.type)
        return
    for use in list(result.uses):
        if result.type == source.type or takes_any_compatible_type(use.operation):
            use.operation.operands[use.index] = source
    if result.first_use is None:
        replace_op(op, [])
