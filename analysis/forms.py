"""Tells which ops on buffers are the same but for the values that they capture."""

from collections.abc import Hashable, Sequence

from xdsl.ir import Operation, SSAValue

from ..dialects import loop
from ..dialects.core.elements import index


def form_of(ops: Sequence[Operation]) -> tuple[Hashable, list[SSAValue]]:
    """What equal runs of ops have in common, and the captured values in the order of first use."""
    numbers: dict[SSAValue, int] = {}
    captured, form = list[SSAValue](), list[Hashable]()

    def visit(op: Operation) -> None:
        for x in op.operands:
            if x not in numbers:
                numbers[x] = len(numbers)
                captured.append(x)
        form.extend((op.name, *map(numbers.get, op.operands), *op.properties.items()))
        form.extend(op.attributes.items())
        for x in op.results:
            numbers[x] = len(numbers)
            form.append(x.type)
        for region in op.regions:
            numbers.update({x: i for i, x in enumerate(region.block.args, len(numbers))})
            for inner in region.block.ops:
                visit(inner)
            form.append(None)

    for op in ops:
        visit(op)
    storages, outer = dict[SSAValue, int](), loop.Variables()
    form += [(x.type, storages.setdefault(loop.storage_of(x), len(storages))) for x in captured]
    form += [outer.of(x) for x in captured if x.type == index]
    return tuple(form), captured
