"""The search: fewer ops first, then smaller shapes, until no single edit keeps the failure."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from typing import Any, TypeAlias

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation

from ...dialects.core.errors import Error
from ...dialects.core.functions import functions_of
from ...dialects.core.ops import body_of, captured_by, is_terminator, returned_by, symbols_used_by
from ...dialects.core.positions import position_of
from ...dialects.core.tensors import is_static, shape_of, size_of
from ...dialects.core.verify import verify
from ...rewrites.framework.loading import RuleSource, load_rules
from ..api import require_module
from ..pipelines import parse_pipeline
from ..progress import activity
from ..running import run_passes
from . import cuts, resizing
from .failures import Failure, PipelineTest, Test

_TIDYING_PASSES = "symbol-dce", "xhlo-prepare", "inline", "dce"
_NEIGHBOURHOODS = 0, 1, 2, 4, 8
"""How many steps of producers to keep before the op that a failure points at."""

_Edit: TypeAlias = tuple[Callable[..., object], *tuple[Any, ...]]
"""A function and its arguments, which stand for their twins in a copy of the module."""


def count_ops(module: ModuleOp) -> int:
    """Not counting functions and terminators."""
    return sum(not (isinstance(op, ModuleOp | FuncOp) or is_terminator(op)) for op in module.walk())


def _weight_of(module: ModuleOp) -> tuple[int, ...]:
    """Every edit that is kept lowers it, so the search ends."""
    ops = list(module.walk())
    values = [x for op in ops for x in (*op.operands, *op.results) if is_static(x)]
    return (
        len(ops),
        sum(len(op.operands) for op in ops),
        sum(size_of(x) + sum(shape_of(x)) for x in values),  # An empty tensor can shrink too.
        sum(map(cuts.has_data, ops)),
        sum(len(op.attributes) for op in ops),
    )


class Reducer:
    def __init__(self, module: ModuleOp, test: Test) -> None:
        if (failure := test(module)) is None:
            raise Error("there is nothing to reduce: the program does not fail")
        self.module, self.tests_run = module.clone(), 1
        self.failure: Failure = failure
        self._test, self._weight = test, _weight_of(module)

    def run(self) -> ModuleOp:
        weight = None
        while weight != self._weight:
            weight = self._weight
            self._fewer_ops()
            if weight == self._weight:
                for name in self._free_functions():
                    self._each(partial(self._smaller_shapes, name))
                self._each(self._less_detail)
        return self.module

    def _try(self, edit: Callable[..., object], *subjects: Any) -> bool:
        """Make the edit on a copy, and keep that if it is smaller, valid, and fails alike."""
        candidate = self.module.clone()
        twins: dict[object, object] = dict(zip(self.module.walk(), candidate.walk(), strict=True))
        twins.update(zip(self.module.walk_blocks(), candidate.walk_blocks(), strict=True))

        def twin(x: Any) -> Any:
            if isinstance(x, list):
                return list(map(twin, x))
            return twins[x] if isinstance(x, Operation | Block) else x

        try:
            edit(*map(twin, subjects))
            verify(candidate)
        except Exception:  # A pass that tidies may be the very one whose crash is being reduced.
            return False
        if (weight := _weight_of(candidate)) >= self._weight:
            return False
        self.tests_run += 1
        with activity(f"reducing: {self._weight[0]:,} ops are left"):
            failure = self._test(candidate)
        if failure is None or failure != self.failure:
            return False
        self.module, self.failure, self._weight = candidate, failure, weight
        return True

    def _function(self, name: str) -> FuncOp:
        return functions_of(self.module)[name]

    def _body(self, name: str) -> list[Operation]:
        return body_of(self._function(name).body.block)

    def _free_functions(self) -> list[str]:
        """Those that nothing calls, and whose signatures may therefore change."""
        used, functions = set(symbols_used_by(self.module)), functions_of(self.module)
        return [name for name, f in functions.items() if f.body.blocks and name not in used]

    def _fewer_ops(self) -> None:
        self._in_chunks(
            lambda: list(self.module.ops),
            lambda ops: self._try(cuts.drop_functions, self.module, ops),
        )
        for name in self._free_functions():
            self._cut(name)
        self._each(self._structural_edits)
        for name in _TIDYING_PASSES:
            self._try(run_passes, self.module, name)

    def _cut(self, name: str) -> None:
        def cut(ops: list[Operation]) -> bool:
            return self._try(cuts.cut_out, self._function(name), ops)

        # Most failures point at their op, which spares a search through a whole model.
        body, at = self._body(name), self.failure.position
        near = {op for op in body if at and any(position_of(x) == at for x in op.walk())}
        for distance in range(_NEIGHBOURHOODS[-1] + 1 if near else 0):
            if distance in _NEIGHBOURHOODS and cut([op for op in body if op not in near]):
                break
            producers = [x.owner for op in near for x in captured_by(op)]
            near.update(x for x in producers if isinstance(x, Operation))
        self._in_chunks(lambda: self._body(name), cut)

    def _in_chunks(
        self, ops: Callable[[], list[Operation]], remove: Callable[[list[Operation]], bool]
    ) -> None:
        """Delta debugging: remove halves, then quarters, and so on, from the end."""
        size = len(ops())
        while size:
            end = len(ops())
            while end > 0:
                remove(ops()[max(0, end - size) : end])
                end -= size
            size = min(size // 2, len(ops()))

    def _each(self, edits: Callable[[], Iterator[_Edit]]) -> None:
        """Try edits in turn. One that is kept makes a new module, so the rest are listed anew."""
        listed, position = list(edits()), 0
        while position < len(listed):
            if self._try(*listed[position]):
                listed = list(edits())
            else:
                position += 1

    def _structural_edits(self) -> Iterator[_Edit]:
        for function in map(self._function, self._free_functions()):
            for block in (b for op in function.body.ops for b in op.walk_blocks()):
                if block.last_op and is_terminator(block.last_op):
                    yield cuts.hoist, function, block
            for position in reversed(range(len(returned_by(function.body)))):
                yield cuts.drop_result, function, position
        for op in self.module.walk(reverse=True):
            for position, operand in enumerate(op.operands if len(op.results) == 1 else ()):
                if operand.type == op.results[0].type:
                    yield cuts.bypass, op, position

    def _smaller_shapes(self, name: str) -> Iterator[_Edit]:
        function = self._function(name)
        for old in resizing.sizes_in(function):
            for new, in_numbers in product(resizing.smaller_than(old), (False, True)):
                yield resizing.resize_everywhere, function, old, new, in_numbers
        for position, argument in enumerate(function.args):
            for axis, old in enumerate(resizing.dims_of(argument)):
                for new in resizing.smaller_than(old or 0):
                    yield resizing.resize_argument, function, position, axis, new

    def _less_detail(self) -> Iterator[_Edit]:
        for op in self.module.walk():
            if cuts.has_data(op):
                yield cuts.forget_data, op
            for key in op.attributes:  # But not the module's spelling, or an unknown op's name.
                if not key.startswith("xhlo.") and key != "op_name__":
                    yield cuts.drop_attribute, op, key


def reduce(
    module: ModuleOp,
    failing: str | Callable[[ModuleOp], object],
    *,
    rules: RuleSource | Iterable[RuleSource] = (),
    fast_math: bool = False,
) -> ModuleOp:
    """A smaller module on which a pipeline fails in the same way, or a predicate still holds."""
    require_module(module)
    if isinstance(failing, str):
        test = PipelineTest(parse_pipeline(failing), load_rules(rules), fast_math)
        return Reducer(module, test).run()
    holds = Failure(True, "the predicate holds")
    return Reducer(module, lambda candidate: holds if failing(candidate.clone()) else None).run()
