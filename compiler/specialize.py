"""Makes a copy of a program for one set of argument shapes, and of the values that give sizes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from xdsl.dialects.builtin import StringAttr, TupleType
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, BlockArgument, Operation, OpResult, SSAValue

from ..analysis.trip_counts import Loop
from ..dialects import mhlo, tf
from ..dialects.core.dense import dense
from ..dialects.core.elements import Array, Kind
from ..dialects.core.errors import Error
from ..dialects.core.functions import functions_of, is_lowered, module_of
from ..dialects.core.ops import captured_by, returned_by
from ..dialects.core.tensors import (
    Shape,
    dims_if_ranked,
    element_kind,
    element_of,
    is_static,
    is_tensor,
    with_dims,
)
from ..dialects.tf_advice import FREEZE_VARIABLES
from ..dialects.tf_type import is_resource, is_variant
from ..rewrites.hlo.calls.reachability import keep_reachable
from ..rewrites.hlo.shapes.partial import holds_sizes
from ..rewrites.hlo.shapes.retyping import bind_argument, set_argument_types
from ..rewrites.hlo.simplify.loops.unrolling import unroll
from ..rewrites.tf.prepare.quantized_types import store_quantized_types
from ..runtime.memory import require_computable
from .running import run_around, run_passes

_TAKE_FLOAT_BOUNDS = "tf.Range", "tf.LinSpace"
_MAX_UNROLLED_OPS = 10_000
_Conditional = mhlo.BranchOp | tf.BranchRegionLike


def _isolate(entry: FuncOp) -> FuncOp:
    """The entry in a copy of its module, where it is public and all that it needs is private."""
    module = module_of(entry).clone()
    entry = functions_of(module)[entry.sym_name.data]
    keep_reachable(module, [op for op in module.ops if op is entry or not isinstance(op, FuncOp)])
    for op in module.ops:
        if isinstance(op, FuncOp):
            op.sym_visibility = None if op is entry else StringAttr("private")
    return entry


def as_callable(entry: FuncOp) -> FuncOp:
    """An isolated entry that takes only what a caller gives: no variables, and no tuples."""
    entry = _isolate(entry)
    if not all(isinstance(op, FuncOp) for op in module_of(entry).ops):
        entry = run_around(entry, "tf-saved-model-freeze-global-tensors")
    if any(isinstance(type, TupleType) for type in signature_types(entry)):
        entry = run_around(entry, "mhlo-flatten-tuples")
    store_quantized_types(module_of(entry))
    for i, argument in enumerate(entry.args):
        if is_resource(argument):
            message = f"argument {i} of @{entry.sym_name.data} is a variable"
            raise Error(message, entry, [FREEZE_VARIABLES])
    for type in signature_types(entry):
        if (is_tensor(type) or is_static(type)) and element_kind(type) is Kind.OTHER:
            raise Error(f"an entry function takes and returns numbers, not {type}", entry)
    return entry


def signature_types(function: FuncOp) -> tuple[Attribute, ...]:
    return *function.function_type.inputs, *function.function_type.outputs


def specialize(entry: FuncOp, shapes: Sequence[Shape], values: Mapping[int, Array]) -> FuncOp:
    """`values` are constants for some of the arguments, by position."""
    entry = _isolate(entry)
    if is_lowered(entry):
        return entry
    set_argument_types(entry, [with_dims(x, s) for x, s in zip(entry.args, shapes, strict=True)])
    for position, value in values.items():
        bind_argument(entry.args[position], dense(value, element_of(entry.args[position])))
    return run_around(entry, "xhlo-prepare")


def legalize_or_ask(entry: FuncOp) -> list[int]:
    """Legalize a specialised function, and give the small arguments whose values it still needs.

    If no op lacks a value, loops whose shapes change are unrolled. What may still help then is to
    know the way through control flow.
    """
    small = [x for x in entry.args if x.first_use and (holds_sizes(x) or dims_if_ranked(x) == ())]
    if is_lowered(entry):
        return []
    for op in entry.walk():
        require_computable(op)

    def positions(values: Iterable[SSAValue]) -> list[int]:
        sources = _sources(values)
        return [x.index for x in small if x in sources]

    run_passes(module_of(entry), "xhlo-legalize-prepared")
    while not (needed := positions(_size_operands(entry))):
        if not _unroll_loops(entry):
            return positions(x for op in _unsettled(entry) for x in _deciders(op))
        run_passes(module_of(entry), "tf-shape-inference,xhlo-legalize-prepared")
    return needed


def _size_operands(entry: FuncOp) -> Iterator[SSAValue]:
    for op in filter(_is_stuck, entry.body.walk()):
        yield from (x for x in op.operands if holds_sizes(x) or op.name in _TAKE_FLOAT_BOUNDS)


def _unsettled(entry: FuncOp) -> list[Operation]:
    """The loops and conditionals that hold a list, or a tensor whose shape is not known."""

    def is_open(x: SSAValue) -> bool:
        return is_tensor(x) and (is_variant(x) or not is_static(x))

    flow = (op for op in entry.body.walk() if isinstance(op, Loop | _Conditional))
    return [op for op in flow if any(is_open(x) for inner in op.walk() for x in inner.results)]


def _unroll_loops(entry: FuncOp) -> bool:
    """Unroll the outermost that can be, and say whether there were any."""
    room, gone = _MAX_UNROLLED_OPS - len(list(entry.walk())), set[Operation]()
    for loop in _unsettled(entry):
        if isinstance(loop, Loop) and loop not in gone:
            inside = list(loop.walk())
            if (trips := unroll(loop, room // len(inside))) is not None:
                room -= trips * len(inside)
                gone.update(inside)
    return bool(gone)


def _deciders(op: Operation) -> Sequence[SSAValue]:
    """The values that choose a branch, or end a loop."""
    return returned_by(op.cond) if isinstance(op, Loop) else op.operands[:1]


def _is_stuck(op: Operation) -> bool:
    """Whether the op is the first on its path that lacks a legalization or a known shape."""
    if op.regions or not all(is_static(x) for x in op.operands if is_tensor(x)):
        return False
    is_unlegalized = op.name.startswith("tf.")
    return is_unlegalized or any(is_tensor(x) and not is_static(x) for x in op.results)


def _sources(values: Iterable[SSAValue]) -> set[SSAValue]:
    pending, sources = list(values), set[SSAValue]()
    while pending:
        if (value := pending.pop()) in sources or element_kind(value) is Kind.OTHER:
            continue
        sources.add(value)
        if isinstance(value, OpResult):
            pending += filter(is_tensor, captured_by(value.op))
        elif isinstance(value, BlockArgument) and isinstance(loop := value.block.parent_op(), Loop):
            pending += loop.operands[value.index], returned_by(loop.body)[value.index]
    return sources
