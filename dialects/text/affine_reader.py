"""Reads affine expressions, refusing those that are not affine or too deep to walk."""

from collections.abc import Callable

from xdsl.ir.affine import AffineExpr
from xdsl.parser import ParserState
from xdsl.parser.affine_parser import AffineParser
from xdsl.utils.mlir_lexer import MLIRToken, MLIRTokenKind

from ..core.limits import MAX_AFFINE_DEPTH


class AffineReader(AffineParser):
    def __init__(self, state: ParserState[MLIRTokenKind]) -> None:
        super().__init__(state)
        self._open = 0
        self._depths: dict[int, tuple[int, AffineExpr]] = {}  # Holding it keeps its id unique.

    def _limited(self, depth: int) -> int:
        if depth > MAX_AFFINE_DEPTH:
            self.raise_error(f"the expression is deeper than the limit of {MAX_AFFINE_DEPTH}")
        return depth

    def _built(self, expr: AffineExpr, *parts: AffineExpr) -> AffineExpr:
        depth = max(self._depths.get(id(part), (0,))[0] for part in parts)
        self._depths[id(expr)] = self._limited(depth + 1), expr
        return expr

    def _parse_primary(self, parse_optional_bare_id: Callable[[], AffineExpr | None]) -> AffineExpr:
        self._open = self._limited(self._open) + 1  # A name or a number is no level.
        if self._parse_optional_token(MLIRTokenKind.MINUS):
            operand = self._parse_primary(parse_optional_bare_id)
            expr = self._built(-operand, operand)
        else:
            expr = super()._parse_primary(parse_optional_bare_id)
        self._open -= 1
        return expr

    def _create_binop_expr(self, lhs: AffineExpr, rhs: AffineExpr, binop: MLIRToken) -> AffineExpr:
        try:
            return self._built(super()._create_binop_expr(lhs, rhs, binop), lhs, rhs)
        except NotImplementedError:
            self.raise_error(f"'{binop.text}' needs a constant operand to be affine", binop.span)
        except ZeroDivisionError:
            self.raise_error(f"'{binop.text}' divides by zero", binop.span)
