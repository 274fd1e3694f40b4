"""Single floats as MLIR spells them."""

import math
import re

import numpy as np
from xdsl.parser import AttrParser

from .elements import Array


def parse_f64(parser: AttrParser) -> float:
    """A number that no type follows. In hexadecimal it gives the bits."""
    start, number = parser.pos, parser.parse_number()
    if not parser.lexer.input.content.startswith("0x", start):
        return float(number)
    if number >= 2**64:
        parser.raise_error(f"0x{number:X} is not a value of type f64", start)
    return float(np.uint64(number).view(np.float64))


def spell_f64(number: float) -> str:
    return spell_float(np.array(number, np.float64))


def spell_float(value: Array) -> str:
    """As MLIR does: six decimals if they are exact enough, else all digits, else the bits."""
    number = float(value)
    if math.isfinite(number):
        short = f"{number:.5e}".replace("e", "0e")
        if np.float64(short).astype(value.dtype).tobytes() == value.tobytes():
            return short
        long = f"{number:.{17 if value.dtype == np.float64 else 9}G}"
        if "." in long:
            return re.sub(r"E([-+])0", r"E\1", long)
    return "0x" + value.tobytes()[::-1].hex().upper()
