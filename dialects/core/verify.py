"""Verification of whole programs, with errors that point at the op."""

from typing import Protocol, runtime_checkable

from xdsl.dialects.builtin import FunctionType, ModuleOp, StringAttr, SymbolRefAttr, UnregisteredOp
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.traits import IsolatedFromAbove, IsTerminator, NoTerminator
from xdsl.utils.exceptions import DiagnosticException

from .errors import Error, op_error, position_of
from .functions import functions_of
from .limits import MAX_NESTING, TOO_DEEP, excess_of
from .tensors import reject, require
from .upstream import is_upstream, verify_upstream

_VISIBILITIES = None, *map(StringAttr, ("public", "private", "nested"))


@runtime_checkable
class UsesFunctions(Protocol):
    """An op that must agree with the functions that it names."""

    def verify_callees(self, functions: dict[str, FuncOp]) -> None: ...


def verify(root: Operation) -> None:
    """Raise `Error` unless the op and all inside it are valid."""
    _Verifier(depth=-isinstance(root, ModuleOp)).visit(root, set())


def verify_op(op: Operation) -> None:
    """Check one op, but not the ops inside it nor its place in the program."""
    try:
        _run_verifier(op)
    except DiagnosticException as failure:
        raise op_error(op, _one_line(failure)) from None


def _run_verifier(op: Operation) -> None:
    if is_upstream(type(op)):
        verify_upstream(op)
        return
    try:
        op.verify_()
    except Error as error:  # An element type does not know where it was written.
        error.position = error.position or position_of(op)
        raise


def _verify_header(function: FuncOp) -> None:
    for key, kind in ("sym_name", StringAttr), ("function_type", FunctionType):
        if not isinstance(function.properties.get(key), kind):
            raise op_error(function, f"requires attribute '{key}'")
    if (visibility := function.properties.get("sym_visibility")) not in _VISIBILITIES:
        raise op_error(function, f"must be public, private or nested, not {visibility}")


def _one_line(failure: Exception) -> str:
    return " ".join(str(failure).split())


class _Verifier:
    def __init__(self, depth: int) -> None:
        self.functions: dict[str, FuncOp] = {}
        self._depth = depth
        self._checked_types: set[int] = set()

    def visit(self, op: Operation, visible: set[SSAValue]) -> None:
        for position, operand in enumerate(op.operands):
            if operand not in visible:
                raise op_error(op, f"uses operand #{position} where it is not defined")
        for result in op.results:  # Inference and rewrites can pass limits that the text kept to.
            if id(result.type) not in self._checked_types:
                self._checked_types.add(id(result.type))
                if excess := excess_of(getattr(result.type, "get_shape", tuple)()):
                    raise op_error(op, f"would give {result.type}, but {excess}")
        outer_functions = self.functions
        if isinstance(op, ModuleOp):
            self._enter(op)
        if op.regions and op.has_trait(IsolatedFromAbove, value_if_unregistered=False):
            visible = set()
        if getattr(op, "IS_GRAPH", False):  # First: following a value around a cycle never ends.
            verify_op(op)
            for node in op.regions[0].ops:
                verify_op(node)
        if op.regions and op.name.startswith("loop."):  # First: the ops inside read its axes.
            verify_op(op)
        for region in op.regions:
            if len(region.blocks) > 1:
                raise op_error(op, "has a region of several blocks; branches are not supported")
            for block in region.blocks:
                self._visit_block(op, block, visible)
        try:
            self._check(op)
        except DiagnosticException as failure:
            raise op_error(op, _one_line(failure)) from None
        self.functions = outer_functions

    def _enter(self, module: ModuleOp) -> None:
        if [len(region.blocks) for region in module.regions] != [1]:
            raise op_error(module, "expects one region of one block")
        if module.operands or module.results or module.body.block.args:
            raise op_error(module, "expects no operands, results or block arguments")
        names: set[object] = set()
        for op in module.ops:
            if isinstance(op, FuncOp):
                _verify_header(op)
            if (name := op.get_attr_or_prop("sym_name")) in names:
                raise Error(f"redefinition of symbol {name}", op)
            names |= {name} - {None}
        self.functions = functions_of(module)

    def _visit_block(self, owner: Operation, block: Block, visible: set[SSAValue]) -> None:
        defined: list[SSAValue] = list(block.args)
        if getattr(owner, "IS_GRAPH", False):  # Its ops may come in any order.
            defined += [result for op in block.ops for result in op.results]
        visible.update(defined)
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise Error(TOO_DEEP, owner)
        for op in block.ops:
            self.visit(op, visible)
            defined += op.results
            visible.update(op.results)
        self._depth -= 1
        visible.difference_update(defined)
        last = block.last_op
        if not owner.has_trait(NoTerminator) and (last is None or not last.has_trait(IsTerminator)):
            raise op_error(owner, "has a block that does not end in a terminator")

    def _check(self, op: Operation) -> None:
        if isinstance(op, CallOp):  # xDSL's verifier searches the module for each call.
            require(isinstance(op.properties.get("callee"), SymbolRefAttr), "requires a callee")
            callee = callee_named(op.callee.string_value(), self.functions)
            for ours, theirs, what in (
                (op.operand_types, callee.function_type.inputs.data, "operand"),
                (op.result_types, callee.function_type.outputs.data, "result"),
            ):
                require(ours == theirs, "expects {} types {}, but has {}", what, theirs, ours)
            return
        if isinstance(op, ReturnOp) and isinstance(function := op.parent_op(), FuncOp):
            expected, actual = function.function_type.outputs.data, op.operand_types
            require(expected == actual, "expects to return {}, but got {}", expected, actual)
        if not (isinstance(op, UnregisteredOp | ModuleOp) or getattr(op, "IS_GRAPH", False)):
            _run_verifier(op)
        if hasattr(op, "verify_callees") and isinstance(op, UsesFunctions):
            op.verify_callees(self.functions)


def callee_named(name: str, functions: dict[str, FuncOp]) -> FuncOp:
    if name not in functions:
        reject("refers to @{}, which is not a function of the module", name)
    return functions[name]
