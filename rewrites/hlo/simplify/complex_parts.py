"""Complex arithmetic as real arithmetic, where the parts are at hand or only one is wanted."""

from collections.abc import Callable
from functools import partial
from typing import Any

from xdsl.ir import Attribute, Operation

from ....dialects import chlo, mhlo
from ....dialects.core.elements import real_type
from ...framework import Declined, Equations, Kind, Outcome, Tensor, laws, ops, rule
from ...framework.patterns import Constant
from ...framework.patterns.views import uniform_value

_FORMULAS: dict[type, Callable[..., tuple[Any, Any]]] = {
    chlo.ConjOp: lambda a, b: (a, -b),
    mhlo.NegOp: lambda a, b: (-a, -b),
    mhlo.AddOp: lambda a, b, c, d: (a + c, b + d),
    mhlo.SubtractOp: lambda a, b, c, d: (a - c, b - d),
    mhlo.MulOp: lambda a, b, c, d: (a * c - b * d, a * d + b * c),
}
"""The parts of each op's result, from those of its operands."""
_KEEP_REAL = (
    mhlo.MulOp,
    mhlo.DivOp,
    mhlo.ExpOp,
    mhlo.Expm1Op,
    mhlo.SineOp,
    mhlo.CosineOp,
    mhlo.TanhOp,
)


def _parts(z: Tensor) -> tuple[Tensor, Tensor]:
    op = z.owner
    if isinstance(op, mhlo.ComplexOp):
        return op.lhs, op.rhs
    if isinstance(op, mhlo.ConvertOp) and op.operand.kind in Kind.BOOL | Kind.REAL:
        part = real_type(z.element)
        return ops.convert(op.operand, part), ops.full_like(op.operand, 0, part)
    return ops.real(z), ops.imag(z)


def _computed_parts(op: Operation) -> tuple[Tensor, Tensor]:
    operands: Any = op.operands
    return _FORMULAS[type(op)](*(part for z in operands for part in _parts(z)))


@rule(
    lambda z, xs: ops.make(
        (mhlo.RealOp, mhlo.ImagOp), ops.make((*_FORMULAS, mhlo.ConvertOp), *xs).named(z)
    ),
    when=lambda z: z.kind is Kind.COMPLEX,
    if_cheaper=True,
    equation="real(z + w) = real(z) + real(w), and the like for imag, and for a difference, "
    "product, negation, conjugate or converted real",
)
def compute_one_part(op: mhlo.UnaryOp, z: Tensor) -> Outcome:
    inner = z.owner
    assert isinstance(inner, Operation)
    if isinstance(inner, mhlo.ConvertOp) and inner.operand.kind is Kind.COMPLEX:
        return Declined("the parts are not at hand")
    real, imag = _parts(z) if isinstance(inner, mhlo.ConvertOp) else _computed_parts(inner)
    return real if isinstance(op, mhlo.RealOp) else imag


@rule(chlo.ConjOp, mhlo.NegOp, mhlo.AddOp, mhlo.SubtractOp, only_for=Kind.COMPLEX, if_cheaper=True)
def compute_on_parts(op: Operation) -> Outcome:
    """complex(a, b) + complex(c, d) = complex(a + c, b + d), and the like for a difference,
    negation or conjugate
    """
    if not any(isinstance(z.owner, mhlo.ComplexOp | mhlo.ConvertOp) for z in op.operands):
        return Declined("no operand is made from parts")
    return ops.make(mhlo.ComplexOp, *_computed_parts(op))


@rule(*_KEEP_REAL, only_for=Kind.COMPLEX, fast_math=True, if_cheaper=True)
def compute_on_reals(op: mhlo.ElementwiseOp) -> Outcome:
    """op(complex(x, 0), complex(y, 0)) = complex(op(x, y), 0), if the op keeps real numbers real"""
    reals = [_parts(z)[0] for z in op.operands if _is_real(z)]
    if len(reals) < len(op.operands):
        return Declined("an operand may have an imaginary part")
    return ops.make_complex(ops.remake(op, *reals), 0)


def _is_real(z: Tensor) -> bool:
    number = uniform_value(z)
    number = uniform_value(_parts(z)[1]) if number is None else number.imag
    return number is not None and bool(number == 0)


def _is_part_of(x: Tensor, t: Attribute) -> bool:
    return x.element == real_type(t) != t


@laws()
def drop_idle_complex_op(x: Tensor, y: Tensor, z: Tensor, t: Attribute) -> Equations:
    conj = partial(ops.make, chlo.ConjOp)
    yield conj(conj(z)), z
    yield conj(x).where(lambda x: x.kind is not Kind.COMPLEX), x
    yield abs(conj(z)), abs(z)
    yield abs(-z).where(lambda z: z.kind is Kind.COMPLEX), abs(z)
    yield abs(ops.convert(x, t)).where(_is_part_of), abs(x)
    yield ops.convert(ops.make_complex(x, y), t).where(lambda x, t: x.element == t), x
    yield abs(ops.make_complex(x, 0)), abs(x)


@laws(only_for=Kind.COMPLEX, fast_math=True)
def assume_finite_parts(z: Tensor) -> Equations:
    yield z * 1, z
    yield z / 1, z
    yield z * -1, -z
    yield 0 - z, -z
    yield z**2, z * z


@laws(only_for=Kind.COMPLEX, fast_math=True, if_cheaper=True)
def absorb_complex_negation(z: Tensor, w: Tensor, c: Constant) -> Equations:
    yield -z * -w, z * w
    yield -z / -w, z / w
    yield -(z * c), z * -c
    yield -(c / z), -c / z
