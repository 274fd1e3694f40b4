"""The mark on an op that chooses, whose cotangent goes whole to more than what it chose."""

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation, SSAValue

from ....dialects import mhlo

_ALL = StringAttr("all")


def give_ties_to_all(result: SSAValue) -> None:
    assert isinstance(result.owner, Operation)
    result.owner.attributes[mhlo.TIES] = _ALL


def ties_go_to_all(op: Operation) -> bool:
    return op.attributes.get(mhlo.TIES) == _ALL
