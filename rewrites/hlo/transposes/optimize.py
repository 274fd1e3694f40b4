"""Choose the axis order of every value, so that transposes move the fewest elements."""

from collections.abc import Iterator

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation

from ....dialects import mhlo
from ....dialects.core.errors import counted
from ....dialects.core.functions import functions_of
from ....dialects.core.ops import blocks_of
from ...framework.driving.session import Session
from ..simplify import cse
from .problem import Problem
from .rebuild import rebuild
from .report import reasons
from .search import improve
from .views import transposes_among


def optimize_transposes(module: ModuleOp, session: Session, *, report: bool = False) -> None:
    functions = functions_of(module)
    before = {name: _describe_cost(f) for name, f in functions.items() if report}
    changed = [_optimize(block) for function in functions.values() for block in _blocks(function)]
    if any(changed):
        cse.merge_twins(module)  # Ops that differed only in their axis order are now twins.
    for name, cost in before.items():
        print(f"@{name}: {cost} before, {_describe_cost(functions[name])} after", file=session.log)
        for block in _blocks(functions[name]):
            for reason in reasons(Problem(block)):
                print(f"  {reason}", file=session.log)


def _blocks(function: FuncOp) -> Iterator[Block]:
    """Inner blocks come first, since rebuilding an op copies its regions."""
    holders = [op for op in function.walk(region_first=True) if op.regions]
    for op in holders:
        if isinstance(op, FuncOp | mhlo.MhloOp):
            yield from blocks_of(op)


def _optimize(block: Block) -> bool:
    sizes = transposes_among(block.ops)
    if not sizes and not any(map(_has_channels_first, block.ops)):
        return False
    problem = Problem(block)
    old = sum(sizes), problem.penalty, len(sizes)
    improve(problem)
    is_better = (problem.moved, problem.penalty, problem.transposes) < old
    return is_better and rebuild(problem, allowance=max(0, old[1] - problem.penalty))


def _has_channels_first(op: Operation) -> bool:
    if not isinstance(op, mhlo.ConvolutionOp):
        return False
    lhs, _, result = op.dimension_numbers.orders
    return min(lhs[1], result[1]) < len(lhs) - 1


def _describe_cost(function: FuncOp) -> str:
    sizes = transposes_among(function.walk())
    return f"{counted(len(sizes), 'transpose')} moving {sum(sizes)} elements"
