"""A program as plain StableHLO, for jaxlib."""

from xdsl.dialects.builtin import ModuleOp

from ...dialects.core.errors import op_error
from ...dialects.core.ops import dialect_of
from ...dialects.text.writer import to_text
from ...dialects.xla.converting import portable_artifact
from ...rewrites.framework.driving.session import Session
from ...rewrites.hlo.eliminate.for_xla import spell_as_jax_does
from ..progress import activity
from ..running import run_passes

_DIALECTS = "builtin", "chlo", "func", "mhlo", "sdy"


def require_hlo(module: ModuleOp, purpose: str, *advice: str) -> None:
    for op in module.walk():
        if dialect_of(op) not in _DIALECTS:
            raise op_error(op, f"is not StableHLO, so it cannot {purpose}", advice)


def to_bytecode(module: ModuleOp) -> bytes:
    """A StableHLO portable artifact. The module is left as it is."""
    require_hlo(module, "go in a portable artifact", "--xhlo-legalize turns tf ops into MHLO")
    spell_as_jax_does(module := module.clone(), Session())
    run_passes(module, "hlo-legalize-to-stablehlo")
    with activity("waiting for jaxlib to write the artifact"):
        return portable_artifact(to_text(module, debug_info=True))
