"""Tells whether two ops are alike, without printing them."""

from collections.abc import Hashable, Sequence

from xdsl.ir import Operation, SSAValue


def structure_of(root: Operation) -> tuple[Hashable, ...]:
    """Equal for two ops, or one op at two moments, if they would print alike."""
    numbers: dict[SSAValue, int] = {}

    def numbered(values: Sequence[SSAValue]) -> Hashable:
        return tuple([(numbers.setdefault(x, len(numbers)), x.type) for x in values])

    return tuple(
        (
            type(op),
            numbered(op.operands),
            numbered(op.results),
            tuple(op.properties.items()),
            tuple(op.attributes.items()),
            tuple((numbered(b.args), len(b.ops)) for region in op.regions for b in region.blocks),
        )
        for op in root.walk()
    )
