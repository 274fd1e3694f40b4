"""The accuracy that a program asks of a transcendental function."""

from typing import Any, NamedTuple

from xdsl.parser import AttrParser

from ..text.literals import parse_f64, spell_f64
from .attributes import bracketed

_MODES = "DEFAULT", "HIGHEST", "TOLERANCE"
ACCURACY_MODE = bracketed("result_accuracy_mode", lambda parser: parser.parse_keyword_in(_MODES))


class Accuracy(NamedTuple):
    atol: float = 0.0
    rtol: float = 0.0
    ulps: int = 0
    mode: str = "DEFAULT"


def _parse_mode(parser: AttrParser) -> str:
    if parser.lexer.input.at(start := parser.pos) == "<":
        return ACCURACY_MODE.definition.parse_parameter(parser)
    if (mode := ACCURACY_MODE.decode(attr := parser.parse_attribute())) is None:
        parser.raise_error(f"expected a result_accuracy_mode, but got {attr}", start)
    return mode


_FIELDS = {"atol": parse_f64, "rtol": parse_f64, "ulps": AttrParser.parse_integer}


def _parse(parser: AttrParser) -> Accuracy:
    start, fields = parser.pos - 1, dict[str, Any]()
    while key := parser.parse_optional_keyword_in(Accuracy._fields):
        parser.parse_punctuation("=")
        fields[key] = _FIELDS.get(key, _parse_mode)(parser)
        if not parser.parse_optional_punctuation(","):
            break
    accuracy = Accuracy(**fields)
    if min(limits := accuracy[:3]) < 0 or any(limits) != (accuracy.mode == "TOLERANCE"):
        message = f"mode {accuracy.mode} does not go with atol, rtol and ulps of {limits}"
        parser.raise_error(message, start)
    return accuracy


def _spell(accuracy: Accuracy) -> str:
    atol, rtol, ulps, mode = accuracy
    given = "".join(f"{k} = {spell_f64(x)}, " for k, x in (("atol", atol), ("rtol", rtol)) if x)
    given += f"ulps = {ulps}, " if ulps else ""
    return f"{given}mode = {ACCURACY_MODE.encode(mode)}"


RESULT_ACCURACY = bracketed("result_accuracy", _parse, _spell)
