"""The custom calls that stand for ordinary ops. One expansion serves to run and to rewrite them."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects.builtin import DictionaryAttr
from xdsl.ir import Attribute, Block, Region, SSAValue

from . import mhlo
from .core.base import TensorOp
from .core.elements import Array
from .core.functions import functions_of, module_of
from .core.properties import INT
from .core.tensors import dims_of, meet, reject, require, shape_of, with_dims
from .core.verify import callee_named
from .registry import find_op
from .text.reader import normalize_properties

ENCODED_PROPERTIES = "mhlo.attributes"
"""Where `custom_call @mhlo.NAME` keeps the properties of an op that StableHLO lacks."""


class _Expansion:
    def __init__(
        self, call: mhlo.CustomCallOp, types: Sequence[Attribute], value_of: Callable[[int], Array]
    ) -> None:
        self.call, self.block, self._value_of = call, Block(arg_types=types), value_of
        self.inputs = self.block.args

    def emit(self, kind: type[TensorOp], *operands: SSAValue, **settings: Any) -> list[SSAValue]:
        self.block.add_op(op := kind.make(*operands, **settings))
        op.verify_()
        return list(op.results)

    def require_counts(self, operands: int, results: int) -> None:
        fits = results > 0 and (len(self.inputs), len(self.call.results)) == (operands, results)
        name = self.call.call_target_name
        require(fits, "@{} expects {} operands and {} results", name, operands, max(results, 1))

    def integers(self, position: int, rank: int) -> Any:
        """The value of an operand that sets up the op."""
        dims_of(self.inputs[position], rank)
        array = self._value_of(position)
        require(array.dtype.kind in "iu", "expects integers, but got {}", self.inputs[position])
        return array.tolist()

    def option(self, key: str) -> int:
        if (attr := self.call.options.get(key)) is None or (value := INT.decode(attr)) is None:
            reject("@{} requires the integer option '{}'", self.call.call_target_name, key)
        return value

    def called_region(self) -> Region:
        names = self.call.called_computations
        require(len(names) == 1, "expects one called computation, but has {}", names)
        region = callee_named(names[0], functions_of(module_of(self.call))).body.clone()
        require(region.blocks, "@{} has no body", names[0])
        old = region.block.last_op
        assert old is not None
        region.block.add_op(mhlo.ReturnOp.make(*old.operands))
        region.block.erase_op(old)
        return region


def _encoded_op(e: _Expansion) -> Sequence[SSAValue] | None:
    name = e.call.call_target_name
    kind = find_op(name) or find_op(name.replace("mhlo", "chlo", 1))
    if kind is None or not issubclass(kind, TensorOp) or kind.get_irdl_definition().regions:
        return None
    encoded = e.call.attributes.get(ENCODED_PROPERTIES)
    settings = encoded.data if isinstance(encoded, DictionaryAttr) else {}
    properties = {x.key: settings[x.key] for x in kind.PROPS.values() if x.key in settings}
    op = kind.create(operands=e.inputs, result_types=e.call.result_types, properties=properties)
    normalize_properties(op)
    e.block.add_op(op)
    op.verify_()
    op.refine_types()
    return op.results


def _reduce_window(e: _Expansion) -> Sequence[SSAValue]:
    count = len(e.call.results)
    e.require_counts(2 * count + 5, count)
    names = "window_dimensions", "window_strides", "base_dilations", "window_dilations"
    settings = {name: e.integers(2 * count + i, 1) for i, name in enumerate(names)}
    settings["padding"] = e.integers(2 * count + 4, 2)
    operands = e.inputs[: 2 * count]
    return e.emit(mhlo.ReduceWindowOp, *operands, regions=[e.called_region()], **settings)


def _top_k(e: _Expansion) -> Sequence[SSAValue]:
    e.require_counts(2, 2)
    return e.emit(mhlo.TopKOp, e.inputs[0], k=e.integers(1, 0))


def _top_k_of_xla(e: _Expansion) -> Sequence[SSAValue]:
    """What XLA's optimiser makes of `topk` on a CPU."""
    e.require_counts(1, 2)
    sizes = shape_of(e.call.results[0])
    require(sizes, "@TopK cannot give a scalar")
    return e.emit(mhlo.TopKOp, e.inputs[0], k=sizes[-1])


def _approximate_top_k(e: _Expansion) -> Sequence[SSAValue]:
    """Exact, as XLA's is on a CPU."""
    count, takes_k = len(e.call.results), e.call.call_target_name != "ApproxTopK"
    e.require_counts(2 * count + takes_k, count)
    axis, limits = e.option("reduction_dim"), list(shape_of(e.inputs[0]))
    ordered = e.emit(
        mhlo.SortOp, *e.inputs[:count], regions=[e.called_region()], dimension=axis, is_stable=True
    )
    if (kept := dims_of(e.call.results[0], len(limits))[axis]) is None:
        kept = e.integers(2 * count, 0) if takes_k else e.option("top_k")
    limits[axis] = kept
    bounds = {"start_indices": [0] * len(limits), "strides": [1] * len(limits)}
    return [e.emit(mhlo.SliceOp, x, limit_indices=limits, **bounds)[0] for x in ordered]


def _random_bits(e: _Expansion) -> Sequence[SSAValue]:
    e.require_counts(2, 2)
    algorithm = mhlo.RNG_ALGORITHM.decode(e.call.options.get("rng_algorithm"))
    shape = e.integers(1, 1)
    require(min(shape, default=0) >= 0, "has negative sizes {}", shape)
    types = [e.inputs[0].type, with_dims(e.call.results[1], shape)]
    return e.emit(mhlo.RngBitGeneratorOp, e.inputs[0], rng_algorithm=algorithm, type=types)


def _triangular_solve(e: _Expansion) -> Sequence[SSAValue]:
    """BLAS takes its options as characters. Older versions of JAX pass a factor for `b`."""
    e.require_counts(3 if len(e.inputs) > 2 else 2, 1)
    a, b, *factors = list[SSAValue](e.inputs)
    for factor in factors:
        (spread,) = e.emit(mhlo.BroadcastInDimOp, factor, broadcast_dimensions=(), type=b.type)
        (b,) = e.emit(mhlo.MulOp, spread, b)
    side, uplo, diag, trans = (e.option(key) for key in ("side", "uplo", "diag", "trans_x"))
    return e.emit(
        mhlo.TriangularSolveOp,
        a,
        b,
        left_side=side == ord("L"),
        lower=uplo == ord("L"),
        unit_diagonal=diag == ord("U"),
        transpose_a={ord("T"): "TRANSPOSE", ord("C"): "ADJOINT"}.get(trans, "NO_TRANSPOSE"),
    )


_EXPANSIONS: dict[str, Callable[[_Expansion], Sequence[SSAValue] | None]] = {
    **dict.fromkeys(mhlo.PLACEMENT_TARGETS, lambda e: e.inputs),
    **dict.fromkeys(mhlo.lapack_targets("trsm"), _triangular_solve),
    "TopK": _top_k_of_xla,
    "ApproxTopK": _approximate_top_k,
    "stablehlo.dynamic_approx_top_k": _approximate_top_k,
    "stablehlo.dynamic_reduce_window": _reduce_window,
    "stablehlo.dynamic_rng_bit_generator": _random_bits,
    "stablehlo.dynamic_top_k": _top_k,
}


def equivalent_region(
    call: mhlo.CustomCallOp, types: Sequence[Attribute], value_of: Callable[[int], Array]
) -> Region | None:
    """A region that computes the call from its data operands, which have these types.

    `value_of` gives an operand by its position, for those that become properties.
    """
    name = call.call_target_name
    expand = _encoded_op if name.startswith("mhlo.") else _EXPANSIONS.get(name)
    if expand is None or (results := expand(e := _Expansion(call, types, value_of))) is None:
        return None
    actual, declared = [x.type for x in results], call.result_types
    fits = len(actual) == len(declared) and all(map(meet, actual, declared))
    require(fits, "@{} gives {}, but the call has {}", name, actual, declared)
    e.emit(mhlo.ReturnOp, *results)
    return Region(e.block)
