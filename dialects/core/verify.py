"""Verification of whole programs, with errors that point at the op."""

from collections.abc import Callable, Hashable
from typing import Any

from xdsl.dialects.builtin import (
    ArrayAttr,
    FunctionType,
    ModuleOp,
    StringAttr,
    SymbolRefAttr,
    UnregisteredOp,
)
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.traits import IsolatedFromAbove, IsTerminator, NoTerminator
from xdsl.utils.exceptions import DiagnosticException

from .base import BufferOp, Elementwise, TensorOp
from .elements import Kind
from .errors import Error, one_line, op_error
from .functions import functions_of
from .limits import MAX_NESTING, TOO_DEEP, excess_of
from .ops import is_graph, is_terminator
from .positions import position_of
from .tensors import Unrunnable, element_kind, is_tensor, reject, require
from .unknown_ops import set_aside
from .upstream import is_upstream, verify_upstream

_VISIBILITIES = None, *map(StringAttr, ("public", "private", "nested"))


def verify(root: Operation, *, as_upstream: bool = False) -> None:
    """Raise `Error` unless the op and all inside it are valid.

    An op that names functions checks them in a method `verify_callees(functions)`. With
    `as_upstream`, an op that is only `Unrunnable` is set aside instead.
    """
    depth = -1 if isinstance(root, ModuleOp) else 0  # The module around a program is no level.
    verifier = _Verifier(depth, as_upstream=as_upstream)
    verifier.visit(root, set())
    for op, fault in verifier.unrunnable:
        set_aside(op, fault)


def verify_op(op: Operation) -> None:
    """Check one op, but not the ops inside it nor its place in the program."""
    _blame(op, _check_alone)


def callee_named(name: str, functions: dict[str, FuncOp]) -> FuncOp:
    if name not in functions:
        reject("refers to @{}, which is not a function of the module", name)
    return functions[name]


def _blame(op: Operation, check: Callable[[Operation], None]) -> None:
    try:
        check(op)
    except DiagnosticException as failure:
        raise op_error(op, one_line(failure)) from None
    except Error as error:  # An element type does not know where it was written.
        error.position = error.position or position_of(op)
        raise


def _check_alone(op: Operation) -> None:
    if is_upstream(type(op)):
        verify_upstream(op)
    else:
        op.verify_()


def _check_header(function: Operation) -> None:
    """What other ops read from a function, perhaps before it has been visited."""
    properties = function.properties
    require(isinstance(properties.get("sym_name"), StringAttr), "requires attribute 'sym_name'")
    if not isinstance(type := properties.get("function_type"), FunctionType):
        reject("requires attribute 'function_type'")
    visibility = properties.get("sym_visibility")
    require(visibility in _VISIBILITIES, "must be public, private or nested, not {}", visibility)
    for key, types in ("arg_attrs", type.inputs), ("res_attrs", type.outputs):
        if isinstance(attrs := properties.get(key), ArrayAttr):
            fits = len(attrs) == len(types)
            require(fits, "expects {} {}, but has {}", len(types), key, len(attrs))


def _check_attributes(owner: Operation) -> None:
    """Those of a module or of a function's arguments that have a `verify_on(owner, position)`."""
    arguments: Any = owner.properties.get("arg_attrs") or ()
    placed = [(None, owner.attributes), *((i, x.data) for i, x in enumerate(arguments))]
    for position, attributes in placed:
        for attr in attributes.values():
            for part in attr.data if isinstance(attr, ArrayAttr) else [attr]:
                if verify_on := getattr(part, "verify_on", None):
                    verify_on(owner, position)


def _check_call(call: CallOp, functions: dict[str, FuncOp]) -> None:
    """In place of xDSL's verifier, which searches the module for each call."""
    require(isinstance(call.properties.get("callee"), SymbolRefAttr), "requires a callee")
    signature = callee_named(call.callee.string_value(), functions).function_type
    for ours, theirs, what in (
        (call.operand_types, signature.inputs.data, "operand"),
        (call.result_types, signature.outputs.data, "result"),
    ):
        require(ours == theirs, "expects {} types {}, but has {}", what, theirs, ours)


def _is_terminator_of(owner: Operation, op: Operation | None) -> bool:
    """Engines skip a block's last op, so an unknown one may end only what is itself unknown."""
    unknown = isinstance(owner, UnregisteredOp)
    return op is not None and op.has_trait(IsTerminator, value_if_unregistered=unknown)


def _form_of(op: Operation) -> Hashable:
    """The same for ops that are sure to be valid alike, of which a model has many."""
    if not isinstance(op, TensorOp) or op.regions or op.attributes or not op.results:
        return None
    on_floats = (is_tensor(x) and element_kind(x) is Kind.FLOAT for x in op.operands)
    if not isinstance(op, Elementwise) and (op.READS_FLOATS or not all(on_floats)):
        return None
    types = [id(x.type) for x in (*op.operands, *op.results)]
    return type(op), len(op.results), *op.properties, *map(id, op.properties.values()), *types


class _Verifier:
    def __init__(self, depth: int, *, as_upstream: bool) -> None:
        self.unrunnable: list[tuple[TensorOp, str]] = []
        self._as_upstream = as_upstream
        self._functions: dict[str, FuncOp] = {}
        self._depth = depth
        self._checked_types: set[int] = set()
        self._passed: set[Hashable] = set()

    def visit(self, op: Operation, visible: set[SSAValue]) -> None:
        for position, operand in enumerate(op.operands):
            if operand not in visible:
                raise op_error(op, f"uses operand #{position} where it is not defined")
        for result in op.results:
            if id(result.type) not in self._checked_types:
                self._check_limits(op, result.type)
        outer_functions = self._functions
        if isinstance(op, ModuleOp):
            self._enter(op)
        if op.regions:
            self._visit_regions(op, visible)
        _blame(op, self._check)
        self._functions = outer_functions

    def _check_limits(self, op: Operation, type: Attribute) -> None:
        """Inference and rewrites can pass limits that the text kept to."""
        self._checked_types.add(id(type))
        if excess := excess_of(type):
            raise op_error(op, f"would give {type}, but {excess}")

    def _enter(self, module: ModuleOp) -> None:
        if [len(region.blocks) for region in module.regions] != [1]:
            raise op_error(module, "expects one region of one block")
        if module.operands or module.results or module.body.block.args:
            raise op_error(module, "expects no operands, results or block arguments")
        if not isinstance(module.parent_op(), ModuleOp | None):
            raise op_error(module, "can be nested only in a module")
        names: set[Attribute] = set()
        for op in module.ops:
            if isinstance(op, FuncOp):
                _blame(op, _check_header)
            if (name := op.get_attr_or_prop("sym_name")) is not None:
                if name in names:
                    raise Error(f"redefinition of symbol {name}", op)
                names.add(name)
        self._functions = functions_of(module)

    def _visit_regions(self, op: Operation, visible: set[SSAValue]) -> None:
        if op.has_trait(IsolatedFromAbove, value_if_unregistered=False):
            visible = set()
        if is_graph(op):  # First: following a value around a cycle never ends.
            verify_op(op)
            for node in op.regions[0].ops:
                verify_op(node)
        elif isinstance(op, BufferOp):  # First: the ops inside read its axes.
            verify_op(op)
        elif isinstance(op, FuncOp):  # First: its terminator reads its type.
            _blame(op, _check_header)
        for region in op.regions:
            if len(region.blocks) > 1:
                raise op_error(op, "has a region of several blocks; branches are not supported")
            for block in region.blocks:
                self._visit_block(op, block, visible)

    def _visit_block(self, owner: Operation, block: Block, visible: set[SSAValue]) -> None:
        defined: list[SSAValue] = list(block.args)
        if is_graph(owner):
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
        if not (owner.has_trait(NoTerminator) or _is_terminator_of(owner, block.last_op)):
            raise op_error(owner, "has a block that does not end in a terminator")

    def _check(self, op: Operation) -> None:
        if (form := _form_of(op)) in self._passed:
            return
        if isinstance(op, CallOp):
            _check_call(op, self._functions)
            return
        if is_terminator(op) and isinstance(function := op.parent_op(), FuncOp):
            expected, actual = function.function_type.outputs.data, op.operand_types
            require(expected == actual, "expects to return {}, but got {}", expected, actual)
        if self._as_upstream and isinstance(op, FuncOp | ModuleOp):
            _check_attributes(op)
        try:
            if not (isinstance(op, UnregisteredOp | ModuleOp) or is_graph(op)):
                _check_alone(op)
            if verify_callees := getattr(op, "verify_callees", None):
                verify_callees(self._functions)
            if form:
                self._passed.add(form)
        except Unrunnable as fault:
            if not (self._as_upstream and isinstance(op, TensorOp)):
                raise
            self.unrunnable.append((op, one_line(fault)))
