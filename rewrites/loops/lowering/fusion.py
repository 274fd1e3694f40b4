"""Group ops into `mhlo.fusion`s, whose inner values need no buffers."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, OpResult, Region, SSAValue

from ....dialects import mhlo
from ....dialects.core.functions import functions_of, is_lowered
from ....dialects.core.ops import blocks_of, captured_by, erase
from .costs import is_splat_constant
from .plan import Kernel, plan_kernels

_CONTROL_FLOW = mhlo.WhileOp, mhlo.IfOp, mhlo.CaseOp
"""The regions of other ops compute on scalars, inside a nest."""


def fuse(module: ModuleOp) -> None:
    holders: list[Operation] = [f for f in functions_of(module).values() if not is_lowered(f)]
    while holders:
        for block in blocks_of(holders.pop()):
            _fuse_block(block)
            holders += [op for op in block.ops if isinstance(op, _CONTROL_FLOW)]


def _fuse_block(block: Block) -> None:
    copied: set[Operation] = set()
    kernels = [kernel for kernel in plan_kernels(block) if kernel.producers]
    # All are built before any is used, since the root of one may be a producer in another.
    fusions = {kernel.root: _fusion_for(kernel, copied) for kernel in kernels}
    for root, fusion in fusions.items():
        block.insert_op_before(fusion, root)
        for old, new in zip(root.results, fusion.results, strict=True):
            old.replace_all_uses_with(new)
    for op in reversed(list(block.ops)):
        if op in copied and all(result.first_use is None for result in op.results):
            erase(op)


def _fusion_for(kernel: Kernel, copied: set[Operation]) -> mhlo.FusionOp:
    """A fusion of copies of the kernel's ops and of the splats they use, which join `copied`."""
    block, inputs, inner = Block(), list[SSAValue](), dict[SSAValue, SSAValue]()
    for op in (*kernel.producers, kernel.root):
        for value in captured_by(op):
            if value in inner:
                continue
            if isinstance(value, OpResult) and is_splat_constant(value):
                block.add_op(value.op.clone(inner))
                copied.add(value.op)
            else:
                inner[value] = block.insert_arg(value.type, len(inputs))
                inputs.append(value)
        block.add_op(op.clone(inner))
        copied.add(op)
    block.add_op(mhlo.ReturnOp.make(*(inner[result] for result in kernel.root.results)))
    kind = "kInput" if isinstance(kernel.root, mhlo.ReduceOp | mhlo.DotLike) else "kLoop"
    fusion = mhlo.FusionOp.make(*inputs, regions=[Region(block)], fusion_kind=kind)
    fusion.location = kernel.root.location
    return fusion
