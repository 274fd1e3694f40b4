"""Finds the ops and values around which a neighbourhood is drawn."""

from collections.abc import Iterator

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ...dialects.core.ops import values_in
from ...dialects.core.positions import origins_in_text
from ...dialects.registry import in_memory_name
from .labels import Labels


def named_by(text: str, function: FuncOp, labels: Labels) -> Iterator[Operation | SSAValue]:
    """The text is a value, an op's name with or without its dialect, or a line number."""
    values = {x for x in values_in(function) if text in (labels.name(x), labels.stem(x))}
    yield from values
    for op in function.body.walk():
        name, lines = in_memory_name(labels.op_name(op)), {str(x.line) for x in origins_in_text(op)}
        is_of_kind = in_memory_name(text) in (name, name.partition(".")[2])
        if is_of_kind or text in lines or not values.isdisjoint(op.results):
            # Such an op may have no node, but only those of the ops inside it.
            is_wrapper = op.name.startswith(("mhlo.fusion", "tf_executor.island", "loop."))
            yield from op.walk() if is_wrapper else [op]
