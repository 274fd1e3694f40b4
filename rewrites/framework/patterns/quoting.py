"""Quotes what a Python function returns, for the reports on rules."""

import ast
import linecache
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import CodeType


class quoted:
    """The source is read only when this is printed."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function

    def __str__(self) -> str:
        code = getattr(self._function, "__code__", None)
        returned = code and _returned_by(code)
        text = ast.unparse(returned) if returned else getattr(self._function, "__name__", "...")
        return re.sub(r"\b(xhlo\.)?ops\.", "", text)


@dataclass(frozen=True)
class Equation:
    """That of a rule which has a pattern: the two sides as they are written, and its conditions."""

    left: object
    right: Callable[..., object]
    remark: str
    only_for: object
    exact_for: object

    def __str__(self) -> str:
        kinds = f", for {self.only_for}" if self.only_for else ""
        exact = f", exactly for {self.exact_for}" if self.exact_for else ""
        remark = f". {self.remark}" if self.remark else ""
        return f"{self.left} = {quoted(self.right)}{kinds}{exact}{remark}"


@cache
def _functions_in(text: str) -> list[ast.Lambda | ast.FunctionDef]:
    return [x for x in ast.walk(ast.parse(text)) if isinstance(x, ast.Lambda | ast.FunctionDef)]


def _returned_by(code: CodeType) -> ast.expr | None:
    """The last `return` of a function, or the body of a lambda."""
    places = {(line, column) for line, _, column, _ in code.co_positions()}
    for node in _functions_in("".join(linecache.getlines(code.co_filename))):
        last = node.body if isinstance(node, ast.Lambda) else node.body[-1]
        value = last.value if isinstance(last, ast.Return) else last
        if isinstance(value, ast.expr) and (value.lineno, value.col_offset) in places:
            return value
    return None
