"""Ops that talk to other devices or to the host. They are checked and printed, but never run."""

from dataclasses import dataclass
from typing import ClassVar

from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import region_def

from ..core.base import Types, define, member
from ..core.dense import Dense
from ..core.elements import integer_type
from ..core.operators import result_def, var_operand_def, var_result_def
from ..core.properties import ANY, BOOL, INT, STRING, attribute, optional, prop
from ..core.tensors import (
    Dim,
    NotKnown,
    dims_of,
    element_of,
    require,
    require_axes,
    tensor_type,
    with_dims,
    with_element,
)
from ..text.syntax import ONE_TYPE, Keywords
from .attributes import struct
from .base import MhloOp
from .reductions import accumulator_elements
from .tuples import TOKEN, require_tokens


@dataclass(frozen=True)
class ChannelHandle:
    handle: int
    type: int


CHANNEL_HANDLE = struct("channel_handle", ChannelHandle)
_FLAG = attribute(UnitAttr, "a unit attribute")
_PAIRS = attribute(Dense, "a dense list of pairs")


class ProcessIdOp(MhloOp):
    """It is 0 where xhlo runs the program, but other runtimes may be given the same text."""

    FOLDS: ClassVar[bool] = False

    result = result_def()

    def infer(self) -> Types:
        return tensor_type((), integer_type(32, unsigned=True))


PartitionIdOp = member(ProcessIdOp, "mhlo.partition_id", syntax=Keywords(ONE_TYPE))
ReplicaIdOp = member(ProcessIdOp, "mhlo.replica_id", syntax=Keywords(ONE_TYPE))


class CommunicationOp(MhloOp):
    HAS_EFFECTS: ClassVar[bool] = True
    WHY_NOT: ClassVar[str] = "xhlo runs one device, with no peers and no host to talk to"

    inputs = var_operand_def()
    outputs = var_result_def()


class CollectiveOp(CommunicationOp):
    channel_handle = optional(CHANNEL_HANDLE)


class _GroupOp(CollectiveOp):
    replica_groups = prop(ANY)

    def infer(self) -> Types:
        require(self.inputs, "expects at least one operand")
        return [self._type_from(x) for x in self.inputs]

    def _type_from(self, x: SSAValue) -> Attribute:
        return x.type


def _resized(x: SSAValue, axis: int, what: str) -> list[Dim]:
    """The shape once an axis is scaled by the size of a group, which is left unknown."""
    require_axes([axis], len(dims_of(x)), what)
    return [None if i == axis else n for i, n in enumerate(dims_of(x))]


@define("mhlo.all_gather")
class AllGatherOp(_GroupOp):
    all_gather_dim = prop(INT)
    use_global_device_ids = optional(_FLAG)

    def _type_from(self, x: SSAValue) -> Attribute:
        return with_dims(x, _resized(x, self.all_gather_dim, "all_gather_dim"))


class _ReducingOp(_GroupOp):
    computation = region_def("single_block")
    use_global_device_ids = optional(_FLAG)

    def _type_from(self, x: SSAValue) -> Attribute:
        return with_element(x, *accumulator_elements(self.computation, [x]))


AllReduceOp = member(_ReducingOp, "mhlo.all_reduce")
CollectiveReduceOp = member(_ReducingOp, "mhlo.collective_reduce")


@define("mhlo.reduce_scatter")
class ReduceScatterOp(_ReducingOp):
    scatter_dimension = prop(INT)

    def _type_from(self, x: SSAValue) -> Attribute:
        dims = _resized(x, self.scatter_dimension, "scatter_dimension")
        return with_dims(super()._type_from(x), dims)


@define("mhlo.all_to_all")
class AllToAllOp(_GroupOp):
    split_dimension = optional(INT)
    concat_dimension = optional(INT)
    split_count = optional(INT)

    def _type_from(self, x: SSAValue) -> Attribute:
        split, concat, count = self.split_dimension, self.concat_dimension, self.split_count
        if split is None or concat is None or count is None:  # MHLO's form with a part per operand.
            return x.type
        dims = list(dims_of(x))
        require_axes([split], len(dims), "split_dimension")
        require_axes([concat], len(dims), "concat_dimension")
        divides = count > 0 and (dims[split] or 0) % count == 0
        require(divides, "cannot split axis {} of {} into {} parts", split, x, count)
        dims[split] = (size := dims[split]) and size // count
        dims[concat] = (size := dims[concat]) and size * count
        return tensor_type(dims, element_of(x))


CollectiveBroadcastOp = member(_GroupOp, "mhlo.collective_broadcast")
CrossReplicaSumOp = member(_GroupOp, "mhlo.cross-replica-sum")


@define("mhlo.collective_permute")
class CollectivePermuteOp(CollectiveOp):
    source_target_pairs = prop(_PAIRS)

    def infer(self) -> Types:
        pairs = self.source_target_pairs.type
        require(dims_of(pairs, 2)[1] == 2, "expects source_target_pairs of pairs, not {}", pairs)
        return self.operand_types


class _TransferOp(CommunicationOp):
    """The last operand and the last result are tokens."""

    ONLY_TENSORS: ClassVar[bool] = False
    RECEIVES: ClassVar[bool] = False

    def infer(self) -> Types:
        require(self.operands, "expects a token as its last operand")
        require_tokens(self.operand_types[0 if self.RECEIVES else -1 :])
        return [*self.result_types[:-1], TOKEN] if self.RECEIVES else TOKEN


@define("mhlo.infeed", receives=True)
class InfeedOp(_TransferOp):
    infeed_config = optional(STRING)
    layout = optional(ANY)


@define("mhlo.outfeed")
class OutfeedOp(_TransferOp):
    outfeed_config = optional(STRING)


class _ChannelOp(_TransferOp):
    channel_handle = prop(CHANNEL_HANDLE)
    is_host_transfer = prop(BOOL, False)
    source_target_pairs = optional(_PAIRS)


SendOp = member(_ChannelOp, "mhlo.send")
RecvOp = member(_ChannelOp, "mhlo.recv", receives=True)


class _AsyncOp(CommunicationOp):
    ONLY_TENSORS: ClassVar[bool] = False

    def infer(self) -> Types:
        raise NotKnown("the type of a future is opaque")


@define("mhlo.async_start")
class AsyncStartOp(_AsyncOp):
    body = region_def("single_block")


AsyncDoneOp = member(_AsyncOp, "mhlo.async_done")
