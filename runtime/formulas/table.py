"""The `chlo` ops that are formulas."""

import math
from collections.abc import Callable

import numpy as np
from xdsl.ir import Operation

from ...dialects import chlo, mhlo
from ...dialects.core.elements import Array
from . import bits, special

ON_DECODED: dict[type[Operation], Callable[..., Array]] = {
    chlo.BesselI1eOp: special.bessel_i1e,
    chlo.ConjOp: np.conjugate,
    chlo.DigammaOp: special.digamma,
    chlo.ErfInvOp: special.erf_inv,
    chlo.ErfcOp: special.erfc,
    chlo.IsInfOp: lambda x: np.equal(np.abs(x), math.inf),
    chlo.IsNegInfOp: lambda x: np.equal(x, -math.inf),
    chlo.IsPosInfOp: lambda x: np.equal(x, math.inf),
    chlo.LgammaOp: special.lgamma,
    chlo.PolygammaOp: special.polygamma,
    chlo.ZetaOp: special.zeta,
}
ON_STORED: dict[type[Operation], Callable[..., Array]] = {
    chlo.MulhiOp: bits.multiply_high,
    mhlo.MulhiOp: bits.multiply_high,
    chlo.NextAfterOp: bits.next_after,
}
