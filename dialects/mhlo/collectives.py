"""Ops that talk to other devices or to the host. They are checked and printed, but never run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from xdsl.dialects.builtin import ModuleOp, StringAttr, UnitAttr, i32
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import region_def

from ..core.base import Types, define, member
from ..core.dense import Dense, to_array
from ..core.elements import Array, Kind, integer_type
from ..core.operators import result_def, var_operand_def, var_result_def
from ..core.ops import enclosing, symbols_used_by
from ..core.properties import ANY, BOOL, INT, INT_LIST, STRING, attribute, list_of, optional, prop
from ..core.tensors import (
    Dim,
    dims_if_ranked,
    dims_of,
    element_kind,
    element_of,
    rank_of,
    require,
    require_axes,
    require_compatible,
    size_of,
    tensor_type,
    with_dims,
    with_element,
)
from ..text.syntax import ONE_TYPE, Keywords
from .attributes import struct
from .base import MhloOp, RefusedOp
from .reductions import accumulator_elements
from .tuples import TOKEN, require_tokens


@dataclass(frozen=True)
class ChannelHandle:
    handle: int
    type: int


CHANNEL_HANDLE = struct("channel_handle", ChannelHandle)
_DEVICE_TO_DEVICE, _DEVICE_TO_HOST, _HOST_TO_DEVICE = 1, 2, 3
_MOST_DEVICES = 2**24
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


class CommunicationOp(RefusedOp):
    WHY_NOT: ClassVar[str] = "xhlo runs one device, with no peers and no host to talk to"

    inputs = var_operand_def()
    outputs = var_result_def()


class CollectiveOp(CommunicationOp):
    channel_handle = optional(CHANNEL_HANDLE)


def _table_of(attr: Dense, what: str) -> Array:
    is_table = rank_of(attr.type) == 2 and element_kind(attr.type) in Kind.INTEGER
    require(is_table, "expects {} to be a matrix of integers, but got {}", what, attr.type)
    require(size_of(attr.type) <= _MOST_DEVICES, "has {} for more than 2^24 devices", what)
    return to_array(attr)


class _GroupOp(CollectiveOp):
    MAY_PAD_GROUPS: ClassVar[bool] = False
    """Whether groups may differ in size, the smaller being filled with -1."""
    NUMBERS_EVERY_DEVICE: ClassVar[bool] = True
    LEAST_GLOBAL_CHANNEL: ClassVar[int] = 1

    replica_groups = prop(ANY)

    @property
    def groups(self) -> Array | None:
        """A row of ids for each group, unless the axes of a mesh stand for them."""
        attr = self.replica_groups
        return _table_of(attr, "replica_groups") if isinstance(attr, Dense) else None

    def _check_groups(self) -> None:
        is_global = getattr(self, "use_global_device_ids", None) is not None
        if is_global:
            channel, least = self.channel_handle, self.LEAST_GLOBAL_CHANNEL
            fits = (channel.handle if channel else 0) >= least
            require(fits, "expects a channel of {} or more with use_global_device_ids", least)
        if (groups := self.groups) is None:
            return
        require(groups.size or not is_global, "expects replica_groups with use_global_device_ids")
        ids = np.sort(groups[groups != -1] if self.MAY_PAD_GROUPS else groups, axis=None)
        is_distinct = (ids >= 0).all() and np.diff(ids).all()
        require(is_distinct, "expects distinct ids, none negative, but got {}", self.replica_groups)
        is_whole = not self.NUMBERS_EVERY_DEVICE or (ids < ids.size).all()
        require(is_whole, "expects each id below {}, but got {}", ids.size, self.replica_groups)

    def _data(self) -> Sequence[SSAValue]:
        """The operands before the one that says, for each of them, which device is the root."""
        if getattr(self, "has_dynamic_root", None) is None or not self.inputs:
            return self.inputs
        *data, roots = self.inputs
        require_compatible([tensor_type([len(data)], i32)], [roots], "roots of type")
        return data

    def infer(self) -> Types:
        self._check_groups()
        require(data := self._data(), "expects at least one operand")
        return [self._type_from(x) for x in data]

    def _type_from(self, x: SSAValue) -> Attribute:
        return x.type

    def verify_callees(self, functions: dict[str, FuncOp]) -> None:
        if self.groups is None and (module := enclosing(self, ModuleOp)):
            defined = [op.get_attr_or_prop("sym_name") for op in module.ops]
            for mesh in symbols_used_by(self):
                require(StringAttr(mesh) in defined, "refers to the unknown mesh @{}", mesh)


def _resized(x: SSAValue, axis: int, what: str) -> list[Dim]:
    """The shape once an axis is scaled by the size of a group, which is left unknown."""
    require_axes([axis], len(dims_of(x)), what)
    return [None if i == axis else n for i, n in enumerate(dims_of(x))]


def _require_parts(parts: Sequence[SSAValue], wholes: Sequence[SSAValue], axis: int) -> None:
    for part, whole in zip(parts, wholes, strict=False):
        small, large = (dict(enumerate(dims_if_ranked(x) or ())).get(axis) for x in (part, whole))
        fits = 0 not in (small, large) and not (small and large and large % small)
        require(fits, "expects axis {} of {} to be a multiple of that of {}", axis, whole, part)


@define("mhlo.all_gather", least_global_channel=0)
class AllGatherOp(_GroupOp):
    all_gather_dim = prop(INT)
    use_global_device_ids = optional(_FLAG)

    def _type_from(self, x: SSAValue) -> Attribute:
        return with_dims(x, _resized(x, self.all_gather_dim, "all_gather_dim"))

    def infer(self) -> Types:
        _require_parts(self.inputs, self.results, self.all_gather_dim)
        return super().infer()


class _ReducingOp(_GroupOp):
    computation = region_def("single_block")
    use_global_device_ids = optional(_FLAG)

    def _type_from(self, x: SSAValue) -> Attribute:
        return with_element(x, *accumulator_elements(self.computation, [x]))


AllReduceOp = member(_ReducingOp, "mhlo.all_reduce", may_pad_groups=True)


@define("mhlo.collective_reduce", may_pad_groups=True)
class CollectiveReduceOp(_ReducingOp):
    has_dynamic_root = optional(_FLAG)


@define("mhlo.reduce_scatter")
class ReduceScatterOp(_ReducingOp):
    scatter_dimension = prop(INT)

    def _type_from(self, x: SSAValue) -> Attribute:
        dims = _resized(x, self.scatter_dimension, "scatter_dimension")
        return with_dims(super()._type_from(x), dims)

    def infer(self) -> Types:
        _require_parts(self.results, self.inputs, self.scatter_dimension)
        return super().infer()


@define("mhlo.all_to_all")
class AllToAllOp(_GroupOp):
    split_dimension = optional(INT)
    concat_dimension = optional(INT)
    split_count = optional(INT)

    def _type_from(self, x: SSAValue) -> Attribute:
        split, concat, count = self.split_dimension, self.concat_dimension, self.split_count
        if split is None or concat is None or count is None:  # MHLO's form with a part per operand.
            is_bare = {split, concat, count} == {None}
            require(is_bare, "expects both dimensions and a split_count, or none")
            return x.type
        dims = list(dims_of(x))
        require_axes([split], len(dims), "split_dimension")
        require_axes([concat], len(dims), "concat_dimension")
        divides = count > 0 and (dims[split] or 0) % count == 0
        require(divides, "cannot split axis {} of {} into {} parts", split, x, count)
        if (groups := self.groups) is not None:
            fits = groups.size and groups.shape[1] == count
            require(fits, "expects groups of {}, but got {}", count, self.replica_groups)
        dims[split] = (size := dims[split]) and size // count
        dims[concat] = (size := dims[concat]) and size * count
        return tensor_type(dims, element_of(x))


@define("mhlo.collective_broadcast", numbers_every_device=False)
class CollectiveBroadcastOp(_GroupOp):
    has_dynamic_root = optional(_FLAG)


CrossReplicaSumOp = member(
    _GroupOp, "mhlo.cross-replica-sum", may_pad_groups=True, numbers_every_device=False
)


@define("mhlo.collective_permute")
class CollectivePermuteOp(CollectiveOp):
    source_target_pairs = prop(_PAIRS)

    def infer(self) -> Types:
        attr = self.source_target_pairs
        is_paired = dims_of(attr.type, 2)[1] == 2
        require(is_paired, "expects source_target_pairs of pairs, not {}", attr.type)
        for ids in _table_of(attr, "source_target_pairs").T:
            is_distinct = (ids >= 0).all() and np.unique(ids).size == ids.size
            require(is_distinct, "expects distinct sources and targets from 0 on, but got {}", attr)
        return self.operand_types


class _TransferOp(CommunicationOp):
    """The last operand and the last result are tokens."""

    ONLY_TENSORS: ClassVar[bool] = False
    RECEIVES: ClassVar[bool] = False

    def infer(self) -> Types:
        require(self.operands, "expects a token as its last operand")
        require_tokens(self.operand_types[0 if self.RECEIVES else -1 :])
        data = (self.result_types if self.RECEIVES else self.operand_types)[:-1]
        require(TOKEN not in data, "expects only its last value to be a token")
        return [*data, TOKEN] if self.RECEIVES else TOKEN


@define("mhlo.infeed", receives=True)
class InfeedOp(_TransferOp):
    infeed_config = optional(STRING)
    layout = optional(list_of(INT_LIST))

    def infer(self) -> Types:
        count, layouts = len(self.results) - 1, self.layout
        fits = layouts is None or len(layouts) == count
        require(fits, "expects a layout for each of {} results, but got {}", count, layouts)
        return super().infer()


@define("mhlo.outfeed")
class OutfeedOp(_TransferOp):
    outfeed_config = optional(STRING)


class _ChannelOp(_TransferOp):
    channel_handle = prop(CHANNEL_HANDLE)
    is_host_transfer = prop(BOOL, False)
    source_target_pairs = optional(_PAIRS)

    def infer(self) -> Types:
        with_host = _HOST_TO_DEVICE if self.RECEIVES else _DEVICE_TO_HOST
        wanted = with_host if self.is_host_transfer else _DEVICE_TO_DEVICE
        given = self.channel_handle.type
        require(given == wanted, "expects a channel of type {}, but got {}", wanted, given)
        return super().infer()


SendOp = member(_ChannelOp, "mhlo.send")
RecvOp = member(_ChannelOp, "mhlo.recv", receives=True)
