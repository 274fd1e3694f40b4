"""Our dialects and passes for plain `xdsl-opt`. They refuse what it would misread or misprint."""

import inspect
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Self

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Dialect, Operation
from xdsl.parser import Parser
from xdsl.passes import ModulePass
from xdsl.utils.arg_spec import ArgSpec
from xdsl.utils.exceptions import DiagnosticException, PassFailedException

from ..dialects.core.base import TensorOp
from ..dialects.core.dense import Dense, stored_elements
from ..dialects.core.elements import Kind
from ..dialects.core.errors import Error
from ..dialects.core.tensors import element_kind
from ..dialects.registry import load_dialect
from ..dialects.text.lexer import STRING
from ..dialects.text.reader import normalize_properties
from .passes import help_of
from .pipelines import resolve
from .running import run_passes

_ADVICE = "use xhlo-opt for this program"
_BITS_OF_A_FLOAT = re.compile(
    rf'//.*|{STRING}|\bdense\s*<[^">x]*(?P<bits>0x\w+)[^>]*+>'
    r"(?!\s*:\s*\w+<[\dx]*(?:[su]?i\d|index))".encode()
)


@cache
def module_pass(own_name: str, alias: str) -> type[ModulePass]:
    @dataclass(frozen=True)
    class Adapter(ModulePass):
        __doc__ = help_of(own_name)
        name = alias
        options: str = ""
        """As `xhlo-opt` takes them: `a=1 b=x,y`."""

        @classmethod
        def from_spec(cls, spec: ArgSpec) -> Self:
            given = spec.parameters.items()
            return cls(" ".join(f"{key}={','.join(map(str, values))}" for key, values in given))

        def apply(self, ctx: Context, op: ModuleOp) -> None:
            for inner in op.walk():
                if isinstance(inner, TensorOp):
                    normalize_properties(inner)
            try:
                run_passes(op, resolve(own_name, self.options))
            except Error as failure:
                raise PassFailedException(str(failure)) from None
            for inner in op.walk():
                _refuse_misprinted(inner)

    return Adapter


def guarded_dialect(name: str) -> Dialect:
    dialect = load_dialect(name)
    assert dialect is not None
    return Dialect(dialect.name, list(map(_guard, dialect.operations)), list(dialect.attributes))


def _guard(kind: type[Operation]) -> type[Operation]:
    """It stands for the op in xDSL's context, and makes ops of the real class."""

    def parse(parser: Parser) -> Operation:
        _refuse_misread(parser)
        return _refuse_misprinted(kind.parse(parser))

    def create(**parts: Any) -> Operation:
        # The generic form calls nothing else of ours, and does not hand over the parser.
        parser = inspect.currentframe().f_back.f_locals.get("self")  # pyright: ignore[reportOptionalMemberAccess]
        if isinstance(parser, Parser):
            _refuse_misread(parser)
        return _refuse_misprinted(kind.create(**parts))

    methods = {"parse": staticmethod(parse), "create": staticmethod(create)}
    return type(kind.__name__, (kind,), methods)


def _refuse_misread(parser: Parser) -> None:
    """Only the text can tell: once read, the bits of -inf are just the number 4.29e9."""
    if match := _first_misread(parser.lexer.input.content):
        message = f"xDSL would read the bits {match['bits'].decode()} as a number; {_ADVICE}"
        parser.raise_error(message, *match.span("bits"))


@lru_cache(maxsize=1)
def _first_misread(text: str | bytes) -> re.Match[bytes] | None:
    data = text if isinstance(text, bytes) else text.encode("ascii", "replace")
    return next((match for match in _BITS_OF_A_FLOAT.finditer(data) if match["bits"]), None)


def _refuse_misprinted(op: Operation) -> Operation:
    """xDSL prints equal numbers as a splat, though zeros may differ in sign."""
    for attr in *op.properties.values(), *op.attributes.values():
        if isinstance(attr, Dense) and element_kind(attr.type) in Kind.INEXACT:
            elements = stored_elements(attr)
            is_uniform = attr.data.data == elements[:1].tobytes() * elements.size
            if not is_uniform and (elements == elements[0]).all():
                lost = f"the signs of the zeros in a constant of {attr.type}"
                raise DiagnosticException(f"xDSL would not print {lost}; {_ADVICE}")
    return op
