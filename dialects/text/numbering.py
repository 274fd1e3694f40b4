"""Names values as MLIR's printer does, so that CHECK lines written for upstream match."""

from collections import ChainMap
from dataclasses import dataclass, field, replace

from xdsl.dialects.builtin import IndexType, IntegerAttr, i1
from xdsl.ir import Operation, Region, SSAValue

from ..core.base import TensorOp
from ..core.elements import Kind
from ..core.tensors import element_kind, is_tensor


@dataclass
class _Counters:
    value: int = 0
    argument: int = 0
    conflict: int = 0
    taken: ChainMap[str, None] = field(default_factory=ChainMap[str, None])

    def unique(self, name: str) -> str:
        candidate = name
        while candidate in self.taken:
            candidate, self.conflict = f"{name}_{self.conflict}", self.conflict + 1
        self.taken[candidate] = None
        return candidate


def name_values(root: Operation, *, generic: bool, stablehlo: bool) -> dict[SSAValue, str]:
    """A result of an op that has several is named like `3#1`."""
    names: dict[SSAValue, str] = {}

    def name_results(op: Operation, counters: _Counters) -> None:
        if not op.results:
            return
        hints = [] if generic else _result_hints(op, stablehlo)
        for hint, count in hints or [(None, len(op.results))]:
            if hint is None:
                name, counters.value = str(counters.value), counters.value + 1
            else:
                name = counters.unique(hint)
            group = [result for result in op.results if result not in names][:count]
            for i, result in enumerate(group):
                names[result] = f"{name}#{i}" if count > 1 else name

    counters = _Counters()
    name_results(root, counters)
    pending: list[tuple[Region, _Counters]] = [(region, counters) for region in root.regions]
    while pending:
        region, outer = pending.pop()
        if not generic:  # Sibling regions reuse names, except in the generic form.
            counters = replace(outer, taken=outer.taken.new_child())
        hint = None if generic else getattr(region.parent, "ARGUMENT_NAME", None)
        for block in region.blocks:
            for argument in block.args:
                names[argument] = counters.unique(hint or f"arg{counters.argument}")
                counters.argument += hint is None
            for op in block.ops:
                name_results(op, counters)
                pending += [(inner, counters) for inner in op.regions]
    return names


def _result_hints(op: Operation, stablehlo: bool) -> list[tuple[str | None, int]]:
    """A name and a length for each run of results."""
    if hasattr(op, "result_names"):
        return op.result_names()  # pyright: ignore[reportAttributeAccessIssue]
    if isinstance(op, TensorOp) and op.NAMES_RESULTS:
        return [(name, 1) for name, _ in op.get_irdl_definition().results]
    hint = getattr(op, "RESULT_NAME", None)
    if op.name == "mhlo.constant" and stablehlo:
        is_integer = is_tensor(op.results[0]) and element_kind(op.results[0]) in Kind.BITS
        hint = "c" if is_integer else "cst"
    elif op.name == "tensor.cast":
        hint = "cast"
    elif op.name == "arith.constant":
        hint = _arith_constant_hint(op.properties["value"])
    return [(hint, len(op.results))]


def _arith_constant_hint(value: object) -> str:
    if not isinstance(value, IntegerAttr):
        return "cst"
    if value.type == i1:
        return "true" if value.value.data else "false"
    return f"c{value.value.data}" + ("" if isinstance(value.type, IndexType) else f"_{value.type}")
