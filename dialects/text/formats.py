"""Recognises the files that people mistake for MLIR text, and says how to convert them."""

import codecs
import re
from typing import NoReturn

from ..core.errors import Error
from ..core.positions import Position

_IMPORT = "xhlo converts it with TensorFlow (pip install tensorflow-cpu) if"
_TEXT_FORMATS = {
    r"(?! *//)[\w ./\\:~-]+\.(mlir|pb|pbtxt)\Z": ("a file's name", "xhlo.load reads a file"),
    r"\s*HloModule\b": (
        "HLO text",
        "print StableHLO with jax.jit(f).lower(...).as_text(), "
        "or run hlo-translate --hlo-to-mlir on it",
    ),
    r"(?:\s|#.*\n)*+(?:node|versions|library)\s*:?\s*\{": (
        "a TensorFlow GraphDef in text form",
        f"{_IMPORT} its name ends in .pbtxt",
    ),
}
_BINARY_FORMATS = {
    rb"ML\xefR": (
        "MLIR bytecode",
        "convert it with mlir-opt, or with stablehlo-translate --deserialize",
    ),
    rb"\n[\x80-\xff]{0,4}[\x00-\x7f]\n[\x01-\xff][ -~]+\x12": (
        "a binary TensorFlow GraphDef",
        f"{_IMPORT} its name ends in .pb",
    ),
    rb"\x08\x01\x12": (
        "a TensorFlow SavedModel",
        f"{_IMPORT} you give its folder",
    ),
    rb"PK\x03\x04": ("a zip archive", "an .npz file of arguments goes after --inputs"),
    rb"\xff\xfe|\xfe\xff": ("UTF-16 text", "save it as UTF-8"),
}


def _refuse(name: str, what: str, advice: str) -> NoReturn:
    raise Error(f"this is {what}, not MLIR text; {advice}", Position(str(name), 1, 1))


def refuse_other_formats(text: str, name: str) -> None:
    for signature, description in _TEXT_FORMATS.items():
        if re.match(signature, text[:4096]):
            _refuse(name, *description)


def decode(data: bytes, name: str) -> str:
    for signature, description in _BINARY_FORMATS.items():
        if re.match(signature, data[:4096]):
            _refuse(name, *description)
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode()
    except UnicodeDecodeError as failure:
        at = failure.start
        position = Position(name, data.count(b"\n", 0, at) + 1, at - data.rfind(b"\n", 0, at))
        raise Error(f"the byte 0x{data[at]:02X} is not UTF-8 text", position) from None
