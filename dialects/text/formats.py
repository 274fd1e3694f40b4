"""Recognises what frameworks save, and what people mistake for MLIR text or capture with it."""

import codecs
import re
from enum import Enum
from typing import Any

from ..core.errors import Error
from ..core.positions import Position, SourceName
from .lexer import STRING

DUMP_HEADER = r"// (?:-----//|\*\*\*) IR Dump (?:After|Before)\b"

SIGNATURE_BYTES = 4096


class Format(Enum):
    """The forms of a program that a framework turns into MLIR text for us."""

    BYTECODE = "MLIR bytecode"
    EXPORT = "a serialized jax.export"
    HLO_TEXT = "HLO text"
    HLO_PROTO = "an HloModuleProto"
    GRAPH_DEF = "a binary TensorFlow GraphDef"
    GRAPH_DEF_TEXT = "a TensorFlow GraphDef in text form"


_FIRST_FIELD = rb"\n[\x80-\xff]{0,4}[\0-\x7f]"
HLO_MODULE = _FIRST_FIELD + rb"[ -~]+\x12[\x80-\xff]?[\0-\x7f][ -~]+\x1a[\x80-\xff]{0,4}[\0-\x7f]\n"
"""The module's name, its entry's name, and the start of a computation."""
_BOM = rb"(?:\xef\xbb\xbf)?"
_SIGNATURES = {
    Format.BYTECODE: rb"ML\xefR",
    # A flatbuffer has no magic: this is the offset of its root, and the root's table of fields.
    Format.EXPORT: rb"[\x04-\xfc]\0\0\0(?:\0\0){0,3}(?:[\x18-\x7e]\0[ -\xff]\0|(?s:...)\xff)",
    Format.HLO_TEXT: _BOM + rb"(?:\s|//.*\n)*+HloModule\b",
    Format.HLO_PROTO: rb"(?:%s){0,2}%s" % (_FIRST_FIELD, HLO_MODULE),
    Format.GRAPH_DEF: _FIRST_FIELD + rb"\n[\x01-\xff][ -~]+\x12",
    Format.GRAPH_DEF_TEXT: _BOM + rb"(?:\s|#.*\n)*+(?:node|versions|library)\s*:?\s*\{",
}
_TEXT_FORMATS = {
    r"(?! *//)[\w ./\\:~-]+\.(mlir|pb|pbtxt)\Z": ("a file's name", "xhlo.load reads a file"),
    r"""\s*b?["'](?:module|func\.func|#loc|//|\\?"builtin\.module\\?")[^\n]*\\n""": (
        "the repr of a Python string, with quotes and \\n",
        "print() the string, or write it to the file",
    ),
}
_BINARY_FORMATS = {
    rb"\x08\x01\x12": ("a TensorFlow SavedModel", "give the folder that holds it"),
    rb"PK\x03\x04": ("a zip archive", "an .npz file of arguments goes after --inputs"),
    rb"\x93NUMPY": ("a .npy file", "an argument goes after --input"),
    rb"\x1f\x8b": ("a gzip file", "unpack it with gunzip"),
    rb"\xff\xfe|\xfe\xff|\0?(?:[\t-~]\0){4}": ("UTF-16 text", "save it as UTF-8"),
    rb"(?:\xef\xbb\xbf)?\s*\Z(?<![\s\S]{4096})": (
        "an empty file",
        "see whether the command that wrote it failed, or printed to stderr",
    ),
}
_DUMP_HEADER = re.compile(f"\n{DUMP_HEADER}")
_STRING_OR_COMMENT = re.compile(rf"{STRING}|//.*")
_LOG_LINE = re.compile(r"[IWEF]\d{4} |\[?\d{4}-\d\d-\d\d|\[?(?:DEBUG|INFO|WARNING|ERROR)\b")
_TOP_LEVEL_LINE = re.compile(
    r'[%"{}():]|[#!][\w$.-]+ *=|->|\w+<|(?:module|func|attributes|loc)\b'
    r"|[a-z_]\w*\.[\w.]+(?![\w.:])"
)


def with_newlines(text: str) -> str:
    """Lines may end in CR alone, and a comment would swallow them all."""
    return re.sub(r"\r(?!\r?\n)", "\n", text) if "\r" in text else text


def format_of(data: bytes) -> Format | None:
    start = data[:SIGNATURE_BYTES]
    return next((format for format, sign in _SIGNATURES.items() if re.match(sign, start)), None)


def _refuse_any(formats: dict[Any, tuple[str, str]], content: Any, name: str) -> None:
    for signature, (what, advice) in formats.items():
        if re.match(signature, content[:SIGNATURE_BYTES]):
            raise Error(f"this is {what}, not MLIR text; {advice}", Position(str(name), 1, 1))


def refuse_other_formats(text: str, source: SourceName) -> None:
    """Among them are several dumps, which would read as one module that holds them all."""
    _refuse_any(_TEXT_FORMATS, text, source)
    if format := format_of(text[:SIGNATURE_BYTES].encode(errors="replace")):
        message = f"this is {format.value}, not MLIR text; xhlo.load reads it from a file"
        raise Error(message, Position(str(source), 1, 1))
    starts = [0] if re.match(DUMP_HEADER, text) else []
    starts += [header.start() + 1 for header in _DUMP_HEADER.finditer(text)]
    if len(starts) > 1:
        at = Position(source, source.first_line + text.count("\n", 0, starts[1]), 1)
        advice = "keep one, or treat each alone with --split-input-file"
        raise Error(f"the text holds {len(starts)} modules, one for each 'IR Dump'; {advice}", at)


def explained(error: Error, text: str, first_line: int) -> Error:
    """A syntax error, or its cause if that lies in how the dump was captured."""
    if error.position is None or "colour codes" in error.message:
        return error
    lines, row = text.split("\n"), error.position.line - first_line
    line = lines[row].strip()
    is_outside = _open_brackets("\n".join(lines[:row])) == 0
    if line.startswith(("```", "~~~")):
        return Error("this is a Markdown fence, not MLIR; remove it", error.position)
    if _LOG_LINE.match(line) or (is_outside and not _TOP_LEVEL_LINE.match(line)):
        advice = "remove log lines and any other text around the module"
        return Error(f"this line is not MLIR; {advice}", error.position, [error.message])
    if excess := _open_brackets(text):
        end = "end" if excess > 0 else "start"
        error.notes.append(f"the brackets do not balance; the text may be cut off at its {end}")
    elif error.message.startswith("undefined alias '#loc"):
        error.notes.append("locations are defined around the module; the text may be cut off")
    return error


def _open_brackets(text: str) -> int:
    code = _STRING_OR_COMMENT.sub("", text)
    return sum(map(code.count, "{([")) - sum(map(code.count, "})]"))


def decode(data: bytes, name: str) -> str:
    _refuse_any(_BINARY_FORMATS, data, name)
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode()
    except UnicodeDecodeError as failure:
        at = failure.start
        position = Position(name, data.count(b"\n", 0, at) + 1, at - data.rfind(b"\n", 0, at))
        raise Error(f"the byte 0x{data[at]:02X} is not UTF-8 text", position) from None
