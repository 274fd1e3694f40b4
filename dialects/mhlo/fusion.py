"""`mhlo.fusion`: ops that run as one kernel."""

from xdsl.irdl import region_def, traits_def, var_operand_def, var_result_def
from xdsl.traits import IsolatedFromAbove

from ..core.base import Types, define
from ..core.ops import returned_by
from ..core.properties import ANY, optional
from .attributes import enum
from .base import MhloOp, require_signature

FUSION_KIND = enum("fusion_kind", "kLoop", "kInput", "kOutput", "kCustom")


@define("mhlo.fusion", mhlo_only=True, only_tensors=False)
class FusionOp(MhloOp):
    """Means what its region means. The values inside it need no buffers."""

    inputs = var_operand_def()
    outputs = var_result_def()
    fused_computation = region_def("single_block")
    fusion_kind = optional(FUSION_KIND)
    output_operand_aliases = optional(ANY)
    traits = traits_def(IsolatedFromAbove())

    def infer(self) -> Types:
        require_signature(self.fused_computation, self.operand_types, None, "the fused computation")
        return [value.type for value in returned_by(self.fused_computation)]
